# SPDX-License-Identifier: GPL-2.0-or-later
- name: Read the notes of the running kernel
  ansible.builtin.raw: od -An -v -tx1 /sys/kernel/notes
  register: tap_notes
  changed_when: false

# The note has a name of 4 bytes, 20 bytes of data and the type 3, in either byte order, and then "GNU".
- name: Find the build-id among them
  ansible.builtin.set_fact:
    tap_build_id: >-
      {{ tap_notes.stdout | regex_replace('\s', '')
         | regex_findall('(?:040000001400000003000000|000000040000001400000003)474e5500([0-9a-f]{40})')
         | first | default('unknown') }}

# A module states the release and the build-id that it is for, after a magic word and a version.
- name: Find the module that was built for it
  ansible.builtin.command:
    argv: [grep, -RlaP, "--include={{ tap_name }}.ko", 'tap-module\x00\d+\x00[^\x00]*\x00{{ tap_build_id }}\x00', --, "{{ tap_modules }}"]
  environment:
    LC_ALL: C
  delegate_to: localhost
  become: false
  register: tap_found
  changed_when: false
  failed_when: false

- name: Check that there is one
  ansible.builtin.assert:
    quiet: true
    that: tap_found.stdout_lines | length == 1
    fail_msg: >-
      {{ tap_modules }} must have one {{ tap_name }}.ko for the kernel whose build-id is {{ tap_build_id }},
      but it has {{ tap_found.stdout_lines | length }}. Build it in a directory of its own there, with
      tap --remote BOARD -p4 -m {{ tap_name }} --with-staprun SCRIPT

- name: Send the files and start the service
  block:
    - name: Make a file for the installer
      ansible.builtin.tempfile:
        prefix: tap-install.
      delegate_to: localhost
      become: false
      register: tap_installer
      changed_when: false

    - name: Write the installer
      ansible.builtin.template:
        src: install.j2
        dest: "{{ tap_installer.path }}"
        mode: "0700"
      delegate_to: localhost
      become: false
      changed_when: false

    - name: Run the installer
      ansible.builtin.script: "{{ tap_installer.path | quote }}"
      register: tap_install
      changed_when: "'tap-changed' in tap_install.stdout"

  always:
    - name: Remove the installer
      ansible.builtin.file:
        path: "{{ tap_installer.path }}"
        state: absent
      delegate_to: localhost
      become: false
      changed_when: false

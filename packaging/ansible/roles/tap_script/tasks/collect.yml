# SPDX-License-Identifier: GPL-2.0-or-later
# Base64 keeps the bytes from the terminal that ssh gives to a raw command.
- name: Read the output and the messages
  ansible.builtin.raw: "[ ! -e /var/log/tap/{{ tap_name }}.{{ item }} ] || { echo tap-data; base64 /var/log/tap/{{ tap_name }}.{{ item }}; }"
  loop: [out, log]
  register: tap_files
  changed_when: false

- name: Store them
  ansible.builtin.command:
    argv:
      - sh
      - -c
      - mkdir -p "$1" && base64 -di >"$1/$2.new" && mv "$1/$2.new" "$1/$2"
      - sh
      - "{{ tap_results }}/{{ inventory_hostname }}"
      - "{{ tap_name }}.{{ item.item }}"
    stdin: "{{ item.stdout.split('tap-data')[1] }}"
  loop: "{{ tap_files.results }}"
  loop_control:
    label: "{{ tap_name }}.{{ item.item }}"
  when: "'tap-data' in item.stdout"
  delegate_to: localhost
  become: false
  changed_when: false

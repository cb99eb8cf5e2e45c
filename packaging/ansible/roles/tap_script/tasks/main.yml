# SPDX-License-Identifier: GPL-2.0-or-later
# Only raw and script act on the boards, so they need a shell and systemd, but no Python.
- name: Check the variables
  ansible.builtin.assert:
    quiet: true
    that:
      - tap_name | default('') is match('[A-Za-z0-9_]+\Z')
      - tap_state in ['started', 'collected', 'stopped', 'absent']
    fail_msg: >-
      Set tap_name to the NAME of tap -p4 -m NAME, and tap_state to started, collected, stopped or absent.

- name: Install and start
  ansible.builtin.include_tasks: start.yml
  when: tap_state == 'started'

- name: Stop the service, which runs the end probes
  ansible.builtin.raw: >-
    if systemctl -q is-enabled tap@{{ tap_name }} || systemctl -q is-active tap@{{ tap_name }};
    then systemctl -q disable --now tap@{{ tap_name }} && echo tap-changed; fi
  register: tap_stop
  changed_when: "'tap-changed' in tap_stop.stdout"
  when: tap_state in ['stopped', 'absent']

- name: Collect
  ansible.builtin.include_tasks: collect.yml

- name: Remove the script, its settings and its output from the board
  ansible.builtin.raw: >-
    rm -rfv /var/lib/tap/{{ tap_name }}.ko /etc/tap/{{ tap_name }}.conf /var/log/tap/{{ tap_name }}.out
    /var/log/tap/{{ tap_name }}.log /etc/systemd/system/tap@{{ tap_name }}.service.d && systemctl daemon-reload
  register: tap_removal
  changed_when: "'removed' in tap_removal.stdout"
  when: tap_state == 'absent'

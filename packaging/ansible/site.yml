# SPDX-License-Identifier: GPL-2.0-or-later
# ansible-playbook -i INVENTORY site.yml -e tap_name=NAME [-e tap_state=stopped]
- name: Run a compiled script as a service, and collect its output
  hosts: all
  gather_facts: false
  roles:
    - tap_script

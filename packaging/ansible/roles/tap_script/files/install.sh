#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# The start of the installer that runs on a board. templates/install.j2 adds the files and the calls.
set -eu
changed=

# put FILE MODE: from base64 on standard input. A file that is already right is left alone.
put() {
	mkdir -p "${1%/*}"
	base64 -d >"$1.new"
	chmod "$2" "$1.new"
	if cmp -s "$1.new" "$1"; then rm "$1.new"; else mv "$1.new" "$1" && changed=yes; fi
}

require_unit() {
	systemctl cat tap@.service >/dev/null 2>&1 && return
	echo 'The board has no tap@.service. Install tap-runtime there, or build with --with-staprun.'
	exit 1
}

# start NAME. The journal would drop lines of a busy script and trim the others, so it is not used.
start() {
	unit=tap@$1
	(umask 077 && mkdir -p /var/log/tap)
	put "/etc/systemd/system/$unit.service.d/output.conf" 644 <<-END
		$(printf '%s\n' '[Service]' "StandardOutput=append:/var/log/tap/$1.out" "StandardError=append:/var/log/tap/$1.log" | base64)
	END
	[ -z "$changed" ] && systemctl -q is-enabled "$unit" && systemctl -q is-active "$unit" && return
	echo tap-changed
	systemctl daemon-reload
	systemctl -q enable "$unit"
	systemctl restart "$unit" && return
	tail "/var/log/tap/$1.log"
	exit 1
}

# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
#
# For benchmarks that measure an earlier release too. $RELEASE is its commit; by default tap 0.1.0's.

release=$("$SRCDIR/scripts/build-release" ${RELEASE:+"$RELEASE"})/tap

# fetch_release_staprun KERNEL: leaves ./release-staprun, which is to be had only from a guest.
fetch_release_staprun() {
	rm -f release-staprun
	# shellcheck disable=SC2016
	"$release" --vm="$1" -e 'probe begin { print("") }' -c 'cp /proc/$PPID/exe release-staprun'
}

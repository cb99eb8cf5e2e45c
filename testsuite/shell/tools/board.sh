#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
#
# The examples for a board's devices, with the software devices of toy_devices.c.
# on: x86_64 arm arm64
# skip-on: ppc64le its kernel has no clocks or regulators
# skip-on: s390x its kernel has no SPI or MMC
# skip-on: mipsel its kernel has no regulators
# skip-on: *-rpi its kernel has no regulators
# module: toy_devices.c
# shellcheck source=testsuite/tools-lib.sh
. "$SRCDIR/testsuite/tools-lib.sh"

toy=/sys/module/toy_devices/parameters
in_guest_first 'modprobe mmc_core' 'insmod toy_devices.ko'
example spi-traffic "echo >$toy/spi" device=spi7.0
example mmc-requests "echo >$toy/mmc; cat $toy/commands >commands"
example clocks "echo >$toy/clock" clock=toy
example regulators "echo >$toy/regulator" regulator=toy
example driver-probes "echo >$toy/driver"
run_examples

expect_lines spi-traffic 'spi7.0   3 bytes at 500000 Hz out 9f005a in 60ffa5' 'spi7.0 failed with EIO'
expect_count mmc-requests '^mmc[0-9] CMD[0-9]+ +argument 0x[0-9a-f]{8} +0 bytes +[0-9]{4,} us ' "$(cat commands)"
expect_match mmc-requests 'CMD0 .* ok$'
expect_match mmc-requests 'CMD8 +argument 0x000001aa .* ETIMEDOUT$'
expect_no_match clocks '^0\.0+ '
cut -d ' ' -f 2- clocks regulators | tr -s ' ' >events
expect_lines events 'toy-clock on sh' 'toy-clock set to 24000000 Hz sh' 'toy-clock off sh' \
	'toy-supply on sh' 'toy-supply set to 3300000 uV sh' 'toy-supply off sh'
awk '$1 == "toy-driver" { print $2, $5 }' driver-probes >attempts
if kernel_is_at_least 5.14; then set -- EPROBE_DEFER EIO; else set -- failed failed; fi
expect_lines attempts 'toy-driver.0 bound' "toy-driver.1 $1" "toy-driver.2 $2"

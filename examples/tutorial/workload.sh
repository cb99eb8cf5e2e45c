#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Loads the driver, and reads it ten times. Every second reader has too small a buffer.
insmod meter.ko
for size in 64 4 64 4 64 4 64 4 64 64; do
	dd if=/dev/meter of=/dev/null bs=$size count=1 2>/dev/null
done
exit 0

# SPDX-License-Identifier: GPL-2.0-or-later
# Launchers and tap-prep.

libtap_a_SOURCES += \
	translator/run/alternatives.c translator/run/alternatives.h \
	translator/run/boot_files.c translator/run/boot_files.h \
	translator/run/console.c translator/run/console.h \
	translator/run/cushion.c translator/run/cushion.h \
	translator/run/fleet.c \
	translator/run/guest.c translator/run/guest.h \
	translator/run/initramfs.c translator/run/initramfs.h \
	translator/run/launch.c \
	translator/run/launcher.h \
	translator/run/loader.c translator/run/loader.h \
	translator/run/local.c \
	translator/run/packages.c translator/run/packages.h \
	translator/run/qemu.c translator/run/qemu.h \
	translator/run/remote.c \
	translator/run/run.h \
	translator/run/shell.c translator/run/shell.h \
	translator/run/signals.c translator/run/signals.h \
	translator/run/snapshot.c translator/run/snapshot.h \
	translator/run/usb_link.c translator/run/usb_link.h \
	translator/run/vm.c translator/run/vm.h

bin_SCRIPTS += tap-prep
BUILT_SOURCES += translator/run/guest-init.inc translator/run/guest-usb.inc
CLEANFILES += tap-prep translator/run/guest-init.inc translator/run/guest-usb.inc
EXTRA_DIST += translator/run/guest-init translator/run/guest-usb

tap-prep: scripts/tap-prep
	$(AM_V_GEN)cp -f '$(srcdir)/scripts/tap-prep' $@.tmp && mv -f $@.tmp $@

script_to_string = $(MKDIR_P) translator/run && sed 's/[\\"]/\\&/g; s/.*/"&\\n"/'

translator/run/guest-init.inc: translator/run/guest-init
	$(AM_V_GEN)$(script_to_string) '$(srcdir)/translator/run/guest-init' >$@

translator/run/guest-usb.inc: translator/run/guest-usb
	$(AM_V_GEN)$(script_to_string) '$(srcdir)/translator/run/guest-usb' >$@

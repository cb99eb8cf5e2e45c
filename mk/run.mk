# SPDX-License-Identifier: GPL-2.0-or-later
# Launchers and tap-prep.

libtap_a_SOURCES += \
	translator/run/boot_files.c translator/run/boot_files.h \
	translator/run/console.c translator/run/console.h \
	translator/run/fleet.c \
	translator/run/guest.c translator/run/guest.h \
	translator/run/initramfs.c translator/run/initramfs.h \
	translator/run/launch.c \
	translator/run/launcher.h \
	translator/run/loader.c translator/run/loader.h \
	translator/run/local.c \
	translator/run/qemu.c translator/run/qemu.h \
	translator/run/remote.c \
	translator/run/run.h \
	translator/run/shell.c translator/run/shell.h \
	translator/run/signals.c translator/run/signals.h \
	translator/run/snapshot.c translator/run/snapshot.h \
	translator/run/vm.c translator/run/vm.h

bin_SCRIPTS += tap-prep
BUILT_SOURCES += translator/run/guest-init.inc
CLEANFILES += tap-prep translator/run/guest-init.inc
EXTRA_DIST += translator/run/guest-init

tap-prep: scripts/tap-prep
	$(AM_V_GEN)cp -f '$(srcdir)/scripts/tap-prep' $@.tmp && mv -f $@.tmp $@

# The script becomes a C string.
translator/run/guest-init.inc: translator/run/guest-init
	$(AM_V_GEN)$(MKDIR_P) translator/run && \
		sed 's/[\\"]/\\&/g; s/.*/"&\\n"/' '$(srcdir)/translator/run/guest-init' >$@

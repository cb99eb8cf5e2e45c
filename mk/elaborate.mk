# SPDX-License-Identifier: GPL-2.0-or-later
# Elaboration.

libtap_a_SOURCES += \
	translator/provider/lifecycle.c \
	translator/provider/provider.h \
	translator/provider/registry.c

# SPDX-License-Identifier: GPL-2.0-or-later
# The tables of programs and libraries, for user stacks.

libtap_a_SOURCES += \
	translator/tables/lines.c translator/tables/lines.h \
	translator/tables/pack.c \
	translator/tables/server.c \
	translator/tables/store.c \
	translator/tables/tables.h

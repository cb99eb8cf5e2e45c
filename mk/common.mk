# SPDX-License-Identifier: GPL-2.0-or-later
# Containers and system helpers.

libtap_a_SOURCES += \
	common/arena.c common/arena.h \
	common/buffer.c common/buffer.h \
	common/digest.c common/digest.h \
	common/file.c common/file.h \
	common/map.c common/map.h \
	common/subprocess.c common/subprocess.h \
	common/text.c common/text.h \
	common/vec.h

# SPDX-License-Identifier: GPL-2.0-or-later
# Containers and system helpers.

libcommon_a_SOURCES = \
	common/arena.c common/arena.h \
	common/buffer.c common/buffer.h \
	common/build_id.c common/build_id.h \
	common/byte_order.h \
	common/descriptor.c common/descriptor.h \
	common/digest.c common/digest.h \
	common/elf_field.h \
	common/elf_identity.c common/elf_identity.h \
	common/file.c common/file.h \
	common/map.c common/map.h \
	common/shell_words.c common/shell_words.h \
	common/subprocess.c common/subprocess.h \
	common/table_link.c common/table_link.h \
	common/text.c common/text.h \
	common/vec.h

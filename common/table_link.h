// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The conversation in which staprun, during a run, asks tap for the tables of a file. A message is
 * a type and a length, each 32 bits and little-endian, then that many bytes. staprun sends
 * LINK_WANT, answers tap's questions one at a time, and gets LINK_TABLES.
 */
#pragma once

#include "common/buffer.h"

#define TABLE_LINK_VERSION 1

/* Followed by the inode and time of a file that is no program. */
#define LINK_STAMP "stamp"

enum link_message {
	LINK_BROKEN,

	/* From staprun */
	LINK_WANT, /* "VERSION KINDS BUILD SIZE PATH", by struct elf_identity */
	LINK_IDENTITY, /* "BUILD SIZE", or LINK_STAMP for BUILD; empty if there is no such file */
	LINK_DATA, /* a piece of a file; empty at the end */

	/* From tap */
	LINK_IDENTIFY, /* a path */
	LINK_FETCH, /* a path; empty for the file whose tables are wanted */
	LINK_TABLES, /* empty if there are none */
};

/* The caller must not be one that SIGPIPE ends. */
bool link_send(int link, enum link_message type, const void *data, size_t size);
enum link_message link_receive(int link, struct buffer *payload);

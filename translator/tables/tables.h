// SPDX-License-Identifier: GPL-2.0-or-later
/* The tables by which a running script unwinds and names a program's code: see tap/user_tables.h.
 */
#pragma once

#include "common/buffer.h"
#include "debuginfo/image.h"

/* pack.c. `kinds` are of enum tap_table_kind. */
struct buffer tables_pack(struct arena *arena, struct image *program, unsigned kinds);

/* store.c: the same, from the cache if they are there. */
struct buffer tables_get(struct diag *diag, const struct target *target, struct image *program,
			 unsigned kinds);

/*
 * server.c: starts a process that answers a staprun's requests for tables. Returns the socket for
 * that staprun, or -1 after an error. The process ends when the socket is closed.
 */
int tables_serve(struct diag *diag, const struct target *target);

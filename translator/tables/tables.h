// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The tables by which a running script unwinds and names a program's code: see tap/user_tables.h.
 */
#pragma once

#include <sys/types.h>

#include "ast/program.h"
#include "common/buffer.h"
#include "debuginfo/image.h"

/* pack.c. `kinds` are of enum tap_table_kind. */
struct buffer tables_pack(struct arena *arena, struct image *program, unsigned kinds);

/* store.c: the same, from the cache if they are there. */
struct buffer tables_get(struct diag *diag, const struct target *target, struct image *program,
			 unsigned kinds);

/* What a script wants of each file, and the tables of those that it names, for it to carry. */
unsigned table_kinds(const struct program *program);
struct buffer tables_of_named(struct diag *diag, const struct target *target,
			      const struct program *program);

/* server.c: a process that answers a staprun's requests for tables, until its socket is closed. */
struct table_server {
	pid_t process;
	int link; /* for that staprun */
};

/* False after an error. */
bool tables_serve(struct diag *diag, const struct target *target, struct table_server *server);

/* Ends it at once, whatever it is making. */
void tables_stop(const struct table_server *server);

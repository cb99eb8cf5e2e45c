// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A provider turns a family of probe points into sites, and says what a handler can see at each.
 * It returns typed sites and expression trees, and knows no back end.
 */
#pragma once

#include "ast/program.h"
#include "debuginfo/values/scope.h"

struct provider;

/* What providers may consult. */
struct probe_environment {
	struct arena *arena;
	const struct target *target;
	struct debuginfo *debuginfo;
	struct diag *log; /* for warnings and -v, which show even when a failure is tolerated */
	const char *command; /* -c */
	int64_t target_pid; /* -x */
	string_vec symbol_images; /* -d */
	string_vec defines; /* -D: NAME or NAME=VALUE */
	bool with_libraries; /* --ldd */
	bool all_modules;
	bool guru;
	bool is_listing; /* -l or -L: nothing will run */
	struct map states; /* see provider_state() */
};

/* A zeroed block that lasts for the compilation, the same for the same name. */
void *provider_state(struct probe_environment *environment, const char *name, size_t size);

struct match {
	struct site site; /* the provider sets all but what elaboration does */
	const struct provider *provider;
	const struct code_point *code; /* if there is one: where @cast looks first */
	void *data; /* the provider's own */
	bool needs_no_handler; /* is armed even if its handler is empty */

	/* Set for a return probe: the same call at its entry, for @entry and for `$parameter`. */
	const struct match *entry;
};

typedef VEC(struct match *) match_vec;

/* One question about a match. Failures go to `diag`, and are shown only if the answer matters. */
struct lookup {
	struct probe_environment *environment;
	const struct match *match; /* NULL in a function that is shared between probes */
	struct node_maker maker;
	struct diag *diag;
};

/* A name that a handler finds already assigned, as if by an alias's prologue. */
struct ready_local {
	const char *name;
	enum value_type type;
	bool yields; /* to a global of that name, or to a local that the handler assigns */
};

typedef VEC(struct ready_local) ready_local_vec;

struct provider {
	/*
	 * The points that it accepts, up to a NULL. (S) is a string and (N) a number; [x] is
	 * optional and {x,y} a choice; both nest. NAME stands for any component without an
	 * argument, and reaches `resolve` as written, wildcards and all:
	 *
	 *	"{kernel,module(S)}.function(S)[.call,.inline,.return[.maxactive(N)]]"
	 *	"syscall.NAME[.return]"
	 *
	 * A comma within [] is a choice too.
	 */
	const char *const *forms;

	/*
	 * Adds the matches of a point that has one of those forms. Adding none is a failure, which
	 * should be explained to `diag`; it is shown unless the point is optional.
	 */
	void (*resolve)(struct probe_environment *environment, struct diag *diag,
			const struct probe_point *point, match_vec *matches);

	/* The rest may be NULL. */

	/*
	 * `$name`, without its `$`; "return" for `$return`. In a return probe, what this cannot
	 * find is looked for at `entry`. The list serves -L, $$vars, $$parms and $$locals.
	 */
	bool (*variable)(const struct lookup *lookup, const char *name, struct place *place);
	scope_variable_vec (*variables)(const struct lookup *lookup);

	/*
	 * `$$name` as a string, where the provider has its own, such as a marker's $$name; or NULL.
	 */
	struct node *(*text_variable)(const struct lookup *lookup, const char *name);

	/* Ready locals, and the value of one. It may call tapset functions and use `$name`. */
	ready_local_vec (*locals)(const struct lookup *lookup);
	struct node *(*local)(const struct lookup *lookup, const char *name);

	/* Writes one back, after a handler that assigns it: as `store` in struct place; or NULL. */
	struct node *(*local_store)(const struct lookup *lookup, const char *name);

	/*
	 * @var(name, where) for the images that this provider understands. Every provider is asked
	 * in turn; one that is not concerned returns false and reports nothing. `where` may be
	 * NULL.
	 */
	bool (*global)(const struct lookup *lookup, const char *name, const char *where,
		       struct place *place);

	/* @perf, @kregister or @uregister; asked in the same way. */
	struct node *(*at_operator)(const struct lookup *lookup, const struct node *at);

	/* After elaboration, on every provider: adds to `program` what its needs ask for. */
	void (*finish)(struct probe_environment *environment, struct diag *diag,
		       struct program *program);
};

/* Adds a zeroed match. */
struct match *match_add(struct probe_environment *environment, match_vec *matches,
			const struct provider *provider, enum site_kind kind, const char *point);

extern const struct provider *const providers[];
extern const size_t provider_count;

// SPDX-License-Identifier: GPL-2.0-or-later
/* What the passes of elaboration share, and the passes in the order that they run. */
#pragma once

#include "common/text.h"
#include "elaborate/elaborate.h"
#include "elaborate/reach.h"

/* One link from a probe, through its aliases, to a point that a provider accepts. */
struct step {
	const struct step *outer; /* NULL for the probe itself */
	const struct probe *probe; /* or the alias */
	const struct probe_point *point; /* the one of its points that was followed */
};

struct derivation {
	const struct step *step; /* the innermost */
	struct match *match;
	struct draft *handler;
};

/* A match as the code at it sees it. */
struct context {
	const struct match *match;
	const struct step *step;
	struct draft *handler;
	struct context *entry; /* made when a return probe first needs it */
	struct map functions; /* copies of the functions that depend on the match */
	bool is_used; /* otherwise the handler can serve other matches too */
};

/* The functions that a call may mean, in the order that they are tried. */
struct overloads {
	function_vec chain;
	struct reach uses_context;
};

struct type_slot {
	struct type_slot *same_as;
	enum value_type type;
	const struct location *origin;
};

/* A value that flows into a variable or out of a function. */
struct flow {
	struct node *value;
	struct draft *draft;
};

/* The C type that a long carries. */
struct carried_type {
	VEC(struct flow) sources;
	const struct ctype *type;
	bool is_settled;
};

/* A draft is a handler, or one copy of a function, while it is being elaborated. */
struct draft {
	struct node *body;
	struct function *function; /* one of these two is NULL */
	struct handler *handler;
	struct context *context; /* NULL in a function that all probes share */
	const struct location *called_at; /* where the user's code first led here */
	struct map names;
	variable_vec locals; /* the ones in use; not parameters */
	variable_vec embedded_globals; /* named by pragmas in embedded C */
	VEC(struct draft *) callees;
	unsigned round; /* the last in which it was reachable */
	struct reach effects, changes_array;
	struct carried_type result;
	struct type_slot result_slot;
};

struct function_facts {
	struct draft *draft; /* of a copy; of a declaration, its shared copy */
};

struct variable_facts {
	unsigned round; /* the last in which it was mentioned */
	unsigned reads, writes;
	unsigned uses; /* reads, less those that only update it, as in the statement `n++` */
	node_vec assignments; /* statements that pruning has kept so far in that round */
	bool is_from_alias;
	bool is_aggregate; /* a user's global that is subscripted or sampled */
	bool is_displayed; /* at exit, because nothing reads it */
	bool is_unavailable; /* for -L */
	bool is_asked_about; /* by @defined, which is a use though it leaves no read */
	const struct location *shaped_at; /* where its number of keys was first seen */
	struct carried_type carried;
	struct type_slot slot, *key_slots;
};

/* A read of a name that may be a number or a string: see either.c. */
struct open_read {
	struct node *name;
	struct type_slot *slot;
};

struct elaboration {
	const struct elaborate_request *request;
	struct arena *arena;
	struct diag *diag;
	struct probe_environment *environment;
	struct point_tree *points;
	script_vec scripts; /* the user's, then the tapsets in use */
	struct map scripts_used; /* the same, by address */
	size_t scripts_matched;
	struct map user_globals, user_functions; /* to vectors */
	struct map overloads; /* by file, name and number of arguments */
	VEC(struct derivation) derivations;
	size_t derivations_built;
	size_t aliases_expanded;
	VEC(struct draft *) handlers;
	VEC(struct draft *) unbound;
	struct map failed_places;
	struct map repeated_loads; /* to calls of the functions that make them */
	struct map enumerator_names; /* a call of the function that names them, by enumeration */
	struct map confined_hits; /* the global that counts them, by probe */
	VEC(struct open_read) open_reads;

	/* As of the last count_usage(). */
	unsigned round;
	VEC(struct draft *) drafts;
	variable_vec globals;
};

static inline struct node_maker maker_at(const struct elaboration *work, const struct node *node)
{
	return (struct node_maker){ work->arena, node->location };
}

static inline bool is_library_place(const struct location *location)
{
	return !location || location_outermost(location)->source->is_library;
}

static inline bool node_is_at(const struct node *node, enum op op)
{
	return node->kind == NODE_AT && node->op == op;
}

/* An element of a script's array or of a histogram, as against a subscripted pointer. */
static inline bool node_is_array_element(const struct node *node)
{
	return node->kind == NODE_ELEMENT && !node->number &&
	       (node->kids[0]->kind == NODE_NAME || node->kids[0]->kind == NODE_HISTOGRAM);
}

/* The variable that a NAME or an array's ELEMENT stands for, or NULL. */
static inline struct variable *variable_of(const struct node *node)
{
	if (node_is_array_element(node))
		node = node->kids[0];
	return node->kind == NODE_NAME ? node->variable : NULL;
}

/* elaborate.c */
struct elaboration *elaboration_start(const struct elaborate_request *request);
void use_script(struct elaboration *work, const struct script *script);
/* True once for each place in the text, however many copies of it fail. */
bool is_first_failure(struct elaboration *work, const struct location *location);
/* Notes on the last error: the call, the aliases and the probe point that led to `draft`. */
void explain_draft(struct elaboration *work, const struct draft *draft, const struct location *at);

/* match.c */
void match_probe(struct elaboration *work, const struct probe *probe);
void match_end_probe(struct elaboration *work, struct node *body);

/* confinement.c: a statement to begin the handler with, or NULL. */
struct node *count_confined_hit(struct elaboration *work, const struct context *context);

/* field_names.c: with spaces between them. */
const char *field_names_of(struct arena *arena, const struct node *print);

/* either.c */
void offer_strings(struct elaboration *work, struct draft *draft);
/* `NULL` is 0, unless the script has made a variable of it. */
bool is_null_constant(const struct variable *variable);
void choose_open_types(struct elaboration *work);

/* handlers.c */
bool node_assigns(const struct node *node, const void *variable);
void build_handlers(struct elaboration *work);
/* A name for `value` as evaluated on entry. Names in `value` are bound already, or are not yet. */
struct node *save_on_entry(struct elaboration *work, struct context *context, struct node *value);
struct draft *entry_draft(struct elaboration *work, struct context *context);

/* lookup.c: `from` is the file that asks, or NULL for code that tap makes up. */
void index_user_declarations(struct elaboration *work);
bool is_bundled(const struct elaboration *work, const struct script *script);
struct variable *find_global(struct elaboration *work, const struct script *from, const char *name);
struct variable *find_user_global(struct elaboration *work, const struct script *from,
				  const char *name);
function_vec find_functions(struct elaboration *work, const struct script *from, const char *name);
struct overloads *find_overloads(struct elaboration *work, const struct script *from,
				 const struct node *call);
void report_unknown_function(struct elaboration *work, const struct node *call);

/* names.c */
struct variable *variable_new(struct elaboration *work, const char *name,
			      const struct location *location, enum storage storage);
struct node *variable_reference(struct node_maker maker, struct variable *variable);
void bind_names(struct elaboration *work, struct draft *draft, const struct script *from,
		struct node **slot);
void bind_functions(struct elaboration *work);
/* Wraps `body` in a function of one long, `parameter`, and returns a call of it. */
struct node *call_new_function(struct elaboration *work, const char *name, const char *parameter,
			       struct node *body, struct node *argument);

/* usage.c */
void count_usage(struct elaboration *work);
/* Adds the variables that nothing reads any longer to `unread`. */
void forget_reads(struct arena *arena, struct node *node, variable_vec *unread);
bool node_contains(const struct node *node, bool (*test)(const struct node *node, const void *data),
		   const void *data);
bool node_has_effects(struct elaboration *work, const struct node *node);
bool node_has_own_effect(struct elaboration *work, const struct node *node);
/* What an assignment, increment or `delete` changes; NULL for other nodes. */
struct node *written_by(const struct node *node);

/* defined.c */
void fold_defined(struct elaboration *work);

/* check.c */
void check_condition(struct elaboration *work, const struct node *condition);
void check_structure(struct elaboration *work);
void check_loops(struct elaboration *work);
void warn_of_unassigned(struct elaboration *work);

/* prune.c */
enum prune_scope {
	PRUNE_LIBRARY_CODE,
	PRUNE_ALL_CODE
};
void prune(struct elaboration *work, enum prune_scope scope);
bool statement_is_empty(const struct node *node);

/* constant.c */
bool operand_is_irrelevant(const struct node *node, unsigned index);

/* context.c */
void resolve_context(struct elaboration *work);

/* types.c, then values.c */
void infer_types(struct elaboration *work);
enum value_type slot_type(struct type_slot *slot);
/* Gives the slot this type if it has none. Returns the type that it has. */
enum value_type slot_settle(struct type_slot *slot, enum value_type type);
void settle_values(struct elaboration *work);

/* display.c */
void choose_displayed_globals(struct elaboration *work);
void add_display_probe(struct elaboration *work);

/* assemble.c */
struct program *assemble_program(struct elaboration *work);

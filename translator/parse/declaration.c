// SPDX-License-Identifier: GPL-2.0-or-later
/* Globals and functions, added to the script as the grammar finds them. */
#include <limits.h>

#include "common/text.h"
#include "parse/grammar.h"

static struct variable *declare(struct parser *p, struct map *scope, const struct token *name,
				enum storage storage)
{
	struct variable *variable = ARENA_NEW(p->arena, struct variable);
	const struct variable *earlier = map_get(scope, name->text);

	if (earlier) {
		diag_error(p->diag, name->location, "%s '%s' is declared twice",
			   storage == STORAGE_GLOBAL ? "global" : "parameter", name->text);
		diag_note(p->diag, earlier->location, "the first declaration is here");
	}
	variable->name = name->text;
	variable->location = name->location;
	variable->storage = storage;
	map_put(p->arena, scope, name->text, variable);
	return variable;
}

static int64_t positive_number(struct parser *p, const struct node *literal, const char *what)
{
	if (literal->kind != NODE_NUMBER || literal->number < 1 || literal->number > INT_MAX)
		diag_error(p->diag, literal->location, "%s must be a number from 1 to %d", what,
			   INT_MAX);
	return literal->number;
}

struct variable *make_global(struct parser *p, const struct token *name, bool wraps,
			     struct node *size, struct node *initial)
{
	struct variable *global = declare(p, &p->script->globals_by_name, name, STORAGE_GLOBAL);

	global->script = p->script;
	global->wraps = wraps;
	global->size = size ? positive_number(p, size, "an array's size") : 0;
	global->initial = initial;
	if (size && initial)
		diag_error(p->diag, initial->location,
			   "only a scalar global can have an initial value");
	return global;
}

void declare_globals(struct parser *p, variable_vec globals, bool is_private)
{
	VEC_EACH(global, &globals) {
		(*global)->is_private = is_private;
		VEC_PUSH(p->arena, &p->script->globals, *global);
	}
}

struct function *make_function(struct parser *p, const struct token *name, enum value_type type)
{
	struct function *function = ARENA_NEW(p->arena, struct function);

	function->name = name->text;
	function->location = name->location;
	function->script = p->script;
	function->type = type;
	p->parameters = (struct map){ 0 };
	return function;
}

void add_parameter(struct parser *p, struct function *function, const struct token *name,
		   enum value_type type)
{
	struct variable *parameter = declare(p, &p->parameters, name, STORAGE_PARAMETER);

	parameter->type = type;
	parameter->index = function->parameters.count;
	VEC_PUSH(p->arena, &function->parameters, parameter);
}

void set_priority(struct parser *p, struct function *function, struct node *priority)
{
	function->priority = positive_number(p, priority, "a function's priority");
}

/* Older tapsets also name a unit and a header, which are now the back end's business. */
static bool is_obsolete(const struct node *word)
{
	return word->kind == NODE_STRING ||
	       (word->kind == NODE_CALL && text_equal(word->text, "inline"));
}

static void apply_word(struct parser *p, struct builtin *builtin, const struct node *word)
{
	string_vec known = { 0 };

	for (const struct builtin_word *each = builtin_words; each->word; each++) {
		if (word->kind == NODE_NAME && text_equal(word->text, each->word)) {
			builtin->traits |= each->trait;
			builtin->needs |= each->need;
			return;
		}
		VEC_PUSH(p->arena, &known, each->word);
	}
	if (!is_obsolete(word))
		diag_error(p->diag, word->location, "expected one of %s",
			   text_join(p->arena, &known, ", "));
}

void set_builtin(struct parser *p, struct function *function, const struct token *word,
		 node_vec arguments)
{
	struct builtin *builtin = ARENA_NEW(p->arena, struct builtin);

	if (!p->script->source->is_library || !text_equal(word->text, "builtin")) {
		diag_error(p->diag, word->location,
			   "expected a body in braces; only a tapset can write = builtin()");
		return;
	}
	VEC_EACH(parameter, &function->parameters)
		if ((*parameter)->type == TYPE_UNKNOWN)
			diag_error(p->diag, (*parameter)->location,
				   "a built-in's parameter needs a type");
	builtin->name = function->name;
	builtin->result = function->type == TYPE_UNKNOWN ? TYPE_VOID : function->type;
	VEC_EACH(argument, &arguments)
		apply_word(p, builtin, *argument);
	function->builtin = builtin;
}

void declare_function(struct parser *p, const struct token *first, struct function *function)
{
	struct map *by_name = &p->script->functions_by_name;
	function_vec *same_name =
		map_get(by_name, function->name) ?: ARENA_NEW(p->arena, function_vec);

	VEC_PUSH(p->arena, same_name, function);
	map_put(p->arena, by_name, function->name, same_name);
	function->is_private = first->kind == T_PRIVATE;
	function->documentation = first->documentation;
	parser_check_depth(p, function->body);
	VEC_PUSH(p->arena, &p->script->functions, function);
}

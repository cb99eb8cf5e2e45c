// SPDX-License-Identifier: GPL-2.0-or-later
/* The parser's state, and the helpers that keep the grammar's actions to one line each. */
#pragma once

#include "parse/token.h"

struct parser {
	const struct parse_options *options;
	struct diag *diag;
	struct arena *arena;
	struct script *script;
	struct map macros;
	struct map parameters; /* of the function being declared */
	unsigned errors_before;
	size_t joined_points;

	token_vec tokens;
	size_t next;
	const struct token *current; /* the last one handed to the grammar */
	bool in_function;
	bool in_points; /* between `probe` and its body */
	bool wants_component;
	long point_parentheses;
};

/* What the head of a `foreach` has shown so far. */
struct loop_head {
	node_vec keys;
	struct node *value;
	const struct token *mark; /* `+` or `-` */
	unsigned column;
};

struct marked_name {
	const struct token *name, *mark;
};

struct alias_head {
	point_vec names;
	bool is_epilogue;
};

static inline struct node_maker maker_at(struct parser *p, const struct token *token)
{
	return (struct node_maker){ p->arena, token->location };
}

/* parse.c */
bool parser_is_older_than(const struct parser *p, const char *version);
void parser_require_guru(struct parser *p, const struct token *token, const char *what);
bool parser_check_depth(struct parser *p, const struct node *tree);

/* terminal.c: the next terminal for the grammar. */
int parser_next_terminal(struct parser *p, const struct token **token);

/* recover.c */
void parser_report_syntax(struct parser *p, const string_vec *expected);
bool parser_skip_statement(struct parser *p, const struct token *block_start);
bool parser_skip_declaration(struct parser *p, size_t attempt_start);

/* expression.c */
node_vec list_add(struct parser *p, node_vec list, struct node *item);
struct node *make_number(struct parser *p, const struct token *minus, const struct token *digits);
struct node *make_name(struct parser *p, const struct token *name);
struct node *make_context(struct parser *p, const struct token *name);
struct node *make_unary(struct parser *p, const struct token *op, struct node *operand);
struct node *make_binary(struct parser *p, struct node *left, const struct token *op,
			 struct node *right);
struct node *make_match(struct parser *p, struct node *subject, const struct token *op,
			const struct token *pattern);
struct node *make_assign(struct parser *p, struct node *target, const struct token *op,
			 struct node *value);
struct node *make_increment(struct parser *p, const struct token *op, struct node *target,
			    bool is_prefix);
struct node *make_in(struct parser *p, node_vec keys, const struct token *in, struct node *array);
struct node *make_bracketed(struct parser *p, const struct token *bracket, node_vec keys);
struct node *make_element(struct parser *p, struct node *base, const struct token *bracket,
			  node_vec keys);
struct node *make_member(struct parser *p, struct node *base, const struct token *name);
struct node *make_pretty(struct parser *p, struct node *base, const struct token *dollars);
struct node *make_embedded(struct parser *p, const struct token *code);

/* call.c */
struct node *make_call(struct parser *p, const struct token *name, node_vec arguments);
struct node *make_print(struct parser *p, const struct token *name, node_vec arguments);
struct node *make_at(struct parser *p, const struct token *name, node_vec arguments);

/* loop.c */
struct node *make_return(struct parser *p, const struct token *keyword, struct node *value);
struct node *make_for(struct parser *p, const struct token *keyword, struct node *start,
		      struct node *condition, struct node *step, struct node *body);
struct loop_head loop_add_key(struct parser *p, struct loop_head head, struct marked_name key);
struct loop_head loop_set_value(struct parser *p, struct loop_head head, struct marked_name value);
struct node *make_foreach(struct parser *p, const struct token *keyword, struct loop_head head,
			  struct node *base, struct marked_name order);

/* declaration.c */
struct variable *make_global(struct parser *p, const struct token *name, bool wraps,
			     struct node *size, struct node *initial);
void declare_globals(struct parser *p, variable_vec globals, bool is_private);
struct function *make_function(struct parser *p, const struct token *name, enum value_type type);
void add_parameter(struct parser *p, struct function *function, const struct token *name,
		   enum value_type type);
void set_priority(struct parser *p, struct function *function, struct node *priority);
void set_builtin(struct parser *p, struct function *function, const struct token *word,
		 node_vec arguments);
void declare_function(struct parser *p, const struct token *first, struct function *function);

/* point.c */
point_vec make_component(struct parser *p, const struct token *name, struct node *argument);
point_vec points_join(struct parser *p, point_vec heads, const struct token *dot, point_vec tails);
point_vec points_add(struct parser *p, point_vec points, point_vec more);
point_vec points_qualify(struct parser *p, point_vec points, const struct token *mark,
			 struct node *condition);
struct alias_head alias_add_name(struct parser *p, struct alias_head head, point_vec name,
				 const struct token *sign);
void declare_probe(struct parser *p, const struct token *keyword, struct alias_head head,
		   point_vec points, struct node *body, struct node *epilogue);

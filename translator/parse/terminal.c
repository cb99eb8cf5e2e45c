// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The last token filter: what a token is to the grammar can depend on its neighbours. Strings
 * join, any word may name a member, and the pieces of a probe point's name fuse where they touch.
 */
#include "ast/operator.h"
#include "common/text.h"
#include "parse/grammar.h"

static const struct token *peek(const struct parser *p)
{
	return &p->tokens.items[p->next];
}

static bool continues_string(const struct token *token)
{
	return token->kind == T_STRING;
}

static bool continues_component(const struct token *token)
{
	return !token->follows_space &&
	       (token->is_word || token->kind == '*' || token->kind == T_NUMBER);
}

static const struct token *fuse(struct parser *p, const struct token *first,
				bool (*continues)(const struct token *))
{
	if (!continues(peek(p)))
		return first;

	struct token *fused = arena_copy(p->arena, first, sizeof(*first));
	struct buffer text = { .arena = p->arena };

	buffer_add(&text, first->text, first->length);
	for (; continues(peek(p)); p->next++)
		buffer_add(&text, peek(p)->text, peek(p)->length);
	fused->text = buffer_text(&text);
	fused->length = text.length;
	return fused;
}

/* Follows a list of probe points up to the `{` of its body. True for the start of a name. */
static bool starts_component(struct parser *p, const struct token *token)
{
	bool was_wanted = p->wants_component;
	int kind = token->kind;

	p->point_parentheses += (kind == '(') - (kind == ')');
	if (p->point_parentheses > 0) {
		p->wants_component = false;
		return false;
	}
	p->wants_component =
		kind == '.' || kind == ',' || kind == '=' || kind == T_ADD_ASSIGN || kind == '{';
	if (kind == '{' && !was_wanted)
		p->in_points = false;
	return was_wanted && (token->is_word || kind == '*');
}

static int classify_return(struct parser *p, const struct token *token)
{
	if (!p->in_function)
		diag_error(p->diag, token->location,
			   "'return' is only for functions; leave a probe with 'next'");
	return peek(p)->kind == ';' || peek(p)->kind == '}' ? T_RETURN_NOTHING : T_RETURN;
}

static void report_unknown_word(struct parser *p, const struct token *token)
{
	string_vec known = { 0 };

	for (enum op op = OP_COUNT; op <= OP_AT_ENUMNAME; op++)
		VEC_PUSH(p->arena, &known, op_spelling(op));
	MAP_EACH(macro, &p->macros)
		VEC_PUSH(p->arena, &known, arena_printf(p->arena, "@%s", macro->key));
	diag_error(p->diag, token->location, "unknown operator or macro '%s'", token->text);
	if (map_get(&p->macros, token->text + 1))
		diag_note(p->diag, NULL, "a macro can be used only after its definition");
	else
		diag_suggest(p->diag, token->text, &known);
}

static int classify_at_word(struct parser *p, const struct token *token)
{
	enum op op = op_find(token->text, OP_COUNT, OP_AT_ENUMNAME);

	if (op != OP_NONE)
		return op == OP_HIST_LINEAR || op == OP_HIST_LOG ? T_HISTOGRAM : T_AT;
	report_unknown_word(p, token);
	return GRAMMAR_error;
}

static int classify(struct parser *p, const struct token *token)
{
	switch (token->kind) {
	case T_PROBE:
		p->in_points = p->wants_component = true;
		p->point_parentheses = 0;
		p->in_function = false;
		return T_PROBE;
	case T_FUNCTION:
		p->in_function = true;
		return T_FUNCTION;
	case T_PRIVATE:
		return parser_is_older_than(p, "3.0") && !p->script->source->is_library ? T_NAME
											: T_PRIVATE;
	case T_RETURN:
		return classify_return(p, token);
	case T_AT:
		return classify_at_word(p, token);
	default:
		return token->kind;
	}
}

int parser_next_terminal(struct parser *p, const struct token **result)
{
	const struct token *token = peek(p);

	*result = p->current = token;
	if (token->kind == T_END)
		return T_END;
	p->next++;
	if (p->in_points && starts_component(p, token)) {
		*result = fuse(p, token, continues_component);
		return T_COMPONENT;
	}
	if (token->is_word && token > p->tokens.items && token[-1].kind == T_ARROW)
		return T_MEMBER;
	if (token->kind == T_STRING)
		*result = fuse(p, token, continues_string);
	return classify(p, token);
}

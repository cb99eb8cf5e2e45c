// SPDX-License-Identifier: GPL-2.0-or-later
/* Syntax errors: saying what was wanted, and finding a place to go on from without more errors. */
#include "common/text.h"
#include "parse/grammar.h"

enum {
	MAX_SYNTAX_ERRORS = 30
};

/* Of the tokens that could follow, those that a person is likely to have meant. */
static const char *list_expected(struct parser *p, const string_vec *expected)
{
	static const char *const closers[] = { "')'", "']'", "','", "':'", "';'", NULL };
	bool after_expression =
		string_vec_contains(expected, "T_OR") || string_vec_contains(expected, "T_COMPARE");
	string_vec shown = { 0 };

	for (const char *const *closer = closers; after_expression && *closer; closer++)
		if (string_vec_contains(expected, *closer))
			VEC_PUSH(p->arena, &shown, *closer);
	VEC_EACH(name, expected)
		if (!after_expression && !text_starts_with(*name, "T_"))
			VEC_PUSH(p->arena, &shown, *name);
	if (shown.count < 2)
		return shown.count ? shown.items[0] : "something else";

	const char *last = shown.items[--shown.count];

	return arena_printf(p->arena, "%s or %s", text_join(p->arena, &shown, ", "), last);
}

static const char *describe_expected(struct parser *p, const string_vec *expected)
{
	if (string_vec_contains(expected, "'probe'"))
		return "'probe', 'global', 'private' or 'function'";
	if (string_vec_contains(expected, "T_WHILE"))
		return string_vec_contains(expected, "'}'") ? "a statement or '}'" : "a statement";
	if (string_vec_contains(expected, "T_AT") && string_vec_contains(expected, "a number"))
		return "an expression";
	if (string_vec_contains(expected, "a probe point"))
		return "a probe point";
	if (string_vec_contains(expected, "'{'") && string_vec_contains(expected, "','"))
		return "',' or '{' after the probe point";
	if (string_vec_contains(expected, "'{'"))
		return "'{'";
	return list_expected(p, expected);
}

/* A keyword of the top level, as against a member or a part of a probe point. */
static bool starts_declaration(const struct parser *p, const struct token *token)
{
	int kind = token->kind;

	if (kind != T_PROBE && kind != T_FUNCTION && kind != T_GLOBAL && kind != T_PRIVATE)
		return false;
	if (token > p->tokens.items && (token[-1].kind == '.' || token[-1].kind == T_ARROW))
		return false;
	return token[1].is_word || (kind == T_PROBE && token[1].kind == '{');
}

/* The innermost bracket that is open at `token`, or NULL. */
static const struct token *open_bracket(const struct parser *p, const struct token *token)
{
	for (size_t depth = 0; token > p->tokens.items;) {
		int kind = (--token)->kind;

		if (kind == ')' || kind == ']' || kind == '}')
			depth++;
		else if ((kind == '(' || kind == '[' || kind == '{') && depth-- == 0)
			return token;
		else if (starts_declaration(p, token))
			break;
	}
	return NULL;
}

static void add_hint(struct parser *p, const string_vec *expected)
{
	const struct token *token = p->current, *open = open_bracket(p, token);
	int before = token > p->tokens.items ? token[-1].kind : T_END;
	bool ends_early = token->kind == T_END || starts_declaration(p, token);

	const struct token *type = token->kind == ':' && before != T_END ? token - 1 : token;
	const char *ours = type->is_word && !open && !type->location->macro
				   ? point_for_bpftrace(p->arena, location_start(type->location))
				   : NULL;

	if (ours)
		diag_note(p->diag, NULL,
			  "that is bpftrace's way to write a probe; here it is: probe %s", ours);
	else if (token->kind == T_ELSE && before == ';')
		diag_note(p->diag, token[-1].location, "this ';' ends the 'if'; remove it");
	else if (token->kind == ';' && string_vec_contains(expected, "'probe'"))
		diag_note(p->diag, NULL, "outside a body, only a global may end in one ';'");
	else if (before == ')' && expected->count <= 2 && string_vec_contains(expected, "'['"))
		diag_note(p->diag, NULL,
			  "a histogram can only be indexed, iterated, or printed by itself");
	else if (open && (ends_early ||
			  (open->kind != '{' && open->location->line != token->location->line)))
		diag_note(p->diag, open->location, "this '%s' is still open", open->text);
	else if (token->kind >= T_BREAK && token->kind <= T_WHILE && !ends_early &&
		 token->kind != T_ELSE && string_vec_contains(expected, "a name"))
		diag_note(p->diag, NULL, "'%s' is a reserved word", token->text);
}

void parser_report_syntax(struct parser *p, const string_vec *expected)
{
	token_unexpected(p->diag, p->current, describe_expected(p, expected));
	if (p->current->kind != T_BAD)
		add_hint(p, expected);
}

static bool resume_at(struct parser *p, const struct token *token)
{
	p->next = token - p->tokens.items;
	p->in_points = false;
	return p->diag->error_count - p->errors_before < MAX_SYNTAX_ERRORS;
}

/* A word that opens a line, after something that could end a statement. */
static bool starts_statement(const struct token *token)
{
	int before = token[-1].kind;

	if (!token->is_word || token->kind == T_ELSE || token->kind == T_CATCH)
		return false;
	if (before == ';')
		return token->location->line != token[-1].location->line;
	return token->location->line != token[-1].location->line &&
	       (token[-1].is_word || before == ')' || before == ']' || before == '}' ||
		before == T_NUMBER || before == T_STRING || before == T_INCREMENT ||
		before == T_BAD);
}

bool parser_skip_statement(struct parser *p, const struct token *block_start)
{
	long braces = 0, parentheses = 0;

	for (const struct token *token = block_start + 1; token->kind != T_END; token++) {
		bool is_past = token > p->current && braces == 0;

		if (starts_declaration(p, token))
			break;
		if (token->kind == '}' && braces == 0)
			return resume_at(p, token);
		if (is_past &&
		    (starts_statement(token) ||
		     (token[-1].kind == ';' && parentheses <= 0 && token->kind != T_ELSE)))
			return resume_at(p, token);
		braces += (token->kind == '{') - (token->kind == '}');
		parentheses += (token->kind == '(') - (token->kind == ')');
	}
	return false;
}

bool parser_skip_declaration(struct parser *p, size_t attempt_start)
{
	const struct token *token = p->current;

	if (token->kind != T_END && token <= p->tokens.items + attempt_start)
		token++;
	for (; token->kind != T_END; token++)
		if (starts_declaration(p, token))
			return resume_at(p, token);
	return false;
}

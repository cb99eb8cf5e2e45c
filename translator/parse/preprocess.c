// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The conditional filter. It draws on the macro filter token by token, so that a skipped branch
 * neither defines nor expands anything.
 */
#include "parse/grammar.h"
#include "parse/macro.h"

struct conditional {
	const struct location *location;
	bool in_last_branch;
};

struct preprocessor {
	struct macro_stream stream;
	struct diag *diag;
	VEC(struct conditional) open;
};

static struct conditional *innermost(struct preprocessor *p)
{
	return &p->open.items[p->open.count - 1];
}

static bool report_unclosed(struct preprocessor *p)
{
	return diag_error(p->diag, innermost(p)->location, "this conditional has no closing '%%)'");
}

/* Obeys a `%?`, `%:` or `%)` that ends a branch. */
static bool end_branch(struct preprocessor *p, const struct token *token)
{
	if (!p->open.count)
		return diag_error(p->diag, token->location, "'%s' has no '%%(' before it",
				  token->text);
	if (token->kind == T_CLOSE)
		p->open.count--;
	else if (token->kind == T_OTHERWISE && !innermost(p)->in_last_branch)
		innermost(p)->in_last_branch = true;
	else
		return token_unexpected(p->diag, token, "'%)'");
	return true;
}

static bool ends_branch(const struct token *token)
{
	return token->kind == T_THEN || token->kind == T_OTHERWISE || token->kind == T_CLOSE;
}

static bool skip_branch(struct preprocessor *p)
{
	struct token token;

	for (size_t depth = 0; macro_stream_next_raw(&p->stream, &token);) {
		if (token.kind == T_END)
			return report_unclosed(p);
		if (depth == 0 && ends_branch(&token))
			return end_branch(p, &token);
		depth += (token.kind == T_OPEN) - (token.kind == T_CLOSE);
	}
	return false;
}

static bool begin_conditional(struct preprocessor *p, const struct token *open)
{
	token_vec condition = { 0 };
	struct token token;
	bool holds;

	VEC_PUSH(p->diag->arena, &p->open, (struct conditional){ open->location, false });
	do {
		if (!macro_stream_next(&p->stream, &token))
			return false;
		VEC_PUSH(p->diag->arena, &condition, token);
	} while (token.kind != T_END && token.kind != ')' && !ends_branch(&token));

	if (condition_evaluate(p->stream.options, &condition, &holds))
		return holds || skip_branch(p);
	if (token.kind == ')')
		diag_note(p->diag, open->location,
			  "'%%(' opens a conditional; for a remainder, write '%% ('");
	return false;
}

bool preprocess(const struct parse_options *options, const token_vec *input, struct map *macros,
		token_vec *output)
{
	struct preprocessor p = { .diag = options->diag };
	struct token token;
	bool ok = true;

	/* Few files grow here, and a list that doubles leaves its old copies behind. */
	output->capacity = input->count;
	output->items = ARENA_ARRAY(p.diag->arena, struct token, output->capacity);
	macro_stream_open(&p.stream, options, input, macros);
	while (ok && macro_stream_next(&p.stream, &token)) {
		if (token.kind == T_OPEN)
			ok = begin_conditional(&p, &token);
		else if (ends_branch(&token))
			ok = end_branch(&p, &token) && (token.kind == T_CLOSE || skip_branch(&p));
		else
			VEC_PUSH(p.diag->arena, output, token);
		if (token.kind == T_END)
			return !p.open.count || report_unclosed(&p);
	}
	return false;
}

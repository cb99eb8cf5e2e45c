// SPDX-License-Identifier: GPL-2.0-or-later
/* Tokens, and the stages that a file's tokens pass through before the grammar sees them. */
#pragma once

#include "parse/parse.h"

/* Far above any real script. They keep a refusal quick, and recursive passes within their stack. */
enum {
	MAX_SOURCE_BYTES = 8 << 20,
	MAX_TOKENS = 1000000,
	MAX_MACRO_DEPTH = 200,
	MAX_MACRO_PARAMETERS = 200,
	MAX_TREE_DEPTH = 2000,
	MAX_POINTS = 200000, /* components in a file, once braces are expanded */
	MAX_COMPONENTS = 64,
};

struct token {
	int kind; /* a terminal of grammar.y */
	bool is_word; /* an identifier or a keyword */
	bool follows_space;
	/*
	 * As written, except that a string is decoded, embedded C has lost its brackets, and a
	 * T_BAD holds the message to report if it gets as far as the grammar.
	 */
	const char *text;
	size_t length;
	const struct location *location;
	const char *documentation; /* the doc comment before it */
};

typedef VEC(struct token) token_vec;

/* Splits a file, pasting in the script's arguments. The last token is T_END. */
bool tokenize(const struct parse_options *options, const struct source *source, token_vec *tokens);

/* Expands macros and conditionals. The file's definitions are added to `macros`. */
bool preprocess(const struct parse_options *options, const token_vec *input, struct map *macros,
		token_vec *output);

/* `tokens` is what stands between `%(` and `%?`, then that `%?`. */
bool condition_evaluate(const struct parse_options *options, const token_vec *tokens, bool *holds);

/* "'while'", "a string", "the end of the file"... */
const char *token_describe(struct arena *arena, const struct token *token);

/* Reports "expected WHAT, but found ...", or a bad token's own message. Returns false. */
bool token_unexpected(struct diag *diag, const struct token *token, const char *expected);

/* A number's value; one above 2^63 wraps. Reports a malformed one. */
bool token_number(struct diag *diag, const struct token *token, int64_t *value);

/* Our probe point for the probe of bpftrace's that `text` starts with, or NULL if it is none. */
const char *point_for_bpftrace(struct arena *arena, const char *text);

/* Decodes the escapes between a string's quotes. */
void string_decode(struct buffer *out, const char *text, size_t length);

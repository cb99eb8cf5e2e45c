// SPDX-License-Identifier: GPL-2.0-or-later
/* The macro filter: a stream of a file's tokens with `@define` obeyed and macros replaced. */
#pragma once

#include "parse/token.h"

struct token_span {
	const struct token *next, *end;
};

struct macro_body {
	string_vec parameters;
	struct token_span tokens;
};

struct invocation;

/* Tokens being read: the file's, a macro's body or an argument. */
struct macro_frame {
	struct token_span tokens;
	const struct invocation *scope; /* whose parameters they see; NULL in the file */
};

struct macro_stream {
	const struct parse_options *options;
	struct map *macros; /* the file's own */
	VEC(struct macro_frame) frames;
	size_t steps;
};

void macro_stream_open(struct macro_stream *stream, const struct parse_options *options,
		       const token_vec *input, struct map *macros);

/* The next token, or T_END for ever. False after an error. */
bool macro_stream_next(struct macro_stream *stream, struct token *token);

/* Likewise, but neither defines nor expands: for a branch that is skipped. */
bool macro_stream_next_raw(struct macro_stream *stream, struct token *token);

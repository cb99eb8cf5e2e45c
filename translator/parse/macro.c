// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Defines and expands macros. An argument is kept as written and expanded where it is used, but
 * in its caller's scope.
 */
#include "parse/macro.h"

#include "ast/operator.h"
#include "common/text.h"
#include "parse/grammar.h"

struct invocation {
	const struct macro *macro;
	VEC(struct token_span) arguments;
	const struct invocation *caller;
	const struct location *location;
	bool sees_file_macros;
};

static struct macro_frame *top_frame(struct macro_stream *stream)
{
	return &stream->frames.items[stream->frames.count - 1];
}

/* The next token of this frame alone. Past its end there is only T_END. */
static struct token take(struct macro_stream *stream)
{
	struct macro_frame *frame = top_frame(stream);
	bool is_spent = frame->tokens.next == frame->tokens.end;
	struct token token = is_spent ? *frame->tokens.end : *frame->tokens.next++;

	stream->steps += 1 + token.length / 64; /* long strings multiply too */
	if (is_spent)
		token.kind = T_END;
	if (frame->scope) {
		struct location *place =
			arena_copy(stream->options->diag->arena, token.location, sizeof(*place));

		place->macro = frame->scope->macro->name;
		place->invoked_at = frame->scope->location;
		token.location = place;
	}
	return token;
}

bool macro_stream_next_raw(struct macro_stream *stream, struct token *token)
{
	while (stream->frames.count > 1 &&
	       top_frame(stream)->tokens.next == top_frame(stream)->tokens.end)
		stream->frames.count--;
	*token = take(stream);
	if (stream->steps <= 2 * MAX_TOKENS)
		return true;
	return diag_error(stream->options->diag, location_outermost(token->location),
			  "macros expand to too much: the limit is %d tokens", 2 * MAX_TOKENS);
}

static bool read_parameters(struct macro_stream *stream, string_vec *parameters)
{
	struct diag *diag = stream->options->diag;
	struct token token;

	do {
		token = take(stream);
		if (token.kind != T_NAME && token.kind != T_PRINT)
			return token_unexpected(diag, &token, "the name of a macro parameter");
		if (parameters->count == MAX_MACRO_PARAMETERS)
			return diag_error(diag, token.location,
					  "too many macro parameters: the limit is %d",
					  MAX_MACRO_PARAMETERS);
		VEC_PUSH(diag->arena, parameters, token.text);
		token = take(stream);
	} while (token.kind == ',');
	return token.kind == ')' || token_unexpected(diag, &token, "',' or ')'");
}

static bool read_body(struct macro_stream *stream, struct macro_body *body)
{
	struct diag *diag = stream->options->diag;
	struct token open = take(stream);

	if (open.kind == '(') {
		if (!read_parameters(stream, &body->parameters))
			return false;
		open = take(stream);
	}
	if (open.kind != T_OPEN)
		return token_unexpected(diag, &open, "'%(' and the macro's body");
	body->tokens.next = top_frame(stream)->tokens.next;
	for (size_t depth = 1; depth;) {
		int kind = take(stream).kind;

		if (kind == T_END)
			return diag_error(diag, open.location, "this macro has no closing '%%)'");
		depth += (kind == T_OPEN) - (kind == T_CLOSE);
	}
	body->tokens.end = top_frame(stream)->tokens.next - 1;
	return true;
}

static bool check_new_name(struct macro_stream *stream, const struct token *name)
{
	struct diag *diag = stream->options->diag;
	const struct macro *earlier = map_get(stream->macros, name->text);

	if ((name->kind != T_NAME && name->kind != T_PRINT) || text_equal(name->text, "define"))
		return token_unexpected(diag, name, "the name of a new macro");
	if (earlier) {
		diag_error(diag, name->location, "macro '@%s' is defined twice", name->text);
		diag_note(diag, earlier->location, "the first definition is here");
		return false;
	}
	if (op_find(arena_printf(diag->arena, "@%s", name->text), OP_COUNT, OP_AT_ENUMNAME))
		diag_warning(diag, name->location, "this macro hides the built-in '@%s'",
			     name->text);
	return true;
}

static bool define(struct macro_stream *stream, const struct token *keyword)
{
	struct diag *diag = stream->options->diag;
	struct macro *macro = ARENA_NEW(diag->arena, struct macro);
	struct macro_body *body = ARENA_NEW(diag->arena, struct macro_body);

	if (stream->frames.count > 1)
		return diag_error(diag, keyword->location,
				  "'@define' cannot be used inside a macro");

	struct token name = take(stream);

	if (!check_new_name(stream, &name) || !read_body(stream, body))
		return false;
	*macro = (struct macro){ name.text, name.location, body };
	map_put(diag->arena, stream->macros, macro->name, macro);
	return true;
}

/* Commas divide arguments only outside parentheses and square brackets. */
static bool read_arguments(struct macro_stream *stream, struct invocation *call)
{
	struct diag *diag = stream->options->diag;
	struct token_span *input = &top_frame(stream)->tokens;
	const struct token *start = ++input->next;

	for (long depth = 0; input->next < input->end; stream->steps++) {
		const struct token *token = input->next++;
		bool is_last = depth == 0 && token->kind == ')';

		if (is_last || (depth == 0 && token->kind == ',')) {
			VEC_PUSH(diag->arena, &call->arguments,
				 (struct token_span){ start, token });
			start = input->next;
		}
		if (is_last)
			return true;
		depth += (token->kind == '(' || token->kind == '[') -
			 (token->kind == ')' || token->kind == ']');
	}
	return diag_error(diag, call->location, "the arguments of '@%s' have no closing ')'",
			  call->macro->name);
}

static bool enter(struct macro_stream *stream, const struct token *at, struct macro_frame frame)
{
	if (stream->frames.count > MAX_MACRO_DEPTH)
		return diag_error(stream->options->diag, at->location,
				  "macros nest too deeply: the limit is %d; does '%s' use itself?",
				  MAX_MACRO_DEPTH, at->text);
	VEC_PUSH(stream->options->diag->arena, &stream->frames, frame);
	return true;
}

static bool invoke(struct macro_stream *stream, const struct token *at, const struct macro *macro,
		   bool is_file_macro)
{
	struct diag *diag = stream->options->diag;
	struct macro_frame *frame = top_frame(stream);
	struct invocation *call = ARENA_NEW(diag->arena, struct invocation);
	size_t wanted = macro->body->parameters.count;

	call->macro = macro;
	call->caller = frame->scope;
	call->location = at->location;
	call->sees_file_macros = is_file_macro;
	if (wanted && frame->tokens.next < frame->tokens.end && frame->tokens.next->kind == '(' &&
	    !read_arguments(stream, call))
		return false;
	if (call->arguments.count != wanted) {
		diag_error(diag, at->location, "macro '%s' takes %zu argument%s, not %zu", at->text,
			   wanted, wanted == 1 ? "" : "s", call->arguments.count);
		diag_note(diag, macro->location, "it is defined here");
		return false;
	}
	return enter(stream, at, (struct macro_frame){ macro->body->tokens, call });
}

/* Leaves `*is_replaced` false for an `@word` that is the grammar's business. */
static bool replace(struct macro_stream *stream, const struct token *token, bool *is_replaced)
{
	const struct parse_options *options = stream->options;
	const struct invocation *scope = top_frame(stream)->scope;
	const char *name = token->text + 1;
	const struct macro *macro;

	*is_replaced = true;
	if (text_equal(name, "define"))
		return define(stream, token);
	for (size_t i = scope ? scope->arguments.count : 0; i--;)
		if (text_equal(name, scope->macro->body->parameters.items[i]))
			return enter(
				stream, token,
				(struct macro_frame){ scope->arguments.items[i], scope->caller });
	if ((!scope || scope->sees_file_macros) && (macro = map_get(stream->macros, name)))
		return invoke(stream, token, macro, true);
	if (options->find_macro && (macro = options->find_macro(options->library, name)))
		return invoke(stream, token, macro, false);
	*is_replaced = false;
	return true;
}

bool macro_stream_next(struct macro_stream *stream, struct token *token)
{
	for (bool is_replaced = true; is_replaced;) {
		if (!macro_stream_next_raw(stream, token))
			return false;
		if (token->kind != T_AT)
			break;
		if (!replace(stream, token, &is_replaced))
			return false;
	}
	return true;
}

void macro_stream_open(struct macro_stream *stream, const struct parse_options *options,
		       const token_vec *input, struct map *macros)
{
	struct token_span file = { input->items, input->items + input->count - 1 };

	*stream = (struct macro_stream){ .options = options, .macros = macros };
	VEC_PUSH(options->diag->arena, &stream->frames, (struct macro_frame){ file, NULL });
}

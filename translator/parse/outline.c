// SPDX-License-Identifier: GPL-2.0-or-later
/* Skims tokens for declarations. Listing a name too many is harmless; missing one is not. */
#include "parse/outline.h"

#include "common/text.h"
#include "parse/grammar.h"

struct skim {
	struct arena *arena;
	struct outline outline;
	struct map local_macros;
};

static void add_name(struct skim *skim, string_vec *names, const struct token *name)
{
	if (name->is_word)
		VEC_PUSH(skim->arena, names, name->text);
	else
		skim->outline.is_incomplete = true;
}

static bool is_declaring(const struct token *token)
{
	return token->kind == T_PROBE || token->kind == T_FUNCTION || token->kind == T_GLOBAL ||
	       token->kind == T_PRIVATE;
}

static void skim_globals(struct skim *skim, const struct token *token)
{
	add_name(skim, &skim->outline.globals, token);
	for (; token->kind != T_END && !is_declaring(token); token++)
		if (token->kind == ',')
			add_name(skim, &skim->outline.globals, token + 1);
}

/* Whatever stands before an `=` or `+=`, up to the body, is an alias's name. */
static void skim_probe(struct skim *skim, const struct token *token)
{
	const struct token *name = token;

	for (long depth = 0; token->kind != T_END; token++) {
		depth += (token->kind == '(') - (token->kind == ')');
		if (token->kind == '{' && token[-1].kind != '.')
			break;
		if (depth == 0 && (token->kind == '=' || token->kind == T_ADD_ASSIGN)) {
			add_name(skim, &skim->outline.aliases, name);
			name = token + 1;
		}
	}
}

/* What a macro of this file expands to is skimmed where it is defined; a library's is unknown. */
static void skim_top_level_word(struct skim *skim, const struct token *token)
{
	if (text_equal(token->text, "@define") && token[1].is_word) {
		add_name(skim, &skim->outline.macros, token + 1);
		map_add(skim->arena, &skim->local_macros, token[1].text);
	} else if (!map_get(&skim->local_macros, token->text + 1)) {
		skim->outline.is_incomplete = true;
	}
}

static void skim_token(struct skim *skim, const struct token *token, int before)
{
	if (before == '.' || before == T_ARROW || before == T_PRIVATE)
		return;
	if (token->kind == T_FUNCTION)
		add_name(skim, &skim->outline.functions, token + 1);
	else if (token->kind == T_GLOBAL)
		skim_globals(skim, token + 1);
	else if (token->kind == T_PROBE)
		skim_probe(skim, token + 1);
}

struct outline outline_source(struct arena *arena, const struct source *source)
{
	struct diag quiet = { .arena = arena };
	struct parse_options options = { .diag = &quiet };
	struct skim skim = { .arena = arena };
	token_vec tokens = { 0 };
	long braces = 0, macro_depth = 0;
	bool in_macro = false, in_probe_head = false;
	int before = T_END;

	if (!tokenize(&options, source, &tokens))
		return (struct outline){ .is_incomplete = true };
	VEC_EACH(token, &tokens) {
		bool defines = token->kind == T_AT && text_equal(token->text, "@define");

		if (defines || (token->kind == T_AT && !braces && !in_macro && !in_probe_head))
			skim_top_level_word(&skim, token);
		skim_token(&skim, token, before);
		before = token->kind;
		in_macro |= defines;
		if (in_macro) {
			macro_depth += (before == T_OPEN) - (before == T_CLOSE);
			in_macro = before != T_CLOSE || macro_depth > 0;
		} else {
			braces += (before == '{') - (before == '}');
			in_probe_head = !braces && (in_probe_head || before == T_PROBE);
		}
	}
	return skim.outline;
}

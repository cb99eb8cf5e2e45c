// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs a file through the lexer, the token filters and the grammar. */
#include "parse/grammar.h"

bool parser_is_older_than(const struct parser *p, const char *version)
{
	return p->options->compatible && strverscmp(p->options->compatible, version) < 0;
}

void parser_require_guru(struct parser *p, const struct token *token, const char *what)
{
	if (!p->options->guru && !p->script->source->is_library)
		diag_error(p->diag, token->location, "%s needs guru mode; run with -g", what);
}

static const struct node *find_too_deep(const struct node *node, unsigned depth)
{
	const struct node *found = depth > MAX_TREE_DEPTH ? node : NULL;

	for (unsigned i = 0; !found && i < node->count; i++)
		if (node->kids[i])
			found = find_too_deep(node->kids[i], depth + 1);
	return found;
}

/* A chain of operators deepens the tree without deepening the grammar's stack. */
bool parser_check_depth(struct parser *p, const struct node *tree)
{
	const struct node *found = tree ? find_too_deep(tree, 0) : NULL;

	if (!found)
		return true;
	diag_error(p->diag, found->location, "the script nests too deeply: the limit is %d levels",
		   MAX_TREE_DEPTH);
	diag_note(p->diag, NULL,
		  "each operator or 'else if' in a chain is a level; split the chain up");
	return false;
}

static bool read_tokens(const struct parse_options *options, const struct source *source,
			struct map *macros, token_vec *tokens)
{
	token_vec written = { 0 };

	return tokenize(options, source, &written) && preprocess(options, &written, macros, tokens);
}

struct script *parse_script(const struct parse_options *options, const struct source *source)
{
	struct diag *diag = options->diag;
	struct parser p = {
		.options = options,
		.diag = diag,
		.arena = diag->arena,
		.script = ARENA_NEW(diag->arena, struct script),
		.errors_before = diag->error_count,
	};

	p.script->source = source;
	if (!read_tokens(options, source, &p.macros, &p.tokens))
		return NULL;
	if (p.tokens.count == 1 && !source->is_library)
		diag_error(diag, NULL, "the script '%s' is empty: it declares no probe",
			   source->name);
	for (size_t start = 0; grammar_parse(&p) && parser_skip_declaration(&p, start);)
		start = p.next;
	return diag->error_count == p.errors_before ? p.script : NULL;
}

bool parse_macros(const struct parse_options *options, const struct source *source,
		  struct map *macros)
{
	token_vec tokens = { 0 };

	if (!read_tokens(options, source, macros, &tokens))
		return false;
	return tokens.count == 1 ||
	       token_unexpected(options->diag, tokens.items, "only '@define' in a macro library");
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* The tests of `%( ... %? ... %)`: three tokens each, joined by `&&` and `||`. */
#include <stdlib.h>

#include "ast/operator.h"
#include "common/text.h"
#include "parse/grammar.h"
#include "parse/token.h"

struct test {
	const struct parse_options *options;
	struct diag *diag;
	const struct token *left, *comparison, *right;
	enum op op;
	bool holds;
};

/* `order` is negative, zero or positive, as from strcmp(). */
static bool decide(struct test *test, int order)
{
	enum op op = test->op;

	if (order == 0)
		test->holds = op == OP_EQUAL || op == OP_LESS_EQUAL || op == OP_GREATER_EQUAL;
	else if (order < 0)
		test->holds = op == OP_NOT_EQUAL || op == OP_LESS || op == OP_LESS_EQUAL;
	else
		test->holds = op == OP_NOT_EQUAL || op == OP_GREATER || op == OP_GREATER_EQUAL;
	return true;
}

static bool is_equality(const struct test *test)
{
	return test->op == OP_EQUAL || test->op == OP_NOT_EQUAL;
}

static bool needs_equality(struct test *test)
{
	return is_equality(test) || token_unexpected(test->diag, test->comparison, "'==' or '!='");
}

static bool needs_string(struct test *test)
{
	return test->right->kind == T_STRING ||
	       token_unexpected(test->diag, test->right, "a string");
}

static bool test_pattern(struct test *test, const char *value)
{
	return needs_string(test) && needs_equality(test) &&
	       decide(test, !text_matches(test->right->text, value));
}

static bool test_version(struct test *test, const char *version)
{
	if (!needs_string(test))
		return false;
	if (text_is_glob(test->right->text))
		return test_pattern(test, version);
	return decide(test, strverscmp(version, test->right->text));
}

static bool test_number(struct test *test, int64_t left)
{
	int64_t right;

	if (test->right->kind != T_NUMBER)
		return token_unexpected(test->diag, test->right, "a number");
	return token_number(test->diag, test->right, &right) &&
	       decide(test, (left > right) - (left < right));
}

static bool test_guru_mode(struct test *test)
{
	if (!text_equal(test->right->text, "0") && !text_equal(test->right->text, "1"))
		return token_unexpected(test->diag, test->right, "0 or 1");
	return needs_equality(test) && test_number(test, test->options->guru);
}

static bool is_config(const struct token *token)
{
	return token->kind == T_NAME && text_starts_with(token->text, "CONFIG_");
}

static const char *config_value(const struct test *test, const struct token *name)
{
	const char *value = target_config(test->options->target, name->text);

	return value ? value : "";
}

/* An unset option counts as 0. */
static bool config_number(const char *value, int64_t *number)
{
	char *end;

	*number = strtoull(value, &end, 0);
	return !*end;
}

static bool test_config(struct test *test)
{
	const char *value = config_value(test, test->left);
	int64_t left, right;

	if (is_config(test->right)) {
		const char *other = config_value(test, test->right);

		if (config_number(value, &left) && config_number(other, &right))
			return decide(test, (left > right) - (left < right));
		return decide(test, strcmp(value, other));
	}
	if (test->right->kind != T_NUMBER)
		return test_pattern(test, value);
	if (!config_number(value, &left))
		return diag_error(test->diag, test->left->location,
				  "%s is \"%s\", not a number; compare it with a string",
				  test->left->text, value);
	return test_number(test, left);
}

/* How a function is passed a 64-bit number. */
static const char *wide_arguments(const struct arch *arch)
{
	if (arch->word_size == 8)
		return "word";
	return arch->kernel_calls.aligns_pairs ? "aligned_pair" : "pair";
}

static bool test_named(struct test *test)
{
	const struct target *target = test->options->target;
	const char *name = test->left->text, *compatible = test->options->compatible;

	if (is_config(test->left))
		return test_config(test);
	if (text_equal(name, "kernel_v"))
		return test_version(test, target->version);
	if (text_equal(name, "kernel_vr"))
		return test_version(test, target->release);
	if (text_equal(name, "systemtap_v"))
		return test_version(test, compatible ? compatible : LANGUAGE_VERSION);
	if (text_equal(name, "arch"))
		return test_pattern(test, target->arch->script_name);
	if (text_equal(name, "wide_arguments"))
		return test_pattern(test, wide_arguments(target->arch));
	if (text_equal(name, "struct_arguments"))
		return test_pattern(test, target->arch->elf.small_structs_by_reference ? "address"
										       : "words");
	if (text_equal(name, "runtime"))
		return test_pattern(test, test->options->runtime ?: "kernel");
	if (text_equal(name, "systemtap_privilege"))
		return test_pattern(test, "stapdev");
	if (text_equal(name, "guru_mode"))
		return test_guru_mode(test);
	diag_error(test->diag, test->left->location, "'%s' cannot be tested in a conditional",
		   name);
	diag_note(test->diag, NULL,
		  "the names are arch, kernel_v, kernel_vr, CONFIG_..., systemtap_v, "
		  "systemtap_privilege, guru_mode, runtime, wide_arguments and struct_arguments");
	return false;
}

static bool run_test(struct test *test, const struct token *tokens)
{
	int64_t number;

	test->left = tokens;
	if (tokens->kind != T_NAME && tokens->kind != T_NUMBER && tokens->kind != T_STRING)
		return token_unexpected(test->diag, tokens, "a name or a literal to test");
	test->comparison = tokens + 1;
	if (test->comparison->kind != T_COMPARE)
		return token_unexpected(test->diag, test->comparison, "a comparison such as '=='");
	test->op = op_find(test->comparison->text, OP_LESS, OP_NOT_EQUAL);
	test->right = tokens + 2;

	if (tokens->kind == T_NAME)
		return test_named(test);
	if (tokens->kind == T_NUMBER)
		return token_number(test->diag, tokens, &number) && test_number(test, number);
	return needs_string(test) && decide(test, strcmp(tokens->text, test->right->text));
}

bool condition_evaluate(const struct parse_options *options, const token_vec *tokens, bool *holds)
{
	struct test test = { .options = options, .diag = options->diag };
	bool conjunction = true;

	*holds = false;
	for (const struct token *at = tokens->items;; at += 4) {
		if (!run_test(&test, at))
			return false;
		conjunction &= test.holds;
		if (at[3].kind == T_AND)
			continue;
		*holds |= conjunction;
		conjunction = true;
		if (at[3].kind == T_THEN)
			return true;
		if (at[3].kind != T_OR)
			return token_unexpected(test.diag, &at[3], "'%?', '&&' or '||'");
	}
}

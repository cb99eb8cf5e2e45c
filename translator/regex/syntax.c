// SPDX-License-Identifier: GPL-2.0-or-later
/* Parses POSIX extended patterns, over bytes, with grep's \w, \W, \s and \S. */
#include "regex/syntax.h"

#include <ctype.h>
#include <stdlib.h>

#include "common/text.h"

enum {
	MAX_NESTING = 100,
	MAX_REPEAT = 1000
};

struct reader {
	struct diag *diag;
	const struct location *location;
	const char *pattern, *at;
	unsigned group_count, depth;
};

static struct term *parse_choice(struct reader *r);

static struct term *fail(struct reader *r, const char *problem)
{
	diag_error(r->diag, r->location, "invalid regular expression: %s, at offset %td", problem,
		   r->at - r->pattern);
	return NULL;
}

static struct term *term_new(struct reader *r, enum term_kind kind, struct term *part)
{
	struct term *term = ARENA_NEW(r->diag->arena, struct term);

	term->kind = kind;
	if (part)
		VEC_PUSH(r->diag->arena, &term->parts, part);
	return term;
}

static void add_range(struct term *set, unsigned first, unsigned last)
{
	for (unsigned byte = first; byte <= last; byte++)
		set->set[byte / 8] |= 1 << byte % 8;
}

static void invert(struct term *set)
{
	for (int i = 0; i < SET_BYTES; i++)
		set->set[i] ^= 0xff;
}

static bool add_class(struct term *set, const char *name)
{
	static const struct {
		const char *name;
		int (*holds)(int);
	} classes[] = {
		{ "alnum", isalnum }, { "alpha", isalpha }, { "blank", isblank },
		{ "cntrl", iscntrl }, { "digit", isdigit }, { "graph", isgraph },
		{ "lower", islower }, { "print", isprint }, { "punct", ispunct },
		{ "space", isspace }, { "upper", isupper }, { "xdigit", isxdigit },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(classes); i++) {
		if (!text_equal(name, classes[i].name))
			continue;
		for (int byte = 0; byte < 128; byte++)
			if (classes[i].holds(byte))
				add_range(set, byte, byte);
		return true;
	}
	return false;
}

static bool parse_class(struct reader *r, struct term *set)
{
	const char *name = r->at + 2, *end = strstr(name, ":]");

	if (!end || !add_class(set, arena_strndup(r->diag->arena, name, end - name)))
		return fail(r, "unknown character class");
	r->at = end + 2;
	return true;
}

/* One byte of a bracket expression, which may be written [.x.] or [=x=]. */
static unsigned char take_member(struct reader *r)
{
	const char *at = r->at;
	bool is_named = at[0] == '[' && (at[1] == '.' || at[1] == '=') && at[2] && at[3] == at[1] &&
			at[4] == ']';

	r->at += is_named ? 5 : 1;
	return at[is_named ? 2 : 0];
}

static bool parse_range(struct reader *r, struct term *set)
{
	unsigned char first = take_member(r), last = first;

	if (r->at[0] == '-' && r->at[1] && r->at[1] != ']') {
		r->at++;
		last = take_member(r);
	}
	add_range(set, first, last);
	return first <= last || fail(r, "a range runs backwards");
}

static struct term *parse_bracket(struct reader *r)
{
	struct term *set = term_new(r, TERM_SET, NULL);
	bool is_negated = *r->at == '^';

	r->at += is_negated;
	do {
		if (!*r->at)
			return fail(r, "'[' has no closing ']'");
		if (!(text_starts_with(r->at, "[:") ? parse_class(r, set) : parse_range(r, set)))
			return NULL;
	} while (*r->at != ']');
	r->at++;
	if (is_negated)
		invert(set);
	return set;
}

static struct term *literal(struct reader *r, unsigned char byte)
{
	struct term *term = term_new(r, TERM_BYTE, NULL);

	term->number = byte;
	return term;
}

static struct term *shorthand_set(struct reader *r, char letter)
{
	struct term *set = term_new(r, TERM_SET, NULL);

	add_class(set, tolower(letter) == 'w' ? "alnum" : "space");
	if (tolower(letter) == 'w')
		add_range(set, '_', '_');
	if (isupper(letter))
		invert(set);
	return set;
}

static struct term *parse_escape(struct reader *r)
{
	static const char controls[] = "abtnvfr";
	unsigned char letter = *r->at;

	if (!letter)
		return fail(r, "a backslash ends the pattern");
	if (letter >= '1' && letter <= '9')
		return fail(r, "back-references are not supported");
	r->at++;
	if (strchr("wWsS", letter))
		return shorthand_set(r, letter);
	if (strchr(controls, letter))
		return literal(r, '\a' + (strchr(controls, letter) - controls));
	if (letter == 'd')
		diag_warning(r->diag, r->location,
			     "'\\d' matches the letter d; write [0-9] for a digit");
	return literal(r, letter);
}

static struct term *parse_group(struct reader *r)
{
	unsigned number = r->group_count++;

	if (++r->depth > MAX_NESTING)
		return fail(r, "groups nest too deeply");

	struct term *inner = parse_choice(r);

	if (!inner)
		return NULL;
	r->depth--;

	struct term *group = term_new(r, TERM_GROUP, inner);

	group->number = number;
	if (number && *r->at != ')')
		return fail(r, "'(' has no closing ')'");
	r->at += number > 0;
	return group;
}

static bool starts_repeat(const char *at)
{
	return *at == '*' || *at == '+' || *at == '?' ||
	       (*at == '{' && (isdigit((unsigned char)at[1]) || at[1] == ','));
}

static struct term *parse_atom(struct reader *r)
{
	struct term *any;

	if (starts_repeat(r->at))
		return fail(r, "there is nothing to repeat");
	switch (*r->at++) {
	case '(':
		return parse_group(r);
	case '[':
		return parse_bracket(r);
	case '\\':
		return parse_escape(r);
	case '^':
		return term_new(r, TERM_AT_START, NULL);
	case '$':
		return term_new(r, TERM_AT_END, NULL);
	case '.':
		any = term_new(r, TERM_SET, NULL);
		invert(any);
		return any;
	default:
		return literal(r, r->at[-1]);
	}
}

static int take_count(struct reader *r, int if_absent)
{
	char *end;

	if (!isdigit((unsigned char)*r->at))
		return if_absent;

	unsigned long count = strtoul(r->at, &end, 10);

	r->at = end;
	return count > MAX_REPEAT ? MAX_REPEAT + 1 : (int)count;
}

static struct term *parse_repeat(struct reader *r, struct term *part)
{
	struct term *repeat = term_new(r, TERM_REPEAT, part);
	char sign = *r->at++;

	repeat->least = sign == '+';
	repeat->most = sign == '?' ? 1 : UNBOUNDED;
	if (sign != '{')
		return repeat;
	repeat->least = repeat->most = take_count(r, 0);
	if (*r->at == ',') {
		r->at++;
		repeat->most = take_count(r, UNBOUNDED);
	}
	if (*r->at != '}')
		return fail(r, "'{' has no closing '}'");
	if (repeat->least > MAX_REPEAT || repeat->most > MAX_REPEAT)
		return fail(r, "a count is over 1000");
	if (repeat->most != UNBOUNDED && repeat->most < repeat->least)
		return fail(r, "the counts run backwards");
	r->at++;
	return repeat;
}

static struct term *parse_piece(struct reader *r)
{
	struct term *piece = parse_atom(r);

	for (int count = 0; piece && starts_repeat(r->at); count++)
		piece = count < 4 ? parse_repeat(r, piece) : fail(r, "too many repeats in a row");
	return piece;
}

/* A `)` that closes nothing is an ordinary character. */
static struct term *parse_sequence(struct reader *r)
{
	struct term *sequence = term_new(r, TERM_SEQUENCE, NULL);

	while (*r->at && *r->at != '|' && (*r->at != ')' || r->depth == 1)) {
		struct term *piece = parse_piece(r);

		if (!piece)
			return NULL;
		VEC_PUSH(r->diag->arena, &sequence->parts, piece);
	}
	return sequence;
}

static struct term *parse_choice(struct reader *r)
{
	struct term *choice = term_new(r, TERM_CHOICE, NULL);

	for (;; r->at++) {
		struct term *sequence = parse_sequence(r);

		if (!sequence)
			return NULL;
		VEC_PUSH(r->diag->arena, &choice->parts, sequence);
		if (*r->at != '|')
			return choice;
	}
}

const struct term *regex_parse(struct diag *diag, const struct location *at, const char *pattern,
			       unsigned *group_count)
{
	struct reader r = { .diag = diag, .location = at, .pattern = pattern, .at = pattern };
	const struct term *whole = parse_group(&r);

	*group_count = r.group_count;
	return whole;
}

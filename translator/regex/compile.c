// SPDX-License-Identifier: GPL-2.0-or-later
/* A pattern's tree to the steps of tap/regex.h. */
#include "common/buffer.h"
#include "regex/regex.h"
#include "regex/syntax.h"
#include "tap/regex.h"

/* Counts multiply, so the work is bounded as well as the result. */
enum {
	MAX_PATTERN = 8192,
	MAX_STEPS = 4096,
	MAX_WORK = 100000
};

struct compiler {
	struct arena *arena;
	VEC(struct tap_regex_step) steps;
	struct buffer sets;
	struct tap_regex *program;
	unsigned work;
};

typedef VEC(size_t) step_number_vec;

static void compile(struct compiler *c, const struct term *term);

static bool is_too_large(const struct compiler *c)
{
	return c->steps.count > MAX_STEPS || c->work > MAX_WORK;
}

static size_t add_step(struct compiler *c, enum tap_regex_op op, size_t operand)
{
	c->program->wait_count += op <= TAP_REGEX_ACCEPT;
	c->program->fork_count += op == TAP_REGEX_FORK;
	VEC_PUSH(c->arena, &c->steps, (struct tap_regex_step){ op, operand >> 8, operand });
	return c->steps.count - 1;
}

/* Makes an earlier fork or jump lead to the step that is added next. */
static void land_here(struct compiler *c, size_t step)
{
	c->steps.items[step].operand_high = c->steps.count >> 8;
	c->steps.items[step].operand_low = c->steps.count;
}

static size_t set_number(struct compiler *c, const uint8_t *set)
{
	for (size_t at = 0; at < c->sets.length; at += SET_BYTES)
		if (memcmp(c->sets.data + at, set, SET_BYTES) == 0)
			return at / SET_BYTES;
	buffer_add(&c->sets, set, SET_BYTES);
	return c->sets.length / SET_BYTES - 1;
}

static void compile_choice(struct compiler *c, const struct term *choice)
{
	step_number_vec exits = { 0 };

	for (size_t i = 0; i + 1 < choice->parts.count; i++) {
		size_t fork = add_step(c, TAP_REGEX_FORK, 0);

		compile(c, choice->parts.items[i]);
		VEC_PUSH(c->arena, &exits, add_step(c, TAP_REGEX_JUMP, 0));
		land_here(c, fork);
	}
	compile(c, choice->parts.items[choice->parts.count - 1]);
	VEC_EACH(exit, &exits)
		land_here(c, *exit);
}

/*
 * x{2,4} is xx(x(x)?)?, and x* is (x+)?, so that an x that matches nothing still sets its groups.
 */
static void compile_repeat(struct compiler *c, const struct term *repeat)
{
	int copies = repeat->most != UNBOUNDED ? repeat->most : repeat->least ? repeat->least : 1;
	step_number_vec exits = { 0 };
	size_t last_copy = 0;

	for (int i = 0; i < copies && !is_too_large(c); i++) {
		if (i >= repeat->least)
			VEC_PUSH(c->arena, &exits, add_step(c, TAP_REGEX_FORK, 0));
		last_copy = c->steps.count;
		compile(c, repeat->parts.items[0]);
	}
	if (repeat->most == UNBOUNDED) {
		VEC_PUSH(c->arena, &exits, add_step(c, TAP_REGEX_FORK, 0));
		add_step(c, TAP_REGEX_JUMP, last_copy);
	}
	VEC_EACH(exit, &exits)
		land_here(c, *exit);
}

static void compile(struct compiler *c, const struct term *term)
{
	c->work++;
	if (is_too_large(c))
		return;
	switch (term->kind) {
	case TERM_BYTE:
		add_step(c, TAP_REGEX_BYTE, term->number);
		break;
	case TERM_SET:
		add_step(c, TAP_REGEX_SET, set_number(c, term->set));
		break;
	case TERM_AT_START:
		add_step(c, TAP_REGEX_AT_START, 0);
		break;
	case TERM_AT_END:
		add_step(c, TAP_REGEX_AT_END, 0);
		break;
	case TERM_SEQUENCE:
		VEC_EACH(part, &term->parts)
			compile(c, *part);
		break;
	case TERM_CHOICE:
		compile_choice(c, term);
		break;
	case TERM_GROUP:
		add_step(c, TAP_REGEX_OPEN, term->number);
		compile(c, term->parts.items[0]);
		add_step(c, TAP_REGEX_CLOSE, term->number);
		break;
	case TERM_REPEAT:
		compile_repeat(c, term);
		break;
	}
}

static const struct regex *refuse_size(struct diag *diag, const struct location *at)
{
	diag_error(diag, at, "this regular expression is too large to run in a probe");
	diag_note(diag, NULL,
		  "the limit is about 600 characters once {n,m} is written out; split the pattern");
	return NULL;
}

const struct regex *regex_compile(struct diag *diag, const struct location *at, const char *pattern)
{
	struct arena *arena = diag->arena;
	struct tap_regex *program = ARENA_NEW(arena, struct tap_regex);
	struct compiler c = { .arena = arena, .sets.arena = arena, .program = program };

	if (strlen(pattern) > MAX_PATTERN)
		return refuse_size(diag, at);

	const struct term *tree = regex_parse(diag, at, pattern, &program->group_count);

	if (!tree)
		return NULL;
	compile(&c, tree);
	add_step(&c, TAP_REGEX_ACCEPT, 0);
	program->steps = c.steps.items;
	program->step_count = c.steps.count;
	program->sets = (const uint8_t *)c.sets.data;
	if (is_too_large(&c) || tap_regex_memory(program) > TAP_SCRATCH_SIZE)
		return refuse_size(diag, at);

	struct regex regex = { program->group_count, program, c.sets.length };

	return arena_copy(arena, &regex, sizeof(regex));
}

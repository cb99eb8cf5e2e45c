// SPDX-License-Identifier: GPL-2.0-or-later
/* Invents the functions. The same seed gives the same ones on any machine. */
#include "model.h"

#include <stdlib.h>

static uint64_t state;

/* SplitMix64. */
static uint64_t next_random(void)
{
	uint64_t mixed = state += 0x9e3779b97f4a7c15;

	mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
	mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
	return mixed ^ mixed >> 31;
}

static int below(int limit)
{
	return (int)(next_random() % (uint64_t)limit);
}

static bool one_in(int chances)
{
	return below(chances) == 0;
}

static const struct type *scalar_type(enum kind kind)
{
	static struct type scalars[F64 + 1];

	scalars[kind].kind = kind;
	return &scalars[kind];
}

static const struct type *invent_type(struct program *program, enum kind kind, int depth);

static const struct type *invent_member(struct program *program, int depth)
{
	if (depth < 2 && one_in(5))
		return invent_type(program, one_in(2) ? STRUCT : ARRAY, depth + 1);
	return scalar_type(below(F64 + 1));
}

static const struct type *invent_type(struct program *program, enum kind kind, int depth)
{
	struct type type = { .kind = kind, .count = 1 + below(one_in(3) ? MOST_MEMBERS : 2) };

	/* ARM has rules of its own for several floating-point numbers of one size. */
	const struct type *uniform = one_in(5) ? scalar_type(F32 + below(2)) : NULL;

	if (kind == ARRAY && !uniform)
		uniform = scalar_type(below(F64 + 1));
	if (kind == EMPTY || kind == TEXT)
		type.count = 0;
	for (int i = 0; i < type.count; i++)
		type.members[i] = uniform ?: invent_member(program, depth);
	if (kind == DERIVED)
		type.members[0] = invent_type(program, STRUCT, depth + 1);
	if (program->type_count == MOST_TYPES) {
		fputs("generate: too many types; ask for fewer functions\n", stderr);
		exit(1);
	}
	type.number = program->type_count++;
	program->types[type.number] = type;
	return &program->types[type.number];
}

static struct value *invent_value(const struct type *type)
{
	static const int bits[] = { 8, 8, 16, 16, 32, 32, 64, 64, 20, 40 };
	struct value *value = calloc(1, sizeof(*value));

	if (!value)
		abort();
	value->type = type;
	if (is_scalar(type)) {
		bool is_signed = is_float(type) || type->kind % 2 == 0;
		uint64_t random = next_random() & ~(UINT64_C(1) << 61);

		/* With the third bit from the top clear, adding CHANGE cannot overflow. */
		value->number = is_signed ? (int64_t)random >> (64 - bits[type->kind])
					  : (int64_t)(random >> (64 - bits[type->kind]));
	}
	if (type->kind == TEXT)
		value->number = 1 + below(20);
	for (int i = 0; i < (type->kind == UNION ? 1 : type->count); i++)
		value->members[i] = invent_value(type->members[i]);
	return value;
}

static void invent_variable(struct program *program, struct variable *variable, char letter,
			    int number)
{
	static const enum kind aggregates[][6] = {
		[C] = { STRUCT, STRUCT, STRUCT, STRUCT, STRUCT, UNION },
		[CXX] = { STRUCT, STRUCT, EMPTY, WITH_DESTRUCTOR, WITH_COPIER, DERIVED },
		[RUST] = { STRUCT, STRUCT, TUPLE, TUPLE, TEXT, EMPTY },
		[GO] = { STRUCT, STRUCT, STRUCT, ARRAY, TEXT, EMPTY },
	};
	const struct type *type =
		one_in(letter == 'r' ? 2 : 3)
			? invent_type(program, aggregates[program->language][below(6)], 0)
			: scalar_type(below(F64 + 1));

	variable->value = invent_value(type);
	variable->is_constant = one_in(8);
	variable->is_used = letter == 'l' || !one_in(7);
	variable->is_used_late = variable->is_used && (letter == 'l' || one_in(2));

	/* Of a constant that is changed at once, LLVM's DWARF keeps only the second value. */
	variable->is_changed = letter == 'p' && variable->is_used && !variable->is_constant &&
			       is_scalar(type) && one_in(4);
	variable->is_unnamed =
		letter == 'p' && !variable->is_used && program->language != C && one_in(3);
	snprintf(variable->name, sizeof(variable->name), "%c%d", letter, number % 100);
}

void invent_program(struct program *program, uint64_t seed)
{
	state = seed;
	for (int i = 0; i < program->function_count; i++) {
		struct function *function = &program->functions[i];

		function->number = i;
		function->is_static = one_in(3);
		function->has_result = !one_in(8);
		function->parameter_count = 1 + below(one_in(3) ? MOST_PARAMETERS : 4);
		for (int p = 0; p < function->parameter_count; p++)
			invent_variable(program, &function->parameters[p], 'p', p);
		for (int l = 0; l < LOCALS; l++)
			invent_variable(program, &function->locals[l], 'l', l);
		invent_variable(program, &function->result, 'r', i);
	}
}

void each_leaf(const struct value *value, const char *path, const struct syntax *syntax,
	       void (*visit)(const struct value *leaf, const char *path, void *data), void *data)
{
	const struct type *type = value->type;
	char inner[256];

	if (is_scalar(type))
		visit(value, path, data);
	if (type->kind == TEXT) {
		snprintf(inner, sizeof(inner), "%s%s", path, syntax->length);
		visit(value, inner, data);
	}
	for (int i = 0; i < MOST_MEMBERS && value->members[i]; i++) {
		if (type->kind == ARRAY)
			snprintf(inner, sizeof(inner), "%s[%d]", path, i);
		else if (type->kind == TUPLE)
			snprintf(inner, sizeof(inner), "%s%s%d", path, syntax->tuple_member, i);
		else if (type->kind == DERIVED && i == 0)
			snprintf(inner, sizeof(inner), "%s", path);
		else
			snprintf(inner, sizeof(inner), "%s%sm%d_%d", path, syntax->member,
				 type->number, i);
		each_leaf(value->members[i], inner, syntax, visit, data);
	}
}

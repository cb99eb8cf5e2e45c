// SPDX-License-Identifier: GPL-2.0-or-later
/* Operators, and the order of evaluation: always left to right. */
#include "backend/bpf/generate/generator.h"
#include "common/text.h"

/* A tree may be some thousands deep, so the rarer operators are kept out of each level's frame. */
#define NOINLINE __attribute__((noinline))

struct value string_at(struct generator *generator, const struct term *address,
		       enum lifetime lifetime)
{
	uint64_t byte;
	bool is_fixed = is_constant(address) &&
			memory_read(&generator->object->memory, address->number, 1, &byte);

	return (struct value){ address, .lifetime = is_fixed ? STRING_IS_CONSTANT : lifetime };
}

const struct term *secure_string(struct generator *generator, struct value value,
				 const struct term *buffer)
{
	if (string_at(generator, value.term, value.lifetime).lifetime == STRING_IS_CONSTANT ||
	    (value.lifetime == STRING_IS_TEMPORARY && value.buffer == buffer))
		return value.term;
	RUNTIME(generator, "string_copy", buffer, value.term);
	return buffer;
}

struct value settle_value(struct generator *generator, struct value value, enum value_type type)
{
	if (type != TYPE_STRING || value.lifetime <= STRING_IS_TEMPORARY) {
		value.term = settle(&generator->writer, value.term);
		return value;
	}

	const struct term *buffer = take_string_buffer(generator);

	return (struct value){ secure_string(generator, value, buffer), STRING_IS_TEMPORARY,
			       buffer };
}

/* The least volatile kind of term that one of the runtime's expressions could change. */
static unsigned threat_in_runtime(const struct node *node)
{
	unsigned threat = CHANGED_BY_ANY_CODE + 1;

	if (node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT)
		return CHANGED_BY_OWN_CODE;
	if (node->kind == NODE_CALL && !text_starts_with(node->text, "load"))
		threat = CHANGED_BY_ANY_CODE;
	NODE_EACH_KID(kid, node)
		threat = smaller(threat, threat_in_runtime(*kid));
	return threat;
}

static bool threatens(struct generator *generator, const struct node *node, struct value value)
{
	if (!generator->frame->routine)
		return value.term->volatility >= threat_in_runtime(node);
	return changes_variables(generator->object->analysis, node);
}

/* A wildcard gives a value with no term. */
struct value *evaluate_operands(struct generator *generator, struct node *const *nodes,
				size_t count)
{
	struct value *values = ARENA_ARRAY(generator->arena, struct value, count);

	for (size_t i = 0; i < count; i++) {
		bool is_threatened = false;

		if (nodes[i]->kind == NODE_WILDCARD)
			continue;
		values[i] = evaluate(generator, nodes[i], NULL);
		for (size_t later = i + 1; later < count && !is_threatened; later++)
			is_threatened = threatens(generator, nodes[later], values[i]);
		if (is_threatened)
			values[i] = settle_value(generator, values[i], nodes[i]->type);
	}
	return values;
}

const struct term *const *terms_of(struct generator *generator, const struct value *values,
				   size_t count)
{
	const struct term **terms = ARENA_ARRAY(generator->arena, const struct term *, count);

	for (size_t i = 0; i < count; i++)
		terms[i] = values[i].term;
	return terms;
}

void branch(struct generator *generator, const struct node *condition, bool truth,
	    struct label *label)
{
	if (condition->kind == NODE_UNARY && condition->op == OP_NOT) {
		branch(generator, condition->kids[0], !truth, label);
	} else if (condition->kind == NODE_BINARY &&
		   (condition->op == OP_AND || condition->op == OP_OR)) {
		bool settling = condition->op == OP_OR; /* the left side's value that decides */
		struct label *after = new_label(generator);

		branch(generator, condition->kids[0], settling, settling == truth ? label : after);
		branch(generator, condition->kids[1], truth, label);
		place_label(generator, after);
	} else {
		jump_if(&generator->writer, term_of(generator, condition), truth, label);
	}
}

static const struct term *truth_of(struct generator *generator, const struct term *term)
{
	return compare(&generator->writer, BPF_JNE, term, number(generator, 0));
}

static NOINLINE const struct term *evaluate_logic(struct generator *generator,
						  const struct node *node)
{
	struct writer *writer = &generator->writer;
	bool settling = node->op == OP_OR;
	struct label *settled = new_label(generator), *end = new_label(generator);

	branch(generator, node->kids[0], settling, settled);
	if (!settled->is_used)
		return truth_of(generator, term_of(generator, node->kids[1]));
	if (is_unreachable(generator)) {
		place_label(generator, settled);
		return number(generator, settling);
	}

	const struct term *result = new_slot(writer, CHANGED_BY_NOTHING);

	assign(writer, result, truth_of(generator, term_of(generator, node->kids[1])));
	go_to(generator, end);
	place_label(generator, settled);
	assign(writer, result, number(generator, settling));
	place_label(generator, end);
	return result;
}

static const struct term *evaluate_comparison(struct generator *generator, const struct node *node)
{
	static const unsigned tests[] = {
		BPF_JSLT, BPF_JSGT, BPF_JSLE, BPF_JSGE, BPF_JEQ, BPF_JNE
	};
	const struct value *sides = evaluate_operands(generator, node->kids, 2);
	const struct term *left = sides[0].term, *right = sides[1].term;
	unsigned test = tests[node->op - OP_LESS];

	if (!generator->frame->routine || node->kids[0]->type != TYPE_STRING)
		return compare(&generator->writer, test, left, right);
	if (node->op < OP_EQUAL)
		return compare(&generator->writer, test,
			       RUNTIME(generator, "string_compare", left, right),
			       number(generator, 0));
	/* The comparison is worked out for its second string, if that is constant. */
	return compare(&generator->writer, opposite_test(test),
		       is_constant(left) ? RUNTIME(generator, "string_equal", right, left)
					 : RUNTIME(generator, "string_equal", left, right),
		       number(generator, 0));
}

void require_divisor(struct generator *generator, const struct node *node,
		     const struct term *divisor)
{
	if (generator->frame->routine && (node->op == OP_DIVIDE || node->op == OP_MODULO))
		fail_unless(generator, node, divisor, "division by 0");
}

const struct term *apply_operator(struct generator *generator, enum op op, const struct term *left,
				  const struct term *right)
{
	static const unsigned operations[] = {
		[OP_ADD] = BPF_ADD,	     [OP_SUBTRACT] = BPF_SUB,
		[OP_MULTIPLY] = BPF_MUL,     [OP_SHIFT_LEFT] = BPF_LSH,
		[OP_SHIFT_RIGHT] = BPF_ARSH, [OP_SHIFT_RIGHT_UNSIGNED] = BPF_RSH,
		[OP_BIT_AND] = BPF_AND,	     [OP_BIT_OR] = BPF_OR,
		[OP_BIT_XOR] = BPF_XOR,
	};

	if (op == OP_DIVIDE || op == OP_MODULO)
		return RUNTIME(generator, op == OP_DIVIDE ? "divide" : "remainder", left, right);
	return operate(&generator->writer, operations[op], left, right);
}

/* A chain of concatenations grows in one buffer. */
static NOINLINE struct value evaluate_concatenation(struct generator *generator,
						    const struct node *node,
						    const struct term *buffer)
{
	buffer = buffer ?: take_string_buffer(generator);

	struct mark mark = take_mark(generator);
	struct value left = evaluate(generator, node->kids[0], buffer);

	if (left.lifetime > STRING_IS_TEMPORARY && threatens(generator, node->kids[1], left))
		left.term = secure_string(generator, left, buffer);

	const struct term *right = term_of(generator, node->kids[1]);

	RUNTIME(generator, "string_join", buffer, left.term, right);
	give_back(generator, mark);
	return (struct value){ buffer, STRING_IS_TEMPORARY, buffer };
}

static void evaluate_side(struct generator *generator, const struct node *node,
			  struct value *result)
{
	struct mark mark = take_mark(generator);
	struct value value = evaluate(generator, node, result->buffer);

	assign(&generator->writer, result->term,
	       result->buffer ? secure_string(generator, value, result->buffer) : value.term);
	give_back(generator, mark);
}

static NOINLINE struct value evaluate_ternary(struct generator *generator, const struct node *node,
					      const struct term *buffer)
{
	struct label *otherwise = new_label(generator), *end = new_label(generator);

	branch(generator, node->kids[0], false, otherwise);
	if (!otherwise->is_used)
		return evaluate(generator, node->kids[1], buffer);
	if (is_unreachable(generator)) {
		place_label(generator, otherwise);
		return evaluate(generator, node->kids[2], buffer);
	}

	struct value result = { .term = new_slot(&generator->writer, CHANGED_BY_NOTHING) };

	if (generator->frame->routine && node->type == TYPE_STRING) {
		result.buffer = buffer ?: take_string_buffer(generator);
		result.lifetime = STRING_IS_TEMPORARY;
	}
	evaluate_side(generator, node->kids[1], &result);
	go_to(generator, end);
	place_label(generator, otherwise);
	evaluate_side(generator, node->kids[2], &result);
	place_label(generator, end);
	return result;
}

static NOINLINE const struct term *evaluate_match(struct generator *generator,
						  const struct node *node)
{
	const struct term *subject = term_of(generator, node->kids[0]);
	const struct term *regex =
		number(generator, (int64_t)place_regex(generator->object, node->regex));

	return compare(&generator->writer, node->op == OP_MATCH ? BPF_JNE : BPF_JEQ,
		       RUNTIME(generator, "regex_match", regex, subject), number(generator, 0));
}

static const struct term *evaluate_unary(struct generator *generator, const struct node *node)
{
	struct writer *writer = &generator->writer;
	const struct term *operand = term_of(generator, node->kids[0]);

	switch (node->op) {
	case OP_NEGATE:
		return operate(writer, BPF_SUB, number(generator, 0), operand);
	case OP_NOT:
		return compare(writer, BPF_JEQ, operand, number(generator, 0));
	case OP_COMPLEMENT:
		return operate(writer, BPF_XOR, operand, number(generator, -1));
	default:
		return operand;
	}
}

static const struct term *evaluate_binary(struct generator *generator, const struct node *node)
{
	if (node->op == OP_AND || node->op == OP_OR)
		return evaluate_logic(generator, node);
	if (op_is_comparison(node->op))
		return evaluate_comparison(generator, node);

	const struct value *sides = evaluate_operands(generator, node->kids, 2);

	require_divisor(generator, node, sides[1].term);
	return apply_operator(generator, node->op, sides[0].term, sides[1].term);
}

static const struct term *evaluate_number(struct generator *generator, const struct node *node)
{
	switch (node->kind) {
	case NODE_NUMBER:
		return number(generator, node->number);
	case NODE_STRING:
		return number(generator,
			      (int64_t)memory_string(
				      &generator->object->memory,
				      generator->frame->routine
					      ? fitted_literal(generator->object->analysis, node)
					      : node->text));
	case NODE_IN:
		return generate_in(generator, node);
	case NODE_UNARY:
		return evaluate_unary(generator, node);
	case NODE_BINARY:
		return evaluate_binary(generator, node);
	case NODE_MATCH:
		return evaluate_match(generator, node);
	case NODE_EXTRACT:
		return generate_extract(generator, node);
	case NODE_EMBEDDED:
		refuse_here(generator, node->location, "embedded C", "it needs a compiler");
		return number(generator, 0);
	default:
		return generate_member(generator, node);
	}
}

struct value evaluate(struct generator *generator, const struct node *node,
		      const struct term *buffer)
{
	if (is_unreachable(generator))
		return (struct value){ .term = number(generator, 0) };
	if (node->kind == NODE_BINARY && node->op == OP_CONCATENATE)
		return evaluate_concatenation(generator, node, buffer);
	if (node->kind == NODE_ELEMENT && generator->frame->routine)
		return element_value(generator, node);
	switch (node->kind) {
	case NODE_NAME:
		return variable_value(generator, node);
	case NODE_TERNARY:
		return evaluate_ternary(generator, node, buffer);
	case NODE_ASSIGN:
	case NODE_INCREMENT:
		return generate_assignment(generator, node, true);
	case NODE_CALL:
	case NODE_BUILTIN:
		return generate_call(generator, node, buffer);
	case NODE_PRINT:
		return generate_print(generator, node, buffer);
	default:
		return (struct value){ .term = evaluate_number(generator, node) };
	}
}

const struct term *term_of(struct generator *generator, const struct node *node)
{
	return evaluate(generator, node, NULL).term;
}

void generate_effect(struct generator *generator, const struct node *node)
{
	if (node->kind == NODE_ASSIGN || node->kind == NODE_INCREMENT)
		generate_assignment(generator, node, false);
	else
		evaluate(generator, node, NULL);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Members, for the runtime's functions. After @cast or current() they are those of the kernel's
 * structures, whose layout comes from its BTF or DWARF. After anything else they are those of tap's
 * own records.
 */
#include "backend/bpf/generate/generator.h"
#include "common/text.h"
#include "debuginfo/image.h"

/* An object in the kernel. Without an address, it is at that offset in the current task. */
struct kernel_object {
	const struct ctype *type; /* NULL if there is no such thing */
	const struct term *address;
	int64_t offset;
	const struct ctype_member *member; /* if it is one */
};

bool is_in_kernel(const struct node *node)
{
	while (node->kind == NODE_MEMBER || node->kind == NODE_ELEMENT)
		node = node->kids[0];
	return node->kind == NODE_AT ||
	       (node->kind == NODE_CALL && text_equal(node->text, "current"));
}

static const struct ctype_member *find_member(const struct ctype *type, const char *name,
					      int64_t *offset)
{
	const ctype_member_vec *members = type ? ctype_members(ctype_definition(type)) : NULL;

	for (size_t i = 0; members && i < members->count; i++) {
		const struct ctype_member *member = &members->items[i];
		const struct ctype_member *found = !member->name
							   ? find_member(member->type, name, offset)
						   : text_equal(member->name, name) ? member
										    : NULL;

		if (found) {
			*offset += (int64_t)member->bit_offset / 8;
			return found;
		}
	}
	return NULL;
}

static const struct term *address_of(struct generator *generator, struct kernel_object object)
{
	return plus(&generator->writer,
		    object.address
			    ?: call_helper(&generator->writer, BPF_FUNC_get_current_task, NULL, 0),
		    object.offset);
}

/* With BTF the verifier allows a plain load from the current task, which is far cheaper. */
static const struct term *read_unsigned(struct generator *generator, struct kernel_object object,
					unsigned size)
{
	struct code *code = &generator->writer.code;
	unsigned width = size == 1 ? BPF_B : size == 2 ? BPF_H : size == 4 ? BPF_W : BPF_DW;

	if (object.address ||
	    !target_config(generator->object->options->target, "CONFIG_DEBUG_INFO_BTF"))
		return RUNTIME(generator, "read_kernel", address_of(generator, object),
			       number(generator, size));
	code_helper(code, BPF_FUNC_get_current_task_btf, 0);
	code_plain(code, BPF_LDX | BPF_MEM | width, BPF_REG_0, BPF_REG_0, (int)object.offset, 0);
	return keep_result(&generator->writer, size == 8);
}

static const struct term *read_object(struct generator *generator, struct kernel_object object)
{
	/* The runtime reads no bit field that is more than a flag. */
	if (object.member && object.member->bit_size)
		return operate(&generator->writer, BPF_AND, read_unsigned(generator, object, 1),
			       number(generator, 1 << object.member->bit_offset % 8));

	unsigned size = smaller(object.type->size, 8);
	const struct term *word = read_unsigned(generator, object, size);

	return object.type->is_signed
		       ? RUNTIME(generator, "fit", word, number(generator, -(int64_t)size))
		       : word;
}

/* With `is_trial`, nothing is written, and only the type means anything. */
static struct kernel_object designate(struct generator *generator, const struct node *node,
				      bool is_trial)
{
	struct diag held = { .arena = generator->arena };

	if (node->kind != NODE_MEMBER && node->kind != NODE_ELEMENT)
		return (struct kernel_object){
			debuginfo_type(generator->object->options->debuginfo, &held,
				       node->kind == NODE_AT ? node->kids[1]->text : "task_struct",
				       "kernel", NULL),
			.address = node->kind == NODE_AT && !is_trial
					   ? term_of(generator, node->kids[0])
					   : NULL,
		};

	struct kernel_object object = designate(generator, node->kids[0], is_trial);

	if (!object.type)
		return object;
	if (object.type->kind == CTYPE_POINTER && !is_trial)
		object = (struct kernel_object){ object.type,
						 .address = read_object(generator, object) };
	if (object.type->kind == CTYPE_POINTER || node->kind == NODE_ELEMENT)
		object.type = ctype_target(object.type);
	if (node->kind == NODE_MEMBER) {
		object.member = find_member(object.type, node->text, &object.offset);
		object.type = object.member ? object.member->type : NULL;
	}
	if (node->kind == NODE_MEMBER || is_trial)
		return object;

	const struct term *distance =
		operate(&generator->writer, BPF_MUL, term_of(generator, node->kids[1]),
			number(generator, (int64_t)object.type->size));

	if (is_constant(distance))
		return (struct kernel_object){ object.type, object.address,
					       .offset = object.offset + distance->number };
	return (struct kernel_object){ object.type,
				       .address =
					       operate(&generator->writer, BPF_ADD,
						       address_of(generator, object), distance) };
}

static const struct term *kernel_member(struct generator *generator, const struct node *node,
					bool is_address)
{
	struct kernel_object object = designate(generator, node, false);
	struct buffer text = { .arena = generator->arena };

	if (object.type)
		return is_address ? address_of(generator, object) : read_object(generator, object);
	node_print(&text, node, 0);
	refuse_here(generator, NULL, "this",
		    arena_printf(generator->arena,
				 "it reads %s, which the kernel's BTF or DWARF does not describe",
				 buffer_text(&text)));
	return number(generator, 0);
}

const struct term *current_word(struct generator *generator, const struct node *node)
{
	struct kernel_object object = designate(generator, node, false);

	return object.type ? read_unsigned(generator, object, 8)
			   : kernel_member(generator, node, false);
}

static const struct term *own_member(struct generator *generator, const struct node *node,
				     bool is_address)
{
	struct writer *writer = &generator->writer;
	int offset = record_member_offset(node->text ?: "");

	if (node->kind == NODE_NAME) {
		const struct term *variable = term_of(generator, node);

		return variable->kind == TERM_LOAD
			       ? variable->left
			       : plus(writer, runtime_variable(generator, "my_self"),
				      variable->number);
	}
	if (node->kind != NODE_MEMBER || offset < 0) {
		diag_error(generator->object->diag, node->location,
			   "the BPF runtime has no such member");
		return number(generator, 0);
	}

	const struct term *address = plus(writer, term_of(generator, node->kids[0]), offset);

	return is_address ? address : load(writer, address, 8);
}

const struct term *generate_member(struct generator *generator, const struct node *node)
{
	bool is_address = node->kind == NODE_ADDRESS;

	if (node->kind == NODE_AT && node->op == OP_AT_DEFINED)
		return number(generator, designate(generator, node->kids[0], true).type != NULL);
	node = is_address ? node->kids[0] : node;
	return is_in_kernel(node) ? kernel_member(generator, node, is_address)
				  : own_member(generator, node, is_address);
}

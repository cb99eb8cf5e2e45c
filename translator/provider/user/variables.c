// SPDX-License-Identifier: GPL-2.0-or-later
/* What a handler sees in a program: its variables, a marker's arguments, @var and @uregister. */
#include <stdlib.h>

#include "common/text.h"
#include "provider/code/frame.h"
#include "provider/code/variables.h"
#include "provider/user/code.h"
#include "provider/user/marker_argument.h"

/* NULL in a probe of another kind. */
static const struct process_match *where_of(const struct lookup *lookup)
{
	return lookup->match && lookup->match->provider == &process_provider ? lookup->match->data
									     : NULL;
}

static struct node *plus(struct node_maker maker, struct node *node, int64_t number)
{
	return node_binary(maker, OP_ADD, node, node_number(maker, number));
}

static struct node *address_in_process(const struct frame *frame, struct image *image,
				       struct image_address address)
{
	const struct lookup *lookup = frame->data;
	const struct process_match *where = where_of(lookup);
	struct node_maker maker = frame->maker;

	if (where && where->image->image == image)
		return plus(maker, node_intrinsic(maker, INTRINSIC_UPROBE_BIAS, 0, NULL),
			    (int64_t)address.offset);

	unsigned index =
		user_image_index(lookup->environment, user_image_of(lookup->environment, image));

	return plus(
		maker,
		node_intrinsic(maker, INTRINSIC_USER_BIAS, NODE_KIDS(node_number(maker, index))),
		(int64_t)address.offset);
}

static struct node *address_in_thread(const struct frame *frame, struct image *image,
				      uint64_t offset)
{
	struct node_maker maker = frame->maker;
	struct thread_block block;

	if (!program_thread_block(image, &block))
		return NULL;

	struct node *address =
		plus(maker, node_intrinsic(maker, INTRINSIC_USER_THREAD_POINTER, 0, NULL),
		     block.offset + (int64_t)offset);

	if (!block.slot)
		return address;

	struct node *slot =
		address_in_process(frame, image, (struct image_address){ .offset = block.slot });

	return node_binary(maker, OP_ADD, address,
			   place_load(maker, true, slot, image->arch->word_size, true));
}

static struct frame user_frame(const struct lookup *lookup)
{
	return (struct frame){
		.maker = lookup->maker,
		.read_register = frame_read_register,
		.write_register = frame_write_register,
		.address = address_in_process,
		.thread_address = address_in_thread,
		.read_float = frame_read_float,
		.data = (void *)lookup,
	};
}

/* 0 unless the name is argN. */
static unsigned long argument_number(const char *name)
{
	char *end;
	unsigned long number =
		text_starts_with(name, "arg") ? strtoul(name + strlen("arg"), &end, 10) : 0;

	return number && !*end ? number : 0;
}

static bool marker_argument(const struct lookup *lookup, unsigned long number, struct place *place)
{
	const struct process_match *where = where_of(lookup);
	string_vec arguments = marker_arguments(lookup->maker.arena, where->marker);
	struct frame frame = user_frame(lookup);

	if (number > arguments.count)
		return diag_error(lookup->diag, NULL,
				  "there is no $arg%lu: marker '%s' has %zu argument%s", number,
				  where->marker->name, arguments.count,
				  arguments.count == 1 ? "" : "s");
	if (marker_argument_place(where->image->image, &frame, arguments.items[number - 1], place))
		return true;
	diag_error(lookup->diag, NULL, "$arg%lu of marker '%s' cannot be read from '%s'", number,
		   where->marker->name, arguments.items[number - 1]);
	diag_note(lookup->diag, NULL,
		  "keep the program's symbols, or build it with -DSTAP_SDT_ARG_CONSTRAINT=nr");
	return false;
}

bool process_variable(const struct lookup *lookup, const char *name, struct place *place)
{
	const struct process_match *where = where_of(lookup);
	const struct match *match = lookup->match;
	struct frame frame = user_frame(lookup);

	if (where->marker && argument_number(name))
		return marker_argument(lookup, argument_number(name), place);
	if (where->plt_name && match->entry && text_equal(name, "return")) {
		const struct arch *arch = where->image->image->arch;

		*place = (struct place){
			.kind = PLACE_VALUE,
			.type = ctype_integer(lookup->maker.arena, arch->word_size, true, true),
			.node = frame_read_register(&frame, arch->user_calls->return_register),
		};
		return true;
	}
	if (!match->code->symbol && !match->code->scope)
		return diag_error(lookup->diag, NULL, "there is no $%s here; %s", name,
				  where->marker ? "a marker's arguments are $arg1, $arg2 and so on"
						: "use int_arg(), pointer_arg() or register()");
	return function_variable(lookup, &frame, name, place);
}

scope_variable_vec process_variables(const struct lookup *lookup)
{
	const struct process_match *where = where_of(lookup);
	struct arena *arena = lookup->maker.arena;
	struct frame frame = user_frame(lookup);
	scope_variable_vec variables = { 0 };

	if (!where->marker)
		return function_variables(lookup, &frame);

	string_vec arguments = marker_arguments(arena, where->marker);

	for (size_t i = 0; i < arguments.count; i++) {
		struct place place = { .type = ctype_integer(arena, 8, true, true) };
		bool is_available = marker_argument_place(where->image->image, &frame,
							  arguments.items[i], &place);

		VEC_PUSH(arena, &variables,
			 (struct scope_variable){ arena_printf(arena, "arg%zu", i + 1), place.type,
						  true, is_available });
	}
	return variables;
}

struct node *process_text_variable(const struct lookup *lookup, const char *name)
{
	const struct process_match *where = where_of(lookup);

	if (text_equal(name, "name") && (where->marker || where->plt_name))
		return node_string(lookup->maker,
				   where->marker ? where->marker->name : where->plt_name);
	if (text_equal(name, "provider") && where->marker)
		return node_string(lookup->maker, where->marker->provider);
	return NULL;
}

static user_image_vec images_for_global(const struct lookup *lookup, const char *path)
{
	const struct process_match *where = where_of(lookup);
	struct diag ignored = { .arena = lookup->maker.arena };
	user_image_vec images = { 0 };

	if (!path) {
		VEC_PUSH(lookup->maker.arena, &images, where->image);
		return images;
	}
	if (strchr(path, '/'))
		return user_programs(lookup->environment, lookup->diag, path);

	struct user_image *program =
		where ? where->program : user_target_program(lookup->environment, &ignored);

	if (program && program_linkage(program->image).needed.count)
		images = user_libraries_matching(lookup->environment, &ignored, program, path);

	/* A static program has the library within it. */
	if (program && !images.count)
		VEC_PUSH(lookup->maker.arena, &images, program);
	if (!program)
		diag_error(lookup->diag, NULL,
			   "give the path of '%s', or name the program that uses it with -c or -x",
			   path);
	return images;
}

bool process_global(const struct lookup *lookup, const char *name, const char *path,
		    struct place *place)
{
	struct diag held = { .arena = lookup->maker.arena };
	struct frame frame = user_frame(lookup);
	const char *at = strchr(name, '@');

	path = path && *path ? path : NULL;
	if (path ? !image_name_is_user(path) : !where_of(lookup))
		return false;
	if (at)
		name = arena_strndup(lookup->maker.arena, name, (size_t)(at - name));

	user_image_vec images = images_for_global(lookup, path);

	VEC_EACH(image, &images)
		if (scope_find_global(&held, (*image)->image, &frame, name, at ? at + 1 : NULL,
				      place))
			return true;
	diag_replay(lookup->diag, &held, lookup->maker.location);
	return false;
}

struct node *process_at_operator(const struct lookup *lookup, const struct node *at)
{
	if (at->op != OP_AT_UREGISTER)
		return NULL;
	return node_intrinsic(lookup->maker, INTRINSIC_USER_REGISTER,
			      NODE_KIDS(node_clone(lookup->maker.arena, at->kids[0])));
}

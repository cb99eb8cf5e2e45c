// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads runtime/bpf/, whose functions are compiled together with a script. */
#include "backend/bpf/object.h"
#include "common/file.h"
#include "common/text.h"

static const char *const folders[] = { "core", "data", "probes", "builtins", "decode", "stacks" };

const char *runtime_path(const struct object *object, const char *name)
{
	return arena_printf(object->arena, "%s/runtime/bpf/%s",
			    object->options->target->installation->data, name);
}

/*
 * `global my_x` is a slot, `global my_x[N]` a buffer of N bytes, and `my_x = ""` one for a string.
 */
static void declare(struct object *object, const struct variable *variable)
{
	struct runtime *runtime = &object->runtime;
	struct own_variable *own = ARENA_NEW(object->arena, struct own_variable);

	own->is_buffer = variable->size || variable->initial;
	if (own->is_buffer) {
		runtime->buffers_end += variable->size ?: (int64_t)string_room(object);
		own->offset = runtime->buffers_end;
	} else {
		own->offset = runtime->slots_end;
		runtime->slots_end += sizeof(int64_t);
	}
	map_put(object->arena, &runtime->variables, variable->name, own);
}

static bool read_file(struct object *object, const char *path)
{
	const struct script *script =
		object->options->read_script(object->diag, object->options->target, path);

	if (!script)
		return false;
	VEC_EACH(variable, &script->globals)
		declare(object, *variable);
	VEC_EACH(function, &script->functions) {
		if (map_get(&object->runtime.functions, (*function)->name))
			return diag_error(object->diag, (*function)->location,
					  "the BPF runtime has this function already");
		map_put(object->arena, &object->runtime.functions, (*function)->name, *function);
	}
	return true;
}

bool runtime_read(struct object *object)
{
	struct arena *arena = object->arena;
	const char *arch = arena_printf(arena, "arch/%s.stp", object->options->target->arch->name);

	object->runtime.slots_end = sizeof(struct tap_bpf_context);
	for (size_t i = 0; i < ARRAY_LENGTH(folders); i++) {
		const char *folder = runtime_path(object, folders[i]);
		string_vec names = directory_list(arena, folder);

		VEC_EACH(name, &names)
			if (text_ends_with(*name, ".stp") &&
			    !read_file(object, path_join(arena, folder, *name)))
				return false;
	}
	return read_file(object, runtime_path(object, arch));
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reads runtime/bpf/, whose functions are compiled together with a script. Most scripts use few of
 * them, so the files are only divided at the declarations that start a line, and each function is
 * parsed when it is first wanted.
 */
#include <errno.h>

#include "backend/bpf/object.h"
#include "common/file.h"
#include "common/text.h"

struct runtime_file {
	const char *path;
	struct buffer macros; /* on one line */
};

struct own_function {
	const struct runtime_file *file;
	unsigned line;
	const char *start, *end;
	const struct function *parsed;
};

static const char *const folders[] = { "core", "data", "probes", "builtins", "decode", "stacks" };

const char *runtime_path(const struct object *object, const char *name)
{
	return arena_printf(object->arena, "%s/runtime/bpf/%s",
			    object->options->target->installation->data, name);
}

static const struct script *parse_text(struct object *object, const char *path,
				       const struct buffer *text)
{
	return object->options->parse_own(object->diag, object->options->target, path,
					  buffer_text(text));
}

const struct function *runtime_function(struct object *object, const char *name)
{
	struct own_function *own = map_get(&object->runtime.functions, name);
	struct buffer text = { .arena = object->arena };

	if (!own || own->parsed)
		return own ? own->parsed : NULL;
	buffer_add_text(&text, buffer_text(&own->file->macros));
	for (unsigned line = 1; line < own->line; line++)
		buffer_add_char(&text, '\n');
	buffer_add(&text, own->start, own->end - own->start);

	const struct script *script = parse_text(object, own->file->path, &text);

	own->parsed = script ? script->functions.items[0] : NULL;
	return own->parsed;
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

static bool list_function(struct object *object, struct own_function *function)
{
	const char *at = function->start + strlen("function ");
	const char *name = arena_strndup(object->arena, at, strcspn(at, "("));

	if (map_get(&object->runtime.functions, name))
		return diag_error(object->diag, NULL, "%s:%u: the BPF runtime has %s() already",
				  function->file->path, function->line, name);
	map_put(object->arena, &object->runtime.functions, name, function);
	return true;
}

static bool divide_file(struct object *object, const char *path, struct buffer *globals)
{
	struct arena *arena = object->arena;
	struct runtime_file *file = ARENA_NEW(arena, struct runtime_file);
	const char *at = file_read(arena, path, NULL);
	struct own_function *last = NULL;

	if (!at)
		return diag_error(object->diag, NULL, "cannot read %s: %s; install tap again", path,
				  strerror(errno));
	*file = (struct runtime_file){ path, .macros.arena = arena };
	for (unsigned line = 1; *at; line++) {
		const char *end = strchrnul(at, '\n'), *next = end + (*end != '\0');

		if (*at == '@') {
			buffer_add(&file->macros, at, end - at);
		} else if (*at == 'g') {
			buffer_add(globals, at, next - at);
		} else if (*at == 'f') {
			last = ARENA_NEW(arena, struct own_function);
			*last = (struct own_function){ file, line, at, .end = next };
			if (!list_function(object, last))
				return false;
		} else if (*at == '}' && last) {
			last->end = next;
		}
		at = next;
	}
	return true;
}

bool runtime_read(struct object *object)
{
	struct arena *arena = object->arena;
	const char *arch = arena_printf(arena, "arch/%s.stp", object->options->target->arch->name);
	struct buffer globals = { .arena = arena };

	for (size_t i = 0; i < ARRAY_LENGTH(folders); i++) {
		const char *folder = runtime_path(object, folders[i]);
		string_vec names = directory_list(arena, folder);

		VEC_EACH(name, &names)
			if (text_ends_with(*name, ".stp") &&
			    !divide_file(object, path_join(arena, folder, *name), &globals))
				return false;
	}

	const struct script *script =
		divide_file(object, runtime_path(object, arch), &globals)
			? parse_text(object, "<the BPF runtime's globals>", &globals)
			: NULL;

	if (!script)
		return false;
	object->runtime.slots_end = sizeof(struct tap_bpf_context);
	VEC_EACH(variable, &script->globals)
		declare(object, *variable);
	return true;
}

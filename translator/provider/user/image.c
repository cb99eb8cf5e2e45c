// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds programs as the target's shell would, and libraries as its loader would. */
#include "provider/user/image.h"

#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>

#include "common/file.h"
#include "common/text.h"
#include "provider/user/root.h"
#include "target/sysroot.h"

struct user_images {
	struct map by_path; /* of the image */
	user_image_vec listed;
};

static struct user_images *state_of(struct probe_environment *environment)
{
	return provider_state(environment, "user images", sizeof(struct user_images));
}

static bool is_this_machine(const struct target *target)
{
	return !*target->sysroot && (!target->machine || target->machine->is_local);
}

struct user_image *user_image_of(struct probe_environment *environment, struct image *image)
{
	struct user_images *state = state_of(environment);
	struct user_image *known = map_get(&state->by_path, image->name);

	if (!known) {
		known = ARENA_NEW(environment->arena, struct user_image);
		known->image = image;
		known->name = image->name;
		map_put(environment->arena, &state->by_path, image->name, known);
	}
	return known;
}

static struct user_image *open_image(struct probe_environment *environment, struct diag *diag,
				     const char *path)
{
	struct image *image = debuginfo_program(environment->debuginfo, diag, path);

	return image ? user_image_of(environment, image) : NULL;
}

static const char *search_directories(struct probe_environment *environment,
				      const string_vec *directories, const char *name)
{
	VEC_EACH(directory, directories) {
		const char *path = path_join(environment->arena, *directory, name);

		if (debuginfo_user_file(environment->debuginfo, path))
			return path;
	}
	return NULL;
}

/* A guest shares the current directory under the same path; a board has its own. */
static const char *locate(struct probe_environment *environment, const char *name)
{
	struct arena *arena = environment->arena;
	bool is_local = is_this_machine(environment->target);

	if (!strchr(name, '/')) {
		const char *search = is_local ? getenv("PATH") : NULL;
		string_vec directories = text_split(
			arena,
			search ?: "/bin:/usr/bin:/sbin:/usr/sbin:/usr/local/bin:/usr/local/sbin",
			":");

		name = search_directories(environment, &directories, name)
			       ?: arena_printf(arena, "./%s", name);
	}

	const char *resolved = is_local || name[0] != '/' ? path_resolve(arena, name) : NULL;

	if (resolved && debuginfo_user_file(environment->debuginfo, resolved))
		return resolved;
	return debuginfo_user_file(environment->debuginfo, name) ? name : NULL;
}

/* NULL if the file is not a script. */
static const char *interpreter_of(struct probe_environment *environment, const char *path)
{
	size_t size = 0;
	const char *text = file_map(environment->arena,
				    debuginfo_user_file(environment->debuginfo, path), &size);

	if (!text || size < 3 || memcmp(text, "#!", 2) != 0)
		return NULL;

	char *line = arena_strndup(environment->arena, text + 2, size - 2 < 256 ? size - 2 : 256);

	line[strcspn(line, "\n")] = '\0';
	string_vec words = text_split(environment->arena, line, " \t\r");

	if (words.count > 1 && text_equal(path_base(words.items[0]), "env"))
		return words.items[1];
	return words.count ? words.items[0] : NULL;
}

static struct user_image *find_outside(struct probe_environment *environment, struct diag *diag,
				       const char *name)
{
	const char *path = locate(environment, name);
	const char *interpreter = path ? interpreter_of(environment, path) : NULL;

	if (interpreter)
		path = locate(environment, name = interpreter);
	if (!path) {
		diag_error(diag, NULL, "cannot find '%s' on the target", name);
		diag_note(
			diag, NULL,
			"give the path that it has there; a name without '/' is looked for in $PATH");
		return NULL;
	}

	struct user_image *program = open_image(environment, diag, path);

	if (program && name[0] != '/')
		program->written_path = name;
	return program;
}

static struct user_image *find_in_root(struct probe_environment *environment, struct diag *diag,
				       int64_t pid, const char *name)
{
	const char *path = process_find_file(environment, pid, name);
	const char *interpreter = path ? interpreter_of(environment, path) : NULL;

	if (interpreter)
		path = process_find_file(environment, pid, interpreter);

	struct user_image *program = path ? open_image(environment, diag, path) : NULL;

	if (program) {
		program->name = process_own_path(path);
		program->root_pid = pid;
	}
	return program;
}

/* A name that the root of -x lacks may be the host's path for a file in it. */
static struct user_image *find_program(struct probe_environment *environment, struct diag *diag,
				       const char *name)
{
	int64_t pid = environment->target_pid;
	struct user_image *program = find_in_root(environment, diag, pid, name);

	if (program)
		return program;
	program = find_outside(environment, diag, name);
	if (program && process_has_own_root(environment, pid) && !text_starts_with(name, "/proc/"))
		diag_warning(
			environment->log, NULL,
			"process %" PRId64
			" has a root of its own, without '%s'; using %s from outside it, which that process may never run",
			pid, name, program->name);
	return program;
}

/* Only what this machine can list: its own files, or the sysroot's. */
static string_vec expand_pattern(struct probe_environment *environment, const char *pattern)
{
	struct arena *arena = environment->arena;
	const char *root = pattern[0] == '/' ? environment->target->sysroot : "";
	string_vec paths = { 0 };
	glob_t found;

	if (pattern[0] == '/' && is_this_machine(environment->target) &&
	    process_has_own_root(environment, environment->target_pid))
		root = arena_printf(arena, "/proc/%" PRId64 "/root", environment->target_pid);
	if (*root)
		return sysroot_glob(arena, root, pattern);
	if (glob(pattern, 0, NULL, &found) != 0)
		return paths;
	for (size_t i = 0; i < found.gl_pathc; i++)
		VEC_PUSH(arena, &paths,
			 arena_printf(arena, "%s%s", strchr(pattern, '/') ? "" : "./",
				      found.gl_pathv[i]));
	globfree(&found);
	return paths;
}

static void add_once(struct arena *arena, user_image_vec *images, struct user_image *image)
{
	VEC_EACH(known, images)
		if (image && text_equal((*known)->image->path, image->image->path))
			return;
	if (image)
		VEC_PUSH(arena, images, image);
}

user_image_vec user_programs(struct probe_environment *environment, struct diag *diag,
			     const char *name)
{
	struct diag ignored = { .arena = environment->arena };
	user_image_vec programs = { 0 };

	if (!text_is_glob(name) || file_exists(name)) {
		add_once(environment->arena, &programs, find_program(environment, diag, name));
		return programs;
	}

	string_vec paths = expand_pattern(environment, name);

	VEC_EACH(path, &paths)
		add_once(environment->arena, &programs, find_program(environment, &ignored, *path));
	if (!programs.count)
		diag_error(diag, NULL, "no program or library matches '%s'", name);
	return programs;
}

struct mapping {
	uint64_t start, end, file_offset;
	const char *path; /* as the process sees it */
};

typedef VEC(struct mapping) mapping_vec;

static mapping_vec code_mappings(struct probe_environment *environment, int64_t pid)
{
	struct arena *arena = environment->arena;
	const char *maps = debuginfo_user_file(environment->debuginfo,
					       arena_printf(arena, "/proc/%" PRId64 "/maps", pid));
	string_vec lines =
		text_split(arena, (maps ? file_read(arena, maps, NULL) : NULL) ?: "", "\n");
	mapping_vec mappings = { 0 };

	VEC_EACH(line, &lines) {
		struct mapping mapping = { .path = strchr(*line, '/') };

		if (mapping.path && sscanf(*line, "%" SCNx64 "-%" SCNx64 " r-xp %" SCNx64,
					   &mapping.start, &mapping.end, &mapping.file_offset) == 3)
			VEC_PUSH(arena, &mappings, mapping);
	}
	return mappings;
}

static const char *name_of(struct arena *arena, const struct mapping *mapping)
{
	static const char gone[] = " (deleted)";

	return text_ends_with(mapping->path, gone)
		       ? arena_strndup(arena, mapping->path, strlen(mapping->path) - strlen(gone))
		       : mapping->path;
}

static struct user_image *open_mapped(struct probe_environment *environment, struct diag *diag,
				      int64_t pid, const struct mapping *mapping)
{
	struct user_image *image = open_image(
		environment, diag,
		process_mapped_file(environment, pid, mapping->path, mapping->start, mapping->end));

	if (image)
		image->name = name_of(environment->arena, mapping);
	return image;
}

struct user_image *user_image_at(struct probe_environment *environment, struct diag *diag,
				 struct user_image *program, uint64_t address, uint64_t *in_image)
{
	mapping_vec mappings = code_mappings(environment, program->pid);

	VEC_EACH(mapping, &mappings) {
		if (address < mapping->start || address >= mapping->end)
			continue;

		struct user_image *image = open_mapped(environment, diag, program->pid, mapping);
		segment_vec segments = image ? program_segments(image->image) : (segment_vec){ 0 };
		uint64_t offset = address - mapping->start + mapping->file_offset;

		VEC_EACH(segment, &segments) {
			*in_image = offset - segment->file_offset + segment->address;
			if (offset - segment->file_offset < segment->file_size)
				return image;
		}
	}
	diag_error(diag, NULL, "process %" PRId64 " has no code from a file at %#" PRIx64,
		   program->pid, address);
	return NULL;
}

/* /proc leads to the right file even if the process is in a container, or the file is deleted. */
struct user_image *user_program_of_pid(struct probe_environment *environment, struct diag *diag,
				       int64_t pid)
{
	const char *path = arena_printf(environment->arena, "/proc/%" PRId64 "/exe", pid);

	if (!debuginfo_user_file(environment->debuginfo, path)) {
		diag_error(
			diag, NULL,
			"cannot read %s on the target: there is no such process, or it is not yours",
			path);
		return NULL;
	}

	struct user_image *program = open_image(environment, diag, path);
	mapping_vec mapped = code_mappings(environment, pid);

	if (program) {
		program->pid = pid;
		program->root_pid = process_has_own_root(environment, pid) ? pid : 0;
		program->name = mapped.count ? name_of(environment->arena, mapped.items) : path;
	}
	return program;
}

struct user_image *user_target_program(struct probe_environment *environment, struct diag *diag)
{
	if (environment->target_pid)
		return user_program_of_pid(environment, diag, environment->target_pid);
	if (!environment->command) {
		diag_error(diag, NULL,
			   "plain `process` needs -c or -x here; or write process(\"PATH\")");
		return NULL;
	}

	string_vec words =
		text_split(environment->arena, environment->command, " \t\n'\";&|<>(){}");

	VEC_EACH(word, &words)
		if (!strchr(*word, '=') && !text_equal(*word, "exec"))
			return find_program(environment, diag, *word);
	diag_error(diag, NULL, "the command of -c names no program; write process(\"PATH\")");
	return NULL;
}

static void add_directories(struct arena *arena, string_vec *directories, const char *list,
			    const char *origin)
{
	string_vec entries = text_split(arena, list ?: "", ":");

	VEC_EACH(entry, &entries) {
		const char *directory = *entry;

		if (text_starts_with(directory, "$ORIGIN"))
			directory =
				arena_printf(arena, "%s%s", origin, directory + strlen("$ORIGIN"));
		else if (text_starts_with(directory, "${ORIGIN}"))
			directory = arena_printf(arena, "%s%s", origin,
						 directory + strlen("${ORIGIN}"));
		VEC_PUSH(arena, directories, directory);
	}
}

static void add_multiarch(struct arena *arena, string_vec *directories, const char *name)
{
	if (!name)
		return;
	VEC_PUSH(arena, directories, path_join(arena, "/lib", name));
	VEC_PUSH(arena, directories, path_join(arena, "/usr/lib", name));
}

/* A process in a container never loads a library of the host's. */
static struct user_image *find_beside(struct probe_environment *environment,
				      const struct user_image *user, const char *path)
{
	struct diag ignored = { .arena = environment->arena };

	return user->root_pid ? find_in_root(environment, &ignored, user->root_pid, path)
			      : find_outside(environment, &ignored, path);
}

static struct user_image *find_library(struct probe_environment *environment,
				       struct user_image *user, const char *name)
{
	struct arena *arena = environment->arena;
	const struct arch_elf *elf = &user->image->arch->elf;
	const char *real_name = sysroot_strip(environment->target->sysroot, user->image->path);
	const char *origin = path_directory(arena, real_name ?: user->name);
	string_vec directories = { 0 };

	if (strchr(name, '/'))
		return find_beside(environment, user, name);
	if (is_this_machine(environment->target) && !user->root_pid)
		add_directories(arena, &directories, getenv("LD_LIBRARY_PATH"), origin);
	add_directories(arena, &directories, program_linkage(user->image).search_path, origin);
	add_multiarch(arena, &directories, elf->multiarch);
	add_multiarch(arena, &directories, elf->other_multiarch);
	add_directories(arena, &directories,
			"/usr/local/lib:/lib64:/usr/lib64:/lib32:/lib:/usr/lib", origin);
	VEC_EACH(directory, &directories) {
		struct user_image *library =
			find_beside(environment, user, path_join(arena, *directory, name));

		if (library && library->image->arch == user->image->arch)
			return library;
	}
	return NULL;
}

static user_image_vec mapped_libraries(struct probe_environment *environment,
				       struct user_image *program)
{
	struct diag ignored = { .arena = environment->arena };
	mapping_vec mappings = code_mappings(environment, program->pid);
	user_image_vec libraries = { 0 };

	VEC_EACH(mapping, &mappings) {
		struct user_image *library =
			open_mapped(environment, &ignored, program->pid, mapping);

		if (library && program_linkage(library->image).is_library)
			add_once(environment->arena, &libraries, library);
	}
	return libraries;
}

/* `names` gets what each was asked for by, which a link may have changed. */
static user_image_vec linked_libraries(struct probe_environment *environment,
				       struct user_image *program, struct map *names)
{
	user_image_vec libraries = { 0 };

	if (program->pid)
		return mapped_libraries(environment, program);
	for (size_t i = 0; i <= libraries.count; i++) {
		struct user_image *user = i ? libraries.items[i - 1] : program;
		struct linkage linkage = program_linkage(user->image);

		if (linkage.interpreter && user == program)
			VEC_PUSH(environment->arena, &linkage.needed, linkage.interpreter);
		VEC_EACH(name, &linkage.needed) {
			struct user_image *library =
				map_get(names, path_base(*name))
					?: find_library(environment, user, *name);

			map_put(environment->arena, names, path_base(*name), library);
			add_once(environment->arena, &libraries, library);
		}
	}
	return libraries;
}

user_image_vec user_libraries(struct probe_environment *environment, struct user_image *program)
{
	return linked_libraries(environment, program, &(struct map){ 0 });
}

user_image_vec user_libraries_matching(struct probe_environment *environment, struct diag *diag,
				       struct user_image *program, const char *pattern)
{
	struct arena *arena = environment->arena;
	struct map names = { 0 };
	user_image_vec found = { 0 };
	string_vec known = { 0 };

	if (pattern[0] == '/' && program->root_pid)
		add_once(arena, &found, find_beside(environment, program, pattern));
	if (found.count)
		return found;
	if (strchr(pattern, '/') && !text_is_glob(pattern) && !program->root_pid)
		return user_programs(environment, diag, pattern);

	user_image_vec libraries = linked_libraries(environment, program, &names);

	MAP_EACH(entry, &names)
		if (text_matches(pattern, entry->key))
			add_once(arena, &found, entry->value);
	VEC_EACH(library, &libraries) {
		VEC_PUSH(arena, &known, path_base((*library)->name));
		if (text_matches(pattern, (*library)->name) ||
		    text_matches(pattern, path_base((*library)->name)))
			add_once(arena, &found, *library);
	}
	if (!found.count && strchr(pattern, '/') &&
	    (!program->root_pid || pattern[0] != '/' || text_starts_with(pattern, "/proc/")))
		return user_programs(environment, diag, pattern);
	if (!found.count && !text_is_glob(pattern))
		add_once(arena, &found, find_library(environment, program, pattern));
	if (!found.count) {
		diag_error(diag, NULL, "%s uses no library '%s'", program->name, pattern);
		diag_note(diag, NULL, "it uses %s; give the path of one that it opens later",
			  known.count ? text_join(arena, &known, ", ") : "none");
	}
	return found;
}

unsigned user_image_index(struct probe_environment *environment, struct user_image *image)
{
	user_image_vec *listed = &state_of(environment)->listed;

	if (!image->is_listed) {
		image->is_listed = true;
		image->index = (unsigned)listed->count;
		VEC_PUSH(environment->arena, listed, image);
	}
	return image->index;
}

const user_image_vec *user_images_listed(struct probe_environment *environment)
{
	return &state_of(environment)->listed;
}

void user_image_list_unprobed(struct probe_environment *environment, struct user_image *image)
{
	image->is_for_symbols |= !image->is_listed;
	user_image_index(environment, image);
}

void user_images_list_related(struct probe_environment *environment, struct diag *diag,
			      bool with_libraries)
{
	struct diag ignored = { .arena = environment->arena };
	struct user_image *target = user_target_program(environment, &ignored);
	const user_image_vec *listed = user_images_listed(environment);

	if (target)
		user_image_list_unprobed(environment, target);
	VEC_EACH(name, &environment->symbol_images) {
		user_image_vec named = image_name_is_user(*name)
					       ? user_programs(environment, diag, *name)
					       : (user_image_vec){ 0 };

		VEC_EACH(image, &named)
			user_image_list_unprobed(environment, *image);
	}
	for (size_t i = 0, count = listed->count; with_libraries && i < count; i++) {
		user_image_vec libraries = user_libraries(environment, listed->items[i]);

		VEC_EACH(library, &libraries)
			user_image_list_unprobed(environment, *library);
	}
}

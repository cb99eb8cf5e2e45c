// SPDX-License-Identifier: GPL-2.0-or-later
/* Compiles staprun's installed sources for a target, and caches the result by their contents. */
#include "run/loader.h"

#include <errno.h>
#include <unistd.h>

#include "common/digest.h"
#include "common/file.h"
#include "common/subprocess.h"
#include "common/text.h"
#include "kbuild/kbuild.h"

static const char *const include_directories[] = { ".", "runtime", "runtime/include" };
static const char *const shared_sources[] = {
	"common/arena.c",	 "common/buffer.c",
	"common/build_id.c",	 "common/descriptor.c",
	"common/elf_identity.c", "common/table_link.c",
	"common/shell_words.c",	 "common/text.c",
	"runtime/data/format.c", "runtime/data/histogram_text.c",
};
static const char flags[] =
	"-static -pthread -s -O2 -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 "
	"-ffunction-sections -fdata-sections -Wl,--gc-sections";

struct sources {
	struct arena *arena;
	const char *top;
	struct digest digest;
	struct map seen;
};

/* Hashes a file and what it includes. A path that leads nowhere is a system header's. */
static void hash_source(struct sources *sources, const char *path)
{
	struct arena *arena = sources->arena;
	const char *resolved = path_resolve(arena, path_join(arena, sources->top, path));
	const char *text = NULL;

	if (resolved && map_add(arena, &sources->seen, resolved))
		text = file_read(arena, resolved, NULL);
	if (!text)
		return;
	digest_add_text(&sources->digest, text);
	while ((text = strstr(text, "\n#include "))) {
		text += strlen("\n#include \"");
		const char *name = arena_strndup(arena, text, strcspn(text, "\">\n"));

		hash_source(sources, path_join(arena, path_directory(arena, path), name));
		for (size_t i = 0; i < ARRAY_LENGTH(include_directories); i++)
			hash_source(sources, path_join(arena, include_directories[i], name));
	}
}

static void list_sources(const struct sources *sources, const char *directory, string_vec *paths)
{
	struct arena *arena = sources->arena;
	string_vec names = directory_list(arena, path_join(arena, sources->top, directory));

	VEC_EACH(name, &names) {
		if (text_ends_with(*name, ".c"))
			VEC_PUSH(arena, paths, path_join(arena, directory, *name));
		else if (!strchr(*name, '.'))
			list_sources(sources, path_join(arena, directory, *name), paths);
	}
}

/* Completes a command that holds the compiler alone, and returns its key in the cache. */
static const char *add_sources(struct arena *arena, struct subprocess *compile)
{
	struct sources sources = { .arena = arena, .top = compile->directory };
	string_vec words = text_split(arena, flags, " ");

	for (size_t i = 0; i < ARRAY_LENGTH(include_directories); i++)
		VEC_PUSH(arena, &words, arena_printf(arena, "-I%s", include_directories[i]));
	for (size_t i = 0; i < ARRAY_LENGTH(shared_sources); i++)
		VEC_PUSH(arena, &words, shared_sources[i]);
	list_sources(&sources, "staprun", &words);
	digest_start(&sources.digest);
	VEC_EACH(word, &words) {
		subprocess_add(arena, compile, *word, NULL);
		if (**word != '-')
			hash_source(&sources, *word);
	}
	digest_add_text(&sources.digest, subprocess_describe(arena, compile));
	return digest_finish(&sources.digest, arena);
}

static bool run_compiler(struct diag *diag, struct subprocess *compile, const char *loader)
{
	struct arena *arena = diag->arena;
	const char *partial = arena_printf(arena, "%s.partial", loader);
	const char *log = arena_printf(arena, "%s.log", loader);
	struct buffer messages = { .arena = arena };

	subprocess_add(arena, compile, "-o", partial, NULL);
	diag_verbose(diag, 1, "compiling a static staprun with %s", compile->arguments.items[0]);
	if (subprocess_capture(arena, compile, &messages) == 0 && rename(partial, loader) == 0)
		return true;
	unlink(partial);
	file_write(log, buffer_text(&messages), messages.length);
	return diag_error(diag, NULL, "%s cannot build a static staprun; its messages are in %s",
			  compile->arguments.items[0], log);
}

/* No option would help: a toolchain's C library is built for the processor that is its default. */
static bool suits(struct diag *diag, const char *compiler, const struct older_processor *older,
		  const char *directory)
{
	struct arena *arena = diag->arena;
	struct subprocess preprocess = { .input = SUBPROCESS_NULL };
	struct buffer output = { .arena = arena };

	if (!older)
		return true;
	const char *source = path_join(arena, directory, "processor.c");
	const char *text = arena_printf(arena, "#if %s\n#error\n#endif\n", older->too_new);

	if (!file_write(source, text, strlen(text)))
		return diag_error(diag, NULL, "cannot write %s: %s", source, strerror(errno));
	subprocess_add(arena, &preprocess, compiler, "-E", source, NULL);
	return subprocess_capture(arena, &preprocess, &output) == 0 ||
	       diag_error(diag, NULL, "%s does not build programs for %s", compiler, older->name);
}

static const char *build_with(struct diag *diag, const struct installation *installation,
			      const struct cache *cache, const struct older_processor *older,
			      const char *prefix)
{
	struct arena *arena = diag->arena;
	const char *compiler = path_find_program(arena, arena_printf(arena, "%sgcc", prefix));
	struct subprocess compile = { .directory = installation->data, .input = SUBPROCESS_NULL };

	if (!compiler) {
		diag_error(diag, NULL, "cannot find %sgcc to build staprun for the target", prefix);
		return NULL;
	}
	subprocess_add(arena, &compile, compiler, NULL);
	/* This keeps what is built for it apart, in the cache and on a board. */
	if (older)
		subprocess_add(arena, &compile, arena_printf(arena, "-DFOR_%s", older->name), NULL);
	const char *directory =
		cache_directory(diag, cache, "loaders", add_sources(arena, &compile));

	if (!directory)
		return NULL;
	const char *loader = path_join(arena, directory, "staprun");
	int lock = cache_lock(arena, cache, path_base(directory));
	bool is_built = access(loader, X_OK) == 0 || (suits(diag, compiler, older, directory) &&
						      run_compiler(diag, &compile, loader));

	cache_unlock(lock);
	return is_built ? loader : NULL;
}

static const char *build_for_older(struct diag *diag, const struct installation *installation,
				   const struct cache *cache, const struct older_processor *older,
				   bool is_native)
{
	struct diag held = { .arena = diag->arena };
	const char *loader = is_native ? build_with(&held, installation, cache, older, "") : NULL;

	loader = loader ?: build_with(diag, installation, cache, older, older->toolchain);
	if (!loader)
		diag_note(
			diag, NULL,
			"the target is %s, so the usual toolchain will not do; install the packages %s and %s",
			older->name, older->compiler_package, older->library_package);
	return loader;
}

const char *loader_build(struct diag *diag, const struct installation *installation,
			 const struct cache *cache, const struct arch *arch,
			 const struct older_processor *older, const string_vec *make_variables)
{
	bool is_native = arch == arch_of_host();
	const char *loader = NULL;

	/* A toolchain made for kernels has no C library, so its failure is no error. */
	VEC_EACH(variable, make_variables) {
		struct diag held = { .arena = diag->arena };

		if (text_starts_with(*variable, "CROSS_COMPILE="))
			loader = build_with(&held, installation, cache, older,
					    strchr(*variable, '=') + 1);
	}
	if (!loader && older)
		return build_for_older(diag, installation, cache, older, is_native);
	if (!loader)
		loader = build_with(diag, installation, cache, NULL,
				    is_native ? "" : arch->toolchain);
	if (!loader)
		diag_note(diag, NULL, "install the package %s and the C library that it recommends",
			  is_native ? "gcc" : arch->compiler_package);
	return loader;
}

const char *loader_for_target(struct diag *diag, const struct target *target)
{
	const struct toolchain *toolchain =
		target->build_tree ? kbuild_toolchain(diag, target) : NULL;

	if (target->build_tree && !toolchain)
		return NULL;
	return loader_build(diag, target->installation, target->cache, target->arch,
			    target_older_processor(target),
			    toolchain ? &toolchain->make_variables : &target->make_variables);
}

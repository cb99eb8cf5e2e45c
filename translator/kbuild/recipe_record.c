// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Has kbuild make a tiny module, and reads the commands that it saved in its .cmd files. Whatever
 * is not understood there becomes the recipe's obstacle, and modules are then left to kbuild.
 */
#include "kbuild/recipe.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/file.h"
#include "common/shell_words.h"
#include "common/text.h"

#define PART "part"
#define MARK "compiled"

enum {
	POLL_MICROSECONDS = 5000
};

/*
 * No header is included, so that this compiles at once. objtool refuses an init_module that
 * module_init() did not make, which it knows by the address being taken.
 */
static const char part_source[] =
	"int init_module(void);\n"
	"void cleanup_module(void);\n"
	"int init_module(void) { return 0; }\n"
	"void cleanup_module(void) {}\n"
	"static void *const taken[] __attribute__((used)) = { init_module, cleanup_module };\n"
	"static const char license[] __attribute__((used, section(\".modinfo\"))) = \"license=GPL\";\n";

/* Before Linux 5.16 kbuild saved no command for objtool, so this asks for it. */
static const char objtool_rule[] = "$(obj)/" PART ".o: | $(obj)/.objtool.cmd\n"
				   "$(obj)/.objtool.cmd: ; $(file >$@,objtool := $(cmd_objtool))\n";

/* By this mark, all that is needed for compiling has been recorded. */
static const char mark_rule[] = "always-y += " MARK "\n"
				"$(obj)/" MARK ": $(obj)/" RECIPE_MODULE_NAME ".o; $(file >$@)\n";

struct recorder {
	struct arena *arena;
	const char *directory;
	struct recipe *recipe;
};

static bool give_up(const struct recorder *recorder, const char *obstacle)
{
	recorder->recipe->obstacle = obstacle;
	return false;
}

/* The first line of a .cmd file is "cmd_TARGET := COMMANDS". */
static bool read_commands(const struct recorder *recorder, const char *product,
			  command_vec *commands)
{
	struct arena *arena = recorder->arena;
	const char *text = file_read(
		arena, arena_printf(arena, "%s/.%s.cmd", recorder->directory, product), NULL);
	const char *line = text ? strstr(text, " := ") : NULL;

	if (line &&
	    shell_words_split(arena, arena_strndup(arena, line + 4, strcspn(line + 4, "\n")), "",
			      commands) &&
	    commands->count)
		return true;
	return give_up(recorder, arena_printf(arena, "the command for %s needs a shell", product));
}

static bool is_own_file(const struct recorder *recorder, const char *word)
{
	if (word[0] == '-')
		return text_starts_with(word, "-Wp,-M") ||
		       text_starts_with(word, "--thinlto-cache-dir=");
	return text_starts_with(word, recorder->directory) || word[0] == '@' ||
	       text_ends_with(word, ".o") || text_ends_with(word, ".c");
}

static string_vec without_files(const struct recorder *recorder, const string_vec *words)
{
	string_vec kept = { 0 };

	for (size_t i = 0; i < words->count; i++) {
		bool precedes_own =
			i + 1 < words->count && is_own_file(recorder, words->items[i + 1]);

		if (text_equal(words->items[i], "-o") ||
		    (precedes_own && text_equal(words->items[i], "-I")))
			i++;
		else if (!is_own_file(recorder, words->items[i]))
			VEC_PUSH(recorder->arena, &kept, words->items[i]);
	}
	return kept;
}

/* The architectures' post-link makefiles change vmlinux only. */
static bool changes_nothing(const string_vec *words)
{
	VEC_EACH(word, words) {
		if (text_ends_with(*word, "/Makefile.postlink"))
			return true;
	}
	return text_equal(words->items[0], "true") || text_equal(words->items[0], ":");
}

/* A step is one tool, and perhaps objtool after it. */
static bool read_step(const struct recorder *recorder, const char *product, string_vec *tool,
		      string_vec *objtool)
{
	command_vec commands = { 0 };

	if (!read_commands(recorder, product, &commands))
		return false;
	*tool = without_files(recorder, &commands.items[0]);
	for (size_t i = 1; i < commands.count; i++) {
		const string_vec *words = &commands.items[i];

		if (objtool && text_equal(path_base(words->items[0]), "objtool"))
			*objtool = without_files(recorder, words);
		else if (!changes_nothing(words))
			return give_up(recorder,
				       arena_printf(recorder->arena, "kbuild also runs %s",
						    words->items[0]));
	}
	return true;
}

static bool read_glue(const struct recorder *recorder)
{
	struct arena *arena = recorder->arena;
	command_vec commands = { 0 };

	if (!read_commands(recorder, RECIPE_MODULE_NAME ".ko", &commands))
		return false;
	VEC_EACH(word, &commands.items[0]) {
		struct blob object;

		if (!text_ends_with(*word, ".o") ||
		    text_equal(path_base(*word), RECIPE_MODULE_NAME ".o"))
			continue;
		object.data =
			file_read(arena, path_join(arena, recorder->directory, path_base(*word)),
				  &object.length);
		if (!object.data)
			return give_up(recorder,
				       arena_printf(arena, "kbuild also links %s", *word));
		VEC_PUSH(arena, &recorder->recipe->glue, object);
	}
	return true;
}

static void read_unsaved_objtool(const struct recorder *recorder)
{
	string_vec *words = &recorder->recipe->check_object;

	if (!read_step(recorder, "objtool", words, NULL) ||
	    !text_equal(path_base(words->items[0]), "objtool"))
		give_up(recorder, "kbuild does not record how it runs objtool");
}

static void read_compiling(const struct recorder *recorder, const struct target *target)
{
	static const char *const unsupported[] = { "CONFIG_EXTENDED_MODVERSIONS" };
	struct recipe *recipe = recorder->recipe;

	recipe->directory = target->build_tree;
	/* Debian's objtool is a wrapper that chooses the real one by this. */
	VEC_PUSH(recorder->arena, &recipe->environment,
		 arena_printf(recorder->arena, "SRCARCH=%s", target->arch->kbuild_name));
	if (!read_step(recorder, PART ".o", &recipe->compile, &recipe->check_object) ||
	    !read_step(recorder, RECIPE_MODULE_NAME ".o", &recipe->prelink,
		       &recipe->check_prelinked))
		return;
	if ((target_config(target, "CONFIG_OBJTOOL") ||
	     target_config(target, "CONFIG_STACK_VALIDATION")) &&
	    !recipe->check_object.count && !recipe->check_prelinked.count)
		read_unsaved_objtool(recorder);
	VEC_EACH(word, &recipe->compile)
		if (text_starts_with(*word, "-flto"))
			give_up(recorder, "the kernel's CFI needs link-time optimisation");
	for (size_t i = 0; i < ARRAY_LENGTH(unsupported); i++) {
		if (target_config(target, unsupported[i]))
			give_up(recorder,
				arena_printf(recorder->arena, "the kernel has %s", unsupported[i]));
	}
}

static void read_linking(const struct recorder *recorder)
{
	if (!recorder->recipe->obstacle &&
	    read_step(recorder, RECIPE_MODULE_NAME ".ko", &recorder->recipe->link, NULL))
		read_glue(recorder);
}

/* The commonest cause of failure deserves a better message than the compiler's. */
static bool explain_failure(struct diag *diag, const struct target *target, const char *log)
{
	struct arena *arena = diag->arena;
	const struct toolchain *toolchain = kbuild_toolchain(diag, target);
	const char *compiler = toolchain->compiler;
	struct subprocess ask = { .errors = SUBPROCESS_NULL };
	struct buffer answer = { .arena = arena };

	subprocess_add(arena, &ask, compiler, "-dumpmachine", NULL);
	if (subprocess_capture(arena, &ask, &answer) == 0 && !toolchain->is_clang) {
		const char *triplet = buffer_text(&answer);
		const char *machine = arena_strndup(arena, triplet, strcspn(triplet, "-\n"));
		const struct arch *arch = arch_find(machine);

		if (!arch || !text_equal(arch->kbuild_name, target->arch->kbuild_name)) {
			diag_error(diag, NULL, "%s compiles for %s, but the kernel is for %s",
				   compiler, machine, target->arch->name);
			diag_note(diag, NULL, "name the right toolchain, as in -B CROSS_COMPILE=%s",
				  target->arch->toolchain);
			return false;
		}
	}
	tool_failed(
		diag, target,
		arena_printf(arena, "the kernel tree %s cannot build modules", target->build_tree),
		log);
	if (strstr(log, "scripts/") &&
	    (strstr(log, "Exec format error") || strstr(log, "not found")))
		diag_note(
			diag, NULL,
			"if its helper programs are missing or are for another machine, run 'make modules_prepare' there");
	return false;
}

static bool write_text(struct diag *diag, const char *directory, const char *name, const char *text)
{
	return tool_write_input(diag, path_join(diag->arena, directory, name), text, strlen(text));
}

/* Each warning that the makefiles turn off is first tried, but GCC takes any such option. */
static void spare_trials(struct diag *diag, const struct target *target, struct subprocess *make)
{
	const char *compiler = path_base(kbuild_toolchain(diag, target)->compiler);

	if (strstr(compiler, "gcc"))
		subprocess_add(diag->arena, make, "cc-disable-warning=-Wno-$(strip $1)", NULL);
}

/* False if make ends first. */
static bool await_mark(const struct recorder *recorder, pid_t make)
{
	const char *mark = path_join(recorder->arena, recorder->directory, MARK);
	siginfo_t ended = { 0 };

	while (!file_exists(mark)) {
		if (waitid(P_PID, make, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid)
			return file_exists(mark);
		usleep(POLL_MICROSECONDS);
	}
	return true;
}

static bool run_make(struct diag *diag, const struct target *target,
		     const struct recorder *recorder, struct subprocess *make,
		     const struct head_start *head_start)
{
	struct arena *arena = diag->arena;
	const char *command = subprocess_describe(arena, make);

	diag_verbose(diag, 3, "running %s", command);
	make->output = make->errors = memfd_create("make-output", MFD_CLOEXEC);

	pid_t child = make->output < 0 ? -1 : subprocess_start(arena, make);

	if (child < 0) {
		diag_error(diag, NULL, "cannot run make: %s", strerror(errno));
		close(make->output);
		return false;
	}

	bool has_compiled = await_mark(recorder, child);

	if (has_compiled)
		read_compiling(recorder, target);
	if (has_compiled && head_start && !recorder->recipe->obstacle)
		head_start->compile(head_start->data, recorder->recipe);

	int status = subprocess_wait(child);

	lseek(make->output, 0, SEEK_SET);

	const char *output = file_read_descriptor(arena, make->output, NULL) ?: "";

	close(make->output);
	if (status)
		return explain_failure(diag, target,
				       arena_printf(arena, "$ %s\n%s", command, output));
	if (!has_compiled)
		read_compiling(recorder, target);
	return true;
}

bool recipe_record(struct diag *diag, const struct target *target, struct recipe *recipe,
		   const struct head_start *head_start)
{
	struct arena *arena = target->arena;
	struct recorder recorder = { arena, cache_scratch(diag, target->cache), recipe };
	string_vec objects = { 0 };
	struct subprocess make;

	diag_verbose(diag, 1, "learning how kernel %s builds modules", target->release);
	VEC_PUSH(arena, &objects, PART ".o");
	const char *kbuild = arena_printf(
		arena, "obj-m := %1$s.o\n%1$s-y := " PART ".o\n%2$s%3$s%4$s", RECIPE_MODULE_NAME,
		kbuild_options(target, &objects), objtool_rule, mark_rule);

	if (!recorder.directory || !write_text(diag, recorder.directory, "Kbuild", kbuild) ||
	    !write_text(diag, recorder.directory, PART ".c", part_source) ||
	    !kbuild_command(diag, target, recorder.directory, "modules", &make))
		return false;
	spare_trials(diag, target, &make);
	if (!run_make(diag, target, &recorder, &make, head_start))
		return false;
	read_linking(&recorder);
	return true;
}

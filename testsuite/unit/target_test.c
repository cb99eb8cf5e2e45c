// SPDX-License-Identifier: GPL-2.0-or-later
/* Finding trees, toolchains and a machine's files, on directories laid out as build systems do. */
#include "testsuite/unit/scratch.h"

#include <sys/stat.h>
#include <unistd.h>

#include "common/build_id.h"
#include "common/shell_words.h"
#include "common/text.h"
#include "kbuild/kbuild.h"
#include "target/sysroot.h"
#include "target/target.h"

#define RELEASE "6.1.7-board"

static const char *make_tree(struct scratch *s, const char *name, const char *config)
{
	struct arena *arena = s->arena;

	scratch_write(s, path_join(arena, name, ".config"),
		      arena_printf(arena, "CONFIG_MODULES=y\n%s\n", config));
	scratch_write(s, path_join(arena, name, "include/generated/utsrelease.h"),
		      "#define UTS_RELEASE \"" RELEASE "\"\n");
	scratch_write(
		s, path_join(arena, name, "Module.symvers"),
		"0x00000001\tkmalloc\tvmlinux\tEXPORT_SYMBOL\t\n0xfedcba98\tfat_scan\tfs/fat/fat\tEXPORT_SYMBOL_GPL\tFAT\n");
	return path_directory(arena, scratch_write(s, path_join(arena, name, "Makefile"), ""));
}

#define OPEN(s, ...) \
	target_open(&(s)->diag, NULL, (s)->cache, &(struct target_request){ __VA_ARGS__ })

static void architectures_have_many_names(UNUSED void **state)
{
	static const char *const names[][2] = { { "armv7l", "arm" },	  { "aarch64", "arm64" },
						{ "amd64", "x86_64" },	  { "i686", "i386" },
						{ "ppc64el", "ppc64le" }, { "s390", "s390x" },
						{ "riscv", "riscv64" },	  { "mips", "mipsel" } };

	for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
		const struct arch *arch = arch_find(names[i][0]);

		assert_string_equal(arch->name, names[i][1]);
		assert_ptr_equal(arch_for_elf(arch->elf_machine, arch->word_size), arch);
	}
	assert_null(arch_find("vax"));
}

static void a_tree_describes_its_kernel(void **state)
{
	struct scratch *s = *state;
	const char *tree =
		make_tree(s, "linux", "CONFIG_ARM=y\nCONFIG_NAME=\"a b\"\n# CONFIG_OFF is not set");
	const struct target *target = OPEN(s, .release_or_tree = tree);

	assert_string_equal(target->arch->name, "arm");
	assert_string_equal(target->release, RELEASE);
	assert_string_equal(target->version, "6.1.7");
	assert_string_equal(target_config(target, "CONFIG_MODULES"), "y");
	assert_string_equal(target_config(target, "CONFIG_NAME"), "a b");
	assert_null(target_config(target, "CONFIG_OFF"));
	assert_null(target_config(target, "CONFIG_MODULE"));
	assert_string_equal(target_exporter(target, "kmalloc"), "vmlinux");
	assert_string_equal(target_exporter(target, "fat_scan"), "fat");
	assert_null(target_exporter(target, "vmlinux"));
	assert_null(target_kernel_file(target, "/proc/kallsyms"));
	assert_null(target_build_id(target, NULL));

	make_tree(s, "linux", "CONFIG_ARM=y");
	assert_string_not_equal(OPEN(s, .release_or_tree = tree)->identity, target->identity);
	make_tree(s, "linux", "CONFIG_ARM=y\nCONFIG_CPU_BIG_ENDIAN=y");
	assert_null(OPEN(s, .release_or_tree = tree));
	scratch_expect_message(s, "is not supported");
}

static void links_stay_inside_a_sysroot(void **state)
{
	struct scratch *s = *state;
	const char *tree = make_tree(s, "root/opt/headers", "CONFIG_ARM64=y");
	const char *modules = path_directory(
		s->arena, scratch_write(s, "root/lib/modules/" RELEASE "/modules.dep", ""));

	assert_int_equal(symlink("/opt/headers", path_join(s->arena, modules, "build")), 0);
	assert_string_equal(OPEN(s, .release_or_tree = RELEASE,
				 .sysroot = path_join(s->arena, s->directory, "root"))
				    ->build_tree,
			    tree);
	assert_string_equal(OPEN(s, .release_or_tree = path_join(s->arena, modules, "build"),
				 .sysroot = path_join(s->arena, s->directory, "root"))
				    ->build_tree,
			    tree);
}

static void make_link(struct scratch *s, const char *name, const char *text)
{
	const char *path = path_join(s->arena, s->directory, name);

	assert_true(directory_create(s->arena, path_directory(s->arena, path)));
	assert_int_equal(symlink(text, path), 0);
}

static void no_link_leads_to_this_machines_files(void **state)
{
	struct scratch *s = *state;
	const char *root = path_join(s->arena, s->directory, "root");
	const char *shell = scratch_write(s, "root/usr/bin/sh", "");
	const char *ours = scratch_write(s, "ours", "");
	static const char *const names[] = { "/bin/sh", "/usr/bin/awk", "/usr/bin/up",
					     "/../bin/../bin/sh" };

	make_tree(s, "root/opt/modules/" RELEASE "/build", "CONFIG_ARM=y");
	make_link(s, "root/lib/modules", "/opt/modules");
	make_link(s, "root/bin", "/usr/bin");
	make_link(s, "root/usr/bin/awk", "/etc/alternatives/awk");
	make_link(s, "root/etc/alternatives/awk", "/bin/sh");
	make_link(s, "root/usr/bin/up", "../../../../../../../bin/sh");
	make_link(s, "root/usr/bin/env", ours);
	make_link(s, "root/usr/bin/loop", "/bin/loop");
	const struct target *target = OPEN(s, .sysroot = root);

	for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
		assert_string_equal(target_user_file(target, names[i]), shell);
		assert_string_equal(target_kernel_file(target, names[i]), shell);
	}
	assert_string_equal(target_confine(target, path_join(s->arena, root, "bin/awk")), shell);
	assert_null(target_user_file(target, "/usr/bin/env"));
	assert_null(target_user_file(target, "/usr/bin/loop"));
	string_vec found = sysroot_glob(s->arena, root, "/b*/[as]*");

	assert_string_equal(text_join(s->arena, &found, " "), "/bin/awk /bin/sh");
}

static void split_headers_lead_to_their_source(void **state)
{
	struct scratch *s = *state;
	const char *tree = make_tree(s, "root/usr/src/headers-board", "CONFIG_ARM=y");
	const char *common =
		path_directory(s->arena, scratch_write(s, "root/usr/src/common/Makefile", ""));
	const char *makefiles[] = {
		arena_printf(s->arena, "include %s/Makefile\n", common),
		"include /usr/src/common/Makefile\n",
		"include $(dir $(realpath $(lastword $(MAKEFILE_LIST))))../common/Makefile\n",
	};

	scratch_write(s, "root/usr/src/common/include/trace/events/sched.h", "");
	for (size_t i = 0; i < ARRAY_LENGTH(makefiles); i++) {
		scratch_write(s, "root/usr/src/headers-board/Makefile", makefiles[i]);
		assert_string_equal(path_resolve(s->arena, target_source_tree(OPEN(
								   s, .release_or_tree = tree))),
				    common);
	}
}

static void a_sysroot_with_one_kernel_needs_no_release(void **state)
{
	struct scratch *s = *state;
	const char *tree = make_tree(s, "lib/modules/" RELEASE "/build", "CONFIG_ARM=y");

	assert_string_equal(OPEN(s, .sysroot = s->directory)->build_tree, tree);
}

static void parsing_for_another_architecture_needs_no_tree(void **state)
{
	struct scratch *s = *state;

	assert_string_equal(OPEN(s, .arch = "s390", .tree_is_optional = true)->arch->name, "s390x");
}

static void expect_toolchain(struct scratch *s, const char *tree, const char *triplet,
			     const char *bin)
{
	const char *config = arena_printf(
		s->arena, "CONFIG_ARM=y\nCONFIG_CC_VERSION_TEXT=\"%s-gcc.real (X) 13\"", triplet);
	const char *compiler =
		scratch_write(s, arena_printf(s->arena, "%s/%s-gcc", bin, triplet), "");

	chmod(compiler, 0755);
	assert_string_equal(
		kbuild_toolchain(&s->diag, OPEN(s, .release_or_tree = make_tree(s, tree, config)))
			->compiler,
		compiler);
}

static void build_systems_bring_their_toolchains(void **state)
{
	expect_toolchain(*state, "output/build/linux-6.1.7", "arm-buildroot-linux-gnueabihf",
			 "output/host/bin");
	expect_toolchain(*state, "linux-yocto/linux-standard-build", "arm-poky-linux-gnueabi",
			 "linux-yocto/recipe-sysroot-native/usr/bin/arm-poky-linux-gnueabi");
}

struct board {
	struct machine machine;
	unsigned fetches;
};

static bool fetch(struct machine *machine, const char *path, const char *destination)
{
	((struct board *)machine)->fetches++;
	return !text_equal(path, "/absent") &&
	       file_write(destination, machine->build_id, strlen(machine->build_id));
}

static void a_board_is_remembered_by_its_build_id(void **state)
{
	struct scratch *s = *state;
	struct board board = {
		{ .name = "board", .build_id = "aaaa", .release = RELEASE, .fetch = fetch }, 0
	};
	const char *tree = make_tree(s, "linux", "CONFIG_ARM=y");
	string_vec variables = text_split(s->arena, "CROSS_COMPILE=mine-", " ");

	assert_null(OPEN(s, .machine = &board.machine));
	scratch_expect_message(s, "-r DIRECTORY");
	assert_non_null(OPEN(s, .machine = &board.machine, .release_or_tree = tree,
			     .make_variables = variables));
	const struct target *target = OPEN(s, .machine = &board.machine);

	assert_string_equal(target->build_tree, tree);
	assert_string_equal(target->make_variables.items[0], "CROSS_COMPILE=mine-");

	const char *copy = target_kernel_file(target, "/proc/kallsyms");

	assert_string_equal(target_kernel_file(target, "/proc/kallsyms"), copy);
	assert_int_equal(board.fetches, 1);
	assert_int_equal(truncate(copy, 1), 0);
	assert_string_equal(file_read(s->arena, target_kernel_file(target, "/proc/kallsyms"), NULL),
			    "aaaa");
	assert_null(target_kernel_file(target, "/absent"));

	board.machine.build_id = "bbbb";
	assert_null(OPEN(s, .machine = &board.machine));
	target = OPEN(s, .machine = &board.machine, .release_or_tree = tree);
	assert_string_equal(file_read(s->arena, target_kernel_file(target, "/proc/kallsyms"), NULL),
			    "bbbb");

	board.machine.release = "6.1.8-board";
	assert_null(OPEN(s, .machine = &board.machine, .release_or_tree = tree));
	scratch_expect_message(s, "board runs kernel 6.1.8-board");
}

static bool has_root(struct scratch *s, const struct target *target, const char *name)
{
	return string_vec_contains(&target->kernel_roots, path_join(s->arena, s->directory, name));
}

static const char *make_build(struct scratch *s, const char *root, const char *date)
{
	const char *name = path_join(s->arena, root, "usr/src/linux-headers-" RELEASE);

	scratch_write(s, path_join(s->arena, name, "include/generated/utsversion.h"), date);
	return make_tree(s, name, "CONFIG_ARM=y");
}

static void a_sysroot_hides_nothing_of_a_boards_kernel(void **state)
{
	struct scratch *s = *state;
	struct machine board = { .name = "board", .build_id = "aaaa", .release = RELEASE };
	const char *programs = path_directory(s->arena, scratch_write(s, "programs/file", ""));
	const char *whole = path_join(s->arena, s->directory, "whole");

	make_build(s, "cache/kernels/arm", "Monday");
	make_build(s, "cache/kernels/other", "Tuesday");
	assert_true(
		has_root(s, OPEN(s, .machine = &board, .sysroot = programs), "cache/kernels/arm"));
	assert_true(has_root(s, OPEN(s, .machine = &board), "cache/kernels/arm"));

	make_build(s, "whole", "Monday");
	const struct target *target = OPEN(s, .machine = &board, .sysroot = whole);

	assert_true(has_root(s, target, "cache/kernels/arm"));
	assert_false(has_root(s, target, "cache/kernels/other"));
	assert_true(has_root(s, OPEN(s, .machine = &board), "programs"));

	const char *built = make_tree(s, "linux", "CONFIG_ARM=y");

	scratch_write(s, "linux/vmlinux", "");
	assert_non_null(OPEN(s, .machine = &board, .release_or_tree = built));
	assert_string_equal(OPEN(s, .machine = &board, .sysroot = whole)->build_tree, built);
}

static void notes_are_read_in_the_targets_byte_order(void **state)
{
	static const char notes[] = "\0\0\0\4\0\0\0\1\0\0\0\3Xen\0x\0\0\0"
				    "\0\0\0\4\0\0\0\2\0\0\0\3GNU\0\x12\xab";
	struct scratch *s = *state;

	assert_string_equal(build_id_in_notes(s->arena, true, notes, sizeof(notes) - 1), "12ab");
	assert_null(build_id_in_notes(s->arena, true, notes, sizeof(notes) - 2));
	assert_null(build_id_in_notes(s->arena, false, notes, sizeof(notes) - 1));
}

static void recorded_commands_are_split_or_refused(void **state)
{
	static const char *const refused[] = { "a | b", "a $(b)", "a \"$b\"", "a > b",
					       "a 'b",	"a && b", "a *.o",    "a \\" };
	struct scratch *s = *state;
	command_vec commands = { 0 };

	assert_true(shell_words_split(s->arena, " cc -DA='\"a b\"' \"c\\\"d\" e\\ f '' ;; true", "",
				      &commands));
	assert_int_equal(commands.count, 2);
	assert_string_equal(text_join(s->arena, &commands.items[0], "|"),
			    "cc|-DA=\"a b\"|c\"d|e f|");
	for (size_t i = 0; i < ARRAY_LENGTH(refused); i++)
		assert_false(shell_words_split(s->arena, refused[i], "", &commands));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(architectures_have_many_names),
		SCRATCH_TEST(a_tree_describes_its_kernel),
		SCRATCH_TEST(links_stay_inside_a_sysroot),
		SCRATCH_TEST(no_link_leads_to_this_machines_files),
		SCRATCH_TEST(split_headers_lead_to_their_source),
		SCRATCH_TEST(a_sysroot_hides_nothing_of_a_boards_kernel),
		SCRATCH_TEST(a_sysroot_with_one_kernel_needs_no_release),
		SCRATCH_TEST(parsing_for_another_architecture_needs_no_tree),
		SCRATCH_TEST(build_systems_bring_their_toolchains),
		SCRATCH_TEST(a_board_is_remembered_by_its_build_id),
		SCRATCH_TEST(notes_are_read_in_the_targets_byte_order),
		SCRATCH_TEST(recorded_commands_are_split_or_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

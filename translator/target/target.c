// SPDX-License-Identifier: GPL-2.0-or-later
/* Turns the user's options and the launcher's machine into one checked description of a kernel. */
#include "target/state.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "common/file.h"
#include "common/text.h"
#include "target/sysroot.h"

/* Any rebuild or change of configuration rewrites at least one of these files. */
static const char *tree_identity(const struct target *target)
{
	static const char *const files[] = {
		".config",
		"Module.symvers",
		"vmlinux",
		"include/generated/autoconf.h",
		"include/generated/compile.h",
		"include/generated/utsversion.h",
	};
	struct digest digest;

	digest_start(&digest);
	digest_add_text(&digest, target->arch->name);
	digest_add_text(&digest, target->release);
	digest_add_text(&digest, target->build_tree);
	for (size_t i = 0; target->build_tree && i < ARRAY_LENGTH(files); i++)
		digest_add_stamp(&digest, path_join(target->arena, target->build_tree, files[i]));
	return digest_finish(&digest, target->arena);
}

static const char *digest_of_pair(struct arena *arena, const char *first, const char *second)
{
	struct digest digest;

	digest_start(&digest);
	digest_add_text(&digest, first);
	digest_add_text(&digest, second);
	return digest_finish(&digest, arena);
}

static const struct arch *configured_arch(const struct target *target)
{
	bool is_big_endian = target_config(target, "CONFIG_CPU_BIG_ENDIAN");

	for (const struct arch *const *arch = all_arches; *arch; arch++) {
		if (target_config(target, (*arch)->config_symbol) &&
		    (*arch)->is_big_endian == is_big_endian)
			return *arch;
	}
	return NULL;
}

const struct older_processor *target_older_processor(const struct target *target)
{
	const struct arch *arch = target->arch;

	for (unsigned i = 0; i < arch->older_processor_count; i++) {
		if (target_config(target, arch->older_processors[i].config_symbol))
			return &arch->older_processors[i];
	}
	return NULL;
}

static bool choose_arch(struct diag *diag, struct target *target, const char *name)
{
	const struct arch *wanted = name ? arch_find(name) : NULL;
	const struct arch *configured = target->build_tree ? configured_arch(target) : NULL;

	target->arch = target->build_tree ? configured : wanted ?: arch_of_host();
	if (name && !wanted)
		diag_error(diag, NULL, "unknown architecture '%s'", name);
	else if (!target->arch)
		diag_error(diag, NULL, "the architecture of kernel %s is not supported",
			   target->build_tree ?: target->release);
	if ((name && !wanted) || !target->arch) {
		diag_note(diag, NULL, "the architectures are %s", arch_names(diag->arena));
		return false;
	}
	/* kbuild has one name for both widths of x86. */
	if (!wanted || wanted == target->arch || text_equal(name, target->arch->kbuild_name))
		return true;
	diag_error(diag, NULL, "the kernel tree %s is for %s, not %s", target->build_tree,
		   target->arch->name, wanted->name);
	diag_note(diag, NULL, "name a tree built for %s with -r DIRECTORY", wanted->name);
	return false;
}

static bool check_variables(struct diag *diag, const string_vec *variables)
{
	VEC_EACH(variable, variables) {
		size_t length =
			strspn(*variable,
			       "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");

		if (!length || (*variable)[length] != '=')
			return diag_error(diag, NULL, "-B takes NAME=VALUE, not '%s'", *variable);
	}
	return true;
}

static bool set_sysroot(struct diag *diag, struct target *target, const char *given)
{
	const char *root = given && *given ? path_resolve(target->arena, given) : "/";

	if (!root || !file_is_directory(root))
		return diag_error(diag, NULL, "cannot use the sysroot %s: %s", given,
				  strerror(root ? ENOTDIR : errno));
	target->sysroot = text_equal(root, "/") ? "" : root;
	return true;
}

static bool check_release(struct diag *diag, const struct target *target)
{
	const struct machine *machine = target->machine;

	if (!machine || machine->is_local || !machine->release ||
	    text_equal(machine->release, target->release))
		return true;
	diag_error(diag, NULL, "%s runs kernel %s, but %s is the tree of %s", machine->name,
		   machine->release, target->build_tree, target->release);
	diag_note(diag, NULL, "name the tree in which its kernel was built with -r DIRECTORY");
	return false;
}

/* A root file system that holds one kernel needs no -r. */
static const char *default_release(const struct target *target, const char *host_release)
{
	string_vec releases = { 0 };

	if (target->machine && !target->machine->is_local && target->machine->release)
		return target->machine->release;
	if (*target->sysroot)
		releases = directory_list(
			target->arena,
			sysroot_resolve(target->arena, target->sysroot, "/lib/modules"));
	return releases.count == 1 ? releases.items[0] : host_release;
}

static bool find_tree(struct diag *diag, struct target *target,
		      const struct target_request *request, const char *host_release)
{
	const char *wanted = request->release_or_tree ?: default_release(target, host_release);
	const struct arch *arch = request->arch ? arch_find(request->arch) : NULL;
	struct diag held = { .arena = target->arena };

	/* This machine's tree says nothing about another architecture. */
	if (request->tree_is_optional && wanted == host_release && arch && arch != arch_of_host()) {
		target->release = host_release;
		return true;
	}
	if (tree_locate(&held, target, wanted))
		return check_release(diag, target);
	if (!request->tree_is_optional || !target->release) {
		diag_replay(diag, &held, NULL);
		return false;
	}
	config_read(target, sysroot_resolve(target->arena, target->sysroot,
					    arena_printf(target->arena, "/boot/config-%s",
							 target->release)));
	return true;
}

struct target *target_open(struct diag *diag, const struct installation *installation,
			   const struct cache *cache, const struct target_request *request)
{
	struct arena *arena = diag->arena;
	struct target *target = ARENA_NEW(arena, struct target);
	struct target_state *state = ARENA_NEW(arena, struct target_state);
	const struct machine *machine = request->machine;
	const char *build_id = machine ? machine->build_id : NULL;
	struct utsname host = { 0 };

	*target = (struct target){
		.arena = arena,
		.installation = installation,
		.cache = cache,
		.make_variables = request->make_variables,
		.machine = request->machine,
		.state = state,
	};
	uname(&host);
	if (build_id)
		state->files_key = digest_of_pair(arena, "build-id", build_id);
	if (!check_variables(diag, &request->make_variables) ||
	    !set_sysroot(diag, target, request->sysroot) ||
	    !find_tree(diag, target, request, arena_strdup(arena, host.release)) ||
	    !choose_arch(diag, target, request->arch))
		return NULL;
	kernel_roots_find(diag, target);
	target->version =
		arena_strndup(arena, target->release, strspn(target->release, "0123456789."));
	state->machine_runs_it =
		(machine && !machine->is_local) ||
		(text_equal(target->release, host.release) && target->arch == arch_of_host());
	state->tree_identity = tree_identity(target);
	state->files_key = state->files_key ?: state->tree_identity;
	target->identity = digest_of_pair(arena, state->tree_identity,
					  state->machine_runs_it ? build_id : NULL);
	if (!state->config && target_is_board(target))
		config_read(target,
			    target_kernel_file(
				    target, arena_printf(arena, "/boot/config-%s", target->release))
				    ?: "");
	if (request->sysroot ||
	    (request->release_or_tree && !text_equal(request->release_or_tree, target->release)))
		tree_remember(diag, target);
	return target;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Resolves the NAME of syscall.NAME. A call answers to its ordinary name in all its forms; the
 * kernel's other names, and those that older scripts use, are synonyms.
 */
#include "provider/syscall/names.h"

#include "common/text.h"
#include "tap/syscall/abis.h"

/* Names that mean a whole call, because ABIs disagree on which of its forms they have. */
static const struct {
	const char *name;
	unsigned call;
} whole_call_names[] = {
	{ "_newselect", TAP_SYS_select },    { "fadvise64_64", TAP_SYS_fadvise64 },
	{ "fstatat64", TAP_SYS_fstatat },    { "mmap2", TAP_SYS_mmap },
	{ "newfstatat", TAP_SYS_fstatat },   { "sync_file_range2", TAP_SYS_sync_file_range },
	{ "ugetrlimit", TAP_SYS_getrlimit }, { "umount2", TAP_SYS_umount },
};

static const uint16_t successors[TAP_CALL_COUNT] = {
	[TAP_SYS_access] = TAP_SYS_faccessat,
	[TAP_SYS_chmod] = TAP_SYS_fchmodat,
	[TAP_SYS_chown] = TAP_SYS_fchownat,
	[TAP_SYS_creat] = TAP_SYS_openat,
	[TAP_SYS_dup2] = TAP_SYS_dup3,
	[TAP_SYS_epoll_wait] = TAP_SYS_epoll_pwait,
	[TAP_SYS_fork] = TAP_SYS_clone,
	[TAP_SYS_futimesat] = TAP_SYS_utimensat,
	[TAP_SYS_lchown] = TAP_SYS_fchownat,
	[TAP_SYS_link] = TAP_SYS_linkat,
	[TAP_SYS_llseek] = TAP_SYS_lseek,
	[TAP_SYS_lstat] = TAP_SYS_fstatat,
	[TAP_SYS_mkdir] = TAP_SYS_mkdirat,
	[TAP_SYS_mknod] = TAP_SYS_mknodat,
	[TAP_SYS_open] = TAP_SYS_openat,
	[TAP_SYS_poll] = TAP_SYS_ppoll,
	[TAP_SYS_readlink] = TAP_SYS_readlinkat,
	[TAP_SYS_recv] = TAP_SYS_recvfrom,
	[TAP_SYS_rename] = TAP_SYS_renameat,
	[TAP_SYS_rmdir] = TAP_SYS_unlinkat,
	[TAP_SYS_select] = TAP_SYS_pselect6,
	[TAP_SYS_send] = TAP_SYS_sendto,
	[TAP_SYS_sigaction] = TAP_SYS_rt_sigaction,
	[TAP_SYS_sigprocmask] = TAP_SYS_rt_sigprocmask,
	[TAP_SYS_sigsuspend] = TAP_SYS_rt_sigsuspend,
	[TAP_SYS_stat] = TAP_SYS_fstatat,
	[TAP_SYS_symlink] = TAP_SYS_symlinkat,
	[TAP_SYS_unlink] = TAP_SYS_unlinkat,
	[TAP_SYS_utime] = TAP_SYS_utimensat,
	[TAP_SYS_utimes] = TAP_SYS_utimensat,
	[TAP_SYS_vfork] = TAP_SYS_clone,
	[TAP_SYS_waitpid] = TAP_SYS_wait4,
};

struct target_calls {
	bool is_known;
	enum syscall_presence calls[TAP_CALL_COUNT];
	bool forms[TAP_FORM_COUNT];
};

static void note_abi(struct target_calls *known, const struct tap_abi *abi,
		     enum syscall_presence presence)
{
	for (unsigned slot = 0; slot < TAP_SYSCALL_SLOTS; slot++) {
		unsigned form = abi->forms[slot], call = tap_forms[form].call;
		const struct tap_subcall *subcalls = tap_subcalls(call);

		known->forms[form] = true;
		known->calls[call] = known->calls[call] ?: presence;
		for (unsigned i = 0; subcalls && i < TAP_SUBCALLS; i++)
			known->calls[subcalls[i].call] = known->calls[subcalls[i].call] ?: presence;
	}
}

static const struct target_calls *target_calls(struct probe_environment *environment)
{
	struct target_calls *known = provider_state(environment, "syscall calls", sizeof(*known));
	const char *const *names = environment->target->arch->syscall_abis;

	if (known->is_known)
		return known;
	known->is_known = true;
	bool has_compat = target_config(environment->target, "CONFIG_COMPAT");

	for (unsigned n = 0; names[n] && (n == 0 || has_compat); n++)
		note_abi(known, tap_abi_named(names[n]), n ? SYSCALL_COMPAT_ONLY : SYSCALL_NATIVE);
	return known;
}

enum syscall_presence syscall_presence(struct probe_environment *environment, unsigned call)
{
	return target_calls(environment)->calls[call];
}

unsigned syscall_successor(unsigned call)
{
	return successors[call];
}

string_vec syscall_ordinary_names(struct arena *arena)
{
	string_vec names = { 0 };

	for (unsigned call = 0; call < TAP_CALL_COUNT; call++)
		VEC_PUSH(arena, &names, tap_forms[call].name);
	return names;
}

static struct syscall_choice choose_form(struct arena *arena, unsigned form)
{
	struct syscall_choice choice = {
		tap_forms[form].name, TAP_SELECT_FORM, form, true, false, false
	};

	if (tap_forms[form].flags & TAP_FORM_ID16)
		choice.name = arena_printf(arena, "%s16", choice.name);
	for (size_t i = 0; i < ARRAY_LENGTH(whole_call_names); i++) {
		if (text_equal(choice.name, whole_call_names[i].name)) {
			choice.selection = TAP_SELECT_CALL;
			choice.index = whole_call_names[i].call;
		}
	}

	/* Scripts that probe mmap2 have always seen that name, on 64-bit machines too. */
	choice.shows_own_name = text_equal(choice.name, "mmap2");
	return choice;
}

static struct syscall_choice choose_call(unsigned call)
{
	return (struct syscall_choice){ .name = tap_forms[call].name,
					.selection = TAP_SELECT_CALL,
					.index = call };
}

static bool choose_exactly(struct arena *arena, const char *name, struct syscall_choice *choice)
{
	for (unsigned form = 0; form < TAP_FORM_COUNT; form++) {
		*choice = form < TAP_CALL_COUNT ? choose_call(form) : choose_form(arena, form);
		if (!text_equal(choice->name, name))
			continue;
		if (form < TAP_CALL_COUNT && tap_subcalls(form))
			choice->selection = TAP_SELECT_MULTIPLEXER;
		return true;
	}
	return false;
}

/*
 * compat_NAME, compat_sys_NAME and NAME32 are NAME as 32-bit programs call it on a 64-bit kernel.
 */
static bool choose_compat(struct arena *arena, const char *name, struct syscall_choice *choice)
{
	const char *plain;

	if (text_starts_with(name, "compat_sys_"))
		plain = name + strlen("compat_sys_");
	else if (text_starts_with(name, "compat_"))
		plain = name + strlen("compat_");
	else if (text_ends_with(name, "32"))
		plain = arena_strndup(arena, name, strlen(name) - strlen("32"));
	else
		return false;
	if (!choose_exactly(arena, plain, choice))
		return false;
	choice->name = name;
	choice->is_synonym = choice->compat_only = true;
	return true;
}

static syscall_choice_vec choose_matching(struct probe_environment *environment,
					  const char *pattern)
{
	const struct target_calls *known = target_calls(environment);
	struct arena *arena = environment->arena;
	syscall_choice_vec choices = { 0 };
	bool is_chosen[TAP_CALL_COUNT] = { false };

	for (unsigned form = 0; form < TAP_FORM_COUNT; form++) {
		bool is_call = form < TAP_CALL_COUNT;
		unsigned call = tap_forms[form].call;

		if (is_chosen[call] || !(is_call ? known->calls[call] : known->forms[form]))
			continue;
		struct syscall_choice choice =
			is_call ? choose_call(form) : choose_form(arena, form);

		if (text_matches(pattern, choice.name)) {
			VEC_PUSH(arena, &choices, choice);
			is_chosen[call] = choice.selection == TAP_SELECT_CALL;
		}
	}
	return choices;
}

syscall_choice_vec syscall_choices(struct probe_environment *environment, const char *pattern)
{
	struct arena *arena = environment->arena;
	struct syscall_choice *choice = ARENA_NEW(arena, struct syscall_choice);

	if (text_is_glob(pattern))
		return choose_matching(environment, pattern);
	bool is_known =
		choose_exactly(arena, pattern, choice) || choose_compat(arena, pattern, choice);

	return (syscall_choice_vec){ choice, is_known, 1 };
}

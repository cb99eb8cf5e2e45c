// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each check asks the same code that a real run would, and turns the messages that it holds back
 * into a finding. No check stops the others, so one run shows everything that needs doing.
 */
#include "driver/doctor.h"

#include <unistd.h>

#include "backend/backend.h"
#include "common/file.h"
#include "common/text.h"
#include "debuginfo/image.h"
#include "kbuild/recipe.h"
#include "run/loader.h"
#include "target/policy.h"

enum verdict {
	WORKS,
	LIMITS, /* some scripts cannot work */
	BLOCKS, /* none can */
	UNKNOWN
};

struct doctor {
	struct arena *arena;
	const struct target *target;
	FILE *out;
	bool is_verbose;
	bool is_blocked;
};

static const struct feature {
	const char *subject;
	const char *options; /* all are needed */
	const char *use;
	enum verdict without;
} features[] = {
	{ "modules", "MODULES MODULE_UNLOAD PROC_FS", "loading a script and removing it again",
	  BLOCKS },
	{ "staprun", "FUTEX", "the loader, which uses threads", BLOCKS },
	{ "kprobes", "KPROBES", "kernel.function, module().function, kprobe.*", LIMITS },
	{ "kretprobes", "KRETPROBES", ".return on kernel functions", LIMITS },
	{ "tracepoints", "TRACEPOINTS", "kernel.trace, and the tapsets built on it", LIMITS },
	{ "syscalls", "TRACEPOINTS HAVE_SYSCALL_TRACEPOINTS", "syscall.*, process.syscall",
	  LIMITS },
	{ "uprobes", "UPROBES", "process().function, .statement and .mark", LIMITS },
	{ "perf", "PERF_EVENTS", "perf.*", LIMITS },
	{ "kallsyms", "KALLSYMS", "symbol names, and probes in modules", LIMITS },
	{ "stacks", "STACKTRACE", "kernel backtraces", LIMITS },
};

PRINTF_LIKE(4)
static void find(struct doctor *doctor, enum verdict verdict, const char *subject,
		 const char *format, ...)
{
	static const char *const words[] = {
		[WORKS] = "ok", [LIMITS] = "limited", [BLOCKS] = "BLOCKED", [UNKNOWN] = "unknown"
	};
	va_list arguments;

	va_start(arguments, format);
	fprintf(doctor->out, "%-8s %-12s %s\n", words[verdict], subject,
		arena_vprintf(doctor->arena, format, arguments));
	va_end(arguments);
	doctor->is_blocked |= verdict == BLOCKS;
}

static void advise(struct doctor *doctor, const char *remedy)
{
	fprintf(doctor->out, "%-21s -> %s\n", "", remedy);
}

/* A list of the places searched may follow a remedy; it is for -v. */
static void advise_briefly(struct doctor *doctor, const char *advice)
{
	const char *places = doctor->is_verbose ? NULL : strstr(advice, "; looked for");

	advise(doctor, places ? arena_strndup(doctor->arena, advice, places - advice) : advice);
}

static void find_held(struct doctor *doctor, enum verdict verdict, const char *subject,
		      const struct diag *held)
{
	VEC_EACH(message, &held->messages) {
		if (message->severity == SEVERITY_NOTE)
			advise(doctor, message->message);
		else
			find(doctor, verdict, subject, "%s", message->message);
	}
}

/* A remembered build says nothing of a compiler that has broken since. */
static bool check_compiler_runs(struct doctor *doctor, const char *compiler)
{
	struct arena *arena = doctor->arena;
	struct subprocess compile = { .input = SUBPROCESS_NULL };
	struct buffer messages = { .arena = arena };

	subprocess_add(arena, &compile, compiler, "-xc", "-c", "/dev/null", "-o", "/dev/null",
		       NULL);
	if (subprocess_capture(arena, &compile, &messages) == 0) {
		find(doctor, WORKS, "compiler", "%s", compiler);
		return true;
	}
	find(doctor, BLOCKS, "compiler", "%s does not work: %s", compiler,
	     tool_complaints(arena, buffer_text(&messages)).items[0]);
	advise(doctor, "install it again, or name another with -B CC=PROGRAM");
	return false;
}

static void check_toolchain(struct doctor *doctor)
{
	struct diag held = { .arena = doctor->arena };
	const struct toolchain *toolchain = kbuild_toolchain(&held, doctor->target);

	if (!toolchain) {
		find_held(doctor, BLOCKS, "compiler", &held);
		return;
	}
	if (!check_compiler_runs(doctor, toolchain->compiler))
		return;
	const struct recipe *recipe = recipe_get(&held, doctor->target, NULL);

	if (!recipe)
		find_held(doctor, BLOCKS, "build", &held);
	else if (recipe->obstacle)
		find(doctor, WORKS, "build", "through kbuild, which takes seconds, because %s",
		     recipe->obstacle);
	else
		find(doctor, WORKS, "build",
		     "a test module builds, and scripts take the fast path");
}

static bool has_option(const struct doctor *doctor, const char *name)
{
	return target_config(doctor->target, arena_printf(doctor->arena, "CONFIG_%s", name));
}

/* These options have no prompt: another one must select them. */
static const char *option_to_set(const char *name)
{
	if (text_equal(name, "KRETPROBES"))
		return "KPROBES";
	if (text_equal(name, "UPROBES"))
		return "UPROBE_EVENTS";
	return text_equal(name, "TRACEPOINTS") ? "ENABLE_DEFAULT_TRACERS" : name;
}

static void check_feature(struct doctor *doctor, const struct feature *feature)
{
	struct arena *arena = doctor->arena;
	string_vec options = text_split(arena, feature->options, " ");
	string_vec settings = { 0 };

	VEC_EACH(option, &options) {
		if (!has_option(doctor, *option))
			VEC_PUSH(arena, &settings,
				 arena_printf(arena, "CONFIG_%s=y", option_to_set(*option)));
	}
	if (!settings.count) {
		find(doctor, WORKS, feature->subject, "%s", feature->use);
		return;
	}
	find(doctor, feature->without, feature->subject, "unavailable: %s", feature->use);
	advise(doctor,
	       arena_printf(arena, "rebuild the kernel with %s", text_join(arena, &settings, " ")));
}

static void check_types(struct doctor *doctor)
{
	const struct target *target = doctor->target;
	struct diag held = { .arena = doctor->arena };
	struct image *kernel = debuginfo_kernel(debuginfo_new(&held, target, false), &held);
	bool has_dwarf = kernel && image_has_dwarf(kernel);

	if (kernel && image_symbols(kernel, "schedule").count) {
		find(doctor, WORKS, "symbols", "kernel functions are found by name");
	} else {
		find(doctor, LIMITS, "symbols",
		     "no kernel symbols: only kprobe.function can name a kernel function");
		advise(doctor,
		       "supply vmlinux or System.map, or run as root so that /proc/kallsyms can be read");
	}
	if (has_option(doctor, "DEBUG_INFO_BTF")) {
		find(doctor, WORKS, "BTF", "$parameters and $return need no DWARF");
	} else {
		find(doctor, has_dwarf ? WORKS : LIMITS, "BTF", "not in this kernel; %s",
		     has_dwarf ? "DWARF serves instead" : "types come from its headers");
		if (!has_dwarf)
			advise(doctor,
			       "for any function's $parameters, rebuild the kernel with CONFIG_DEBUG_INFO_BTF=y");
	}
	if (has_dwarf) {
		find(doctor, WORKS, "DWARF", "local variables, statements and inlined functions");
		return;
	}
	find(doctor, LIMITS, "DWARF", "none: no local variables, statements or inlined functions");
	if (kernel)
		advise_briefly(doctor, image_dwarf_advice(kernel));
	else
		find_held(doctor, LIMITS, "kernel", &held);
}

static void check_signatures(struct doctor *doctor)
{
	const char *lockdown = target_lockdown(doctor->target);
	bool is_locked = lockdown && !text_equal(lockdown, "none");

	if (is_locked)
		find(doctor, LIMITS, "lockdown", "%s: only signed modules load", lockdown);
	else if (lockdown)
		find(doctor, WORKS, "lockdown", "off");
	else
		find(doctor, UNKNOWN, "lockdown",
		     "mount securityfs on /sys/kernel/security of the running kernel to find out");
	if (target_signature_rule(doctor->target)) {
		find(doctor, LIMITS, "signatures", "enforced: an unsigned module is refused");
		advise(doctor,
		       "add --sign-key=KEY --sign-cert=CERTIFICATE, with a key that the kernel trusts (see mokutil --import)");
	} else if (target_is_running(doctor->target) ||
		   (target_has_config(doctor->target) && !has_option(doctor, "MODULE_SIG"))) {
		find(doctor, WORKS, "signatures", "not required");
	} else {
		find(doctor, UNKNOWN, "signatures",
		     "required only under module.sig_enforce=1 or Secure Boot");
	}
}

static void check_loading(struct doctor *doctor)
{
	const struct machine *machine = doctor->target->machine;

	if (!target_is_running(doctor->target)) {
		find(doctor, UNKNOWN, "loading", "this machine runs another kernel");
		advise(doctor, "to examine the machine that runs it, add --remote or --vm");
	} else if (!*target_live_setting(doctor->target, "/proc/version")) {
		find(doctor, BLOCKS, "loading", "the machine does not answer, or has no /proc");
	} else if (target_has_disabled_modules(doctor->target)) {
		find(doctor, BLOCKS, "loading", "kernel.modules_disabled is set");
		advise(doctor, "remove that setting from the sysctl configuration, and reboot");
	} else if ((!machine || machine->is_local) && geteuid() != 0) {
		find(doctor, LIMITS, "loading", "only root can load a module");
		advise(doctor, "run tap with sudo, or try scripts in a guest with --vm");
	} else {
		find(doctor, WORKS, "loading", "modules may be loaded");
	}
}

/* Boards and guests are sent a static staprun, which takes a C library for their architecture. */
static void check_loader(struct doctor *doctor)
{
	const struct target *target = doctor->target;
	struct diag held = { .arena = doctor->arena };

	if (!target->machine || target->machine->is_local)
		return;
	if (loader_build(&held, target->installation, target->cache, target->arch,
			 target_older_processor(target), &target->make_variables))
		find(doctor, WORKS, "loader", "a static staprun builds");
	else
		find_held(doctor, BLOCKS, "loader", &held);
}

static void check_back_ends(struct doctor *doctor)
{
	const struct target *target = doctor->target;
	const char *no_module = module_backend.obstacle(target),
		   *no_bpf = bpf_backend.obstacle(target);
	const char *signatures = target_signature_rule(target);

	if (!no_module && target_has_disabled_modules(target))
		no_module = "kernel.modules_disabled is set";
	if (!no_bpf && text_equal(target_lockdown(target) ?: "", "confidentiality"))
		no_bpf = "lockdown=confidentiality forbids tracing";
	if (no_module || signatures)
		find(doctor, LIMITS, "as a module", "%s: %s",
		     no_module ? "unavailable" : "only with a key", no_module ?: signatures);
	else if (doctor->is_blocked)
		find(doctor, LIMITS, "as a module", "unavailable, for the reasons above");
	else
		find(doctor, WORKS, "as a module",
		     "--runtime=kernel, the default, runs every script");
	if (no_bpf)
		find(doctor, no_module || signatures ? LIMITS : WORKS, "as BPF", "%s: %s",
		     no_module || signatures ? "unavailable" : "not needed, and unavailable",
		     no_bpf);
	else
		find(doctor, WORKS, "as BPF", "--runtime=bpf needs no compiler, headers or key%s",
		     no_module || signatures ? ", and tap chooses it by itself" : "");
	/* What stands in a module's way is no obstacle to a script that can do without one. */
	doctor->is_blocked &= no_bpf || !no_module || !target_is_running(target);
}

static void describe_target(const struct doctor *doctor)
{
	const struct target *target = doctor->target;
	const char *build_id = target_build_id(target, NULL);

	fprintf(doctor->out, "Linux %s for %s", target->release, target->arch->name);
	if (target_is_running(target))
		fprintf(doctor->out, " on %s",
			target->machine ? target->machine->name : "this machine");
	if (build_id)
		fprintf(doctor->out, ", build-id %s", build_id);
	fputs("\n\n", doctor->out);
}

bool doctor_examine(struct diag *diag, const struct installation *installation,
		    const struct cache *cache, const struct target_request *request, FILE *out)
{
	struct doctor doctor = { .arena = diag->arena,
				 .out = out,
				 .is_verbose = diag->verbosity > 0 };
	struct diag held = { .arena = diag->arena }, quiet = held;
	struct target_request lenient = *request;

	lenient.tree_is_optional = false;
	doctor.target = target_open(&held, installation, cache, &lenient);
	lenient.tree_is_optional = true;
	doctor.target = doctor.target ?: target_open(&quiet, installation, cache, &lenient);
	if (doctor.target)
		describe_target(&doctor);
	if (doctor.target && doctor.target->build_tree) {
		find(&doctor, WORKS, "headers", "%s", doctor.target->build_tree);
		check_toolchain(&doctor);
	} else {
		find_held(&doctor, BLOCKS, "headers", &held);
	}
	if (!doctor.target)
		return false;
	if (target_has_config(doctor.target)) {
		for (size_t i = 0; i < ARRAY_LENGTH(features); i++)
			check_feature(&doctor, &features[i]);
		check_types(&doctor);
	} else {
		find(&doctor, UNKNOWN, "options",
		     "the kernel's configuration comes with its headers");
	}
	check_signatures(&doctor);
	check_loader(&doctor);
	check_loading(&doctor);
	check_back_ends(&doctor);
	return !doctor.is_blocked;
}

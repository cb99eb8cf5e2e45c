// SPDX-License-Identifier: GPL-2.0-or-later
/* Every option of tap, and those of SystemTap that it declines. */
#include "driver/option_table.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "common/text.h"

static bool raise_verbosity(UNUSED struct diag *diag, struct options *options,
			    UNUSED const char *value)
{
	for (unsigned pass = PASS_PARSE; pass <= PASS_RUN; pass++)
		options->verbosity[pass]++;
	return true;
}

static bool raise_pass_verbosity(struct diag *diag, struct options *options, const char *digits)
{
	if (!*digits || strlen(digits) > PASS_RUN || digits[strspn(digits, "0123456789")])
		return diag_error(
			diag, NULL,
			"--vp takes up to five digits, one for each pass, as in --vp 01; not '%s'",
			digits);
	for (unsigned i = 0; digits[i]; i++)
		options->verbosity[PASS_PARSE + i] += digits[i] - '0';
	return true;
}

static bool set_script(struct diag *diag, struct options *options, const char *text)
{
	if (options->script_text)
		return diag_error(diag, NULL,
				  "-e can be given only once; add further scripts with -E");
	options->script_text = text;
	return true;
}

static bool set_colour(struct diag *diag, struct options *options, const char *when)
{
	options->colour = when ? when : "always";
	return text_equal(options->colour, "always") || text_equal(when, "never") ||
	       text_equal(when, "auto") ||
	       diag_error(diag, NULL, "--color takes always, never or auto, not '%s'", when);
}

static bool set_runtime(struct diag *diag, struct options *options, const char *runtime)
{
	options->runtime = runtime ?: "bpf";
	return text_equal(options->runtime, "kernel") || text_equal(options->runtime, "bpf") ||
	       diag_error(
		       diag, NULL,
		       "--runtime=%s is not supported; choose kernel or bpf, which can both probe programs too",
		       runtime);
}

static bool check_privilege(struct diag *diag, UNUSED struct options *options, const char *level)
{
	return !level || text_equal(level, "stapdev") ||
	       diag_error(diag, NULL,
			  "--privilege=%s is not supported; run as root, or in a guest with --vm",
			  level);
}

static bool limit(struct diag *diag, int resource, const char *text)
{
	struct rlimit limits;
	char *end;

	getrlimit(resource, &limits);
	limits.rlim_cur = strtoull(text, &end, 0);
	if (*end || !isdigit((unsigned char)*text))
		return diag_error(diag, NULL, "an --rlimit option takes a number, not '%s'", text);
	return setrlimit(resource, &limits) == 0 ||
	       diag_error(diag, NULL, "cannot set a limit of %s: %s", text, strerror(errno));
}

#define LIMITER(function, resource)                                                               \
	static bool function(struct diag *diag, UNUSED struct options *options, const char *text) \
	{                                                                                         \
		return limit(diag, resource, text);                                               \
	}

LIMITER(limit_memory, RLIMIT_AS)
LIMITER(limit_time, RLIMIT_CPU)
LIMITER(limit_processes, RLIMIT_NPROC)
LIMITER(limit_stack, RLIMIT_STACK)
LIMITER(limit_files, RLIMIT_FSIZE)

/* clang-format off */
#define ROW(kind, letter, name, value, member, help) \
	{ kind, letter, name, value, help, offsetof(struct options, member), NULL }
#define HEADING(text) { OPTION_HEADING, 0, NULL, NULL, text, 0, NULL }
#define FLAG(letter, name, member, help) ROW(OPTION_FLAG, letter, name, NULL, member, help)
#define TEXT(...) ROW(OPTION_TEXT, __VA_ARGS__)
#define LIST(...) ROW(OPTION_LIST, __VA_ARGS__)
#define NUMBER(...) ROW(OPTION_NUMBER, __VA_ARGS__)
#define CUSTOM(letter, name, value, apply, help) { OPTION_CUSTOM, letter, name, value, help, 0, apply }
#define HARMLESS(letter, name, value) { OPTION_HARMLESS, letter, name, value, NULL, 0, NULL }
#define REFUSED(letter, name, remedy) \
	{ OPTION_REFUSED, letter, name, (letter) ? NULL : "[X]", remedy, 0, NULL }
/* clang-format on */

#define NO_SERVER "there is no compile server; build with -p4 and copy the module, or use --remote"

const struct option_row option_rows[] = {
	HEADING("Script"),
	CUSTOM('e', NULL, "SCRIPT", set_script, "run SCRIPT instead of a file"),
	LIST('E', NULL, "SCRIPT", extra_scripts, "run SCRIPT as well"),
	FLAG(0, "example", is_example,
	     "run the ready-made tool FILE; alone, list them; with --help, explain one"),
	LIST('I', NULL, "DIR", tapset_directories, "look for tapsets in DIR too"),
	LIST('G', NULL, "NAME=VALUE", settings, "set a global"),
	LIST('D', NULL, "NAME[=VALUE]", defines, "set a limit such as MAXACTION, or a C macro"),
	FLAG('g', NULL, guru, "guru mode: allow embedded C and writes"),
	FLAG('u', NULL, unoptimized, "keep dead code"),
	TEXT(0, "compatible", "VERSION", compatible, "follow an older SystemTap"),
	FLAG(0, "skip-badvars", skip_bad_variables, "take unavailable $variables as 0"),
	FLAG(0, "suppress-handler-errors", suppress_handler_errors,
	     "go on after errors in handlers"),
	FLAG(0, "suppress-time-limits", suppress_time_limits,
	     "lift MAXACTION and the overload check (with -g)"),
	FLAG(0, "no-global-var-display", hide_unread_globals,
	     "do not print unread globals at exit"),
	FLAG(0, "no-dwarf", ignore_dwarf, "ignore the kernel's and modules' DWARF"),
	LIST('d', NULL, "PATH", symbol_images,
	     "carry a program's tables for stacks in the module, or a module's source lines"),
	FLAG(0, "ldd", with_libraries, "add those of the programs' libraries too"),
	FLAG(0, "all-modules", all_modules, "add those of all kernel modules"),

	HEADING("Target"),
	TEXT(0, "vm", "KERNEL", guest.kernel,
	     "use a throwaway guest: x86_64, arm, arm64, arm-6.12..."),
	NUMBER(0, "vm-cpus", "N", guest.cpus, "the guest's CPUs (2)"),
	NUMBER(0, "vm-memory", "MIB", guest.memory_mib, "the guest's memory"),
	LIST(0, "vm-package", "NAME", guest.packages,
	     "put a Debian package in the guest; may be repeated"),
	TEXT(0, "vm-qemu", "ARGS", guest.qemu_arguments, "more arguments for QEMU"),
	LIST(0, "remote", "URL", remotes, "use a board: ssh://[USER@]HOST[:PORT]; may be repeated"),
	FLAG(0, "remote-prefix", remote_prefix, "start each line with the board's number"),
	TEXT('a', NULL, "ARCH", target.arch, "cross-build for ARCH"),
	TEXT('r', NULL, "RELEASE|DIR", target.release_or_tree,
	     "the kernel's release or build tree"),
	LIST('B', NULL, "NAME=VALUE", target.make_variables,
	     "a kbuild variable, such as CROSS_COMPILE"),
	TEXT(0, "sysroot", "DIR", target.sysroot, "where the target's files are"),
	FLAG(0, "doctor", doctor, "say what works on the target and what is missing"),

	HEADING("Building"),
	NUMBER('p', NULL, "PASS", last_pass,
	       "stop after 1 parse, 2 elaborate, 3 translate or 4 compile"),
	CUSTOM(0, "runtime", "kernel|bpf", set_runtime,
	       "run as a module, or as BPF, which needs no compiler or key"),
	CUSTOM(0, "bpf", NULL, set_runtime, "the same as --runtime=bpf"),
	TEXT('m', NULL, "NAME", module_name, "name the module, and leave NAME.ko here"),
	FLAG(0, "with-staprun", with_staprun, "leave a static staprun for the target here too"),
	FLAG('k', NULL, keep_directory, "keep the temporary directory"),
	TEXT(0, "sign-key", "FILE", sign_key, "sign the module with this private key"),
	TEXT(0, "sign-cert", "FILE", sign_certificate, "and this certificate"),
	FLAG(0, "kbuild", use_kbuild, "build with plain kbuild"),
	FLAG(0, "disable-cache", ignore_cached_module, "build the module even if it is cached"),
	FLAG(0, "poison-cache", ignore_cached_module, NULL),
	FLAG(0, "clean-cache", clean_cache, "trim the cache to its size limit"),

	HEADING("Running"),
	TEXT('c', NULL, "COMMAND", command,
	     "run COMMAND once the probes are armed; stop when it exits"),
	NUMBER('x', NULL, "PID", target_pid, "set target()"),
	NUMBER(0, "target-namespaces", "PID", namespace_pid,
	       "use PID's namespaces for ns_pid() and its kin"),
	TEXT(0, "cgroup", "PATH", cgroup,
	     "probe only the tasks in this control group and those below it"),
	NUMBER('T', NULL, "SECONDS", timeout, "stop after SECONDS"),
	TEXT('o', NULL, "FILE", output, "write the output to FILE"),
	TEXT(0, "format", "NAME", format, "text, json, ctf, perfetto or flamegraph"),
	FLAG(0, "named-events", names_events,
	     "in traces, name events and fields after the script's words"),
	TEXT('S', NULL, "MB[,N]", file_sizes, "start a new file every MB megabytes, and keep N"),
	NUMBER('s', NULL, "MB", buffer_megabytes, "each CPU's buffer"),
	FLAG('b', NULL, bulk, "write one file for each CPU"),
	FLAG('F', NULL, flight_recorder, "detach and leave the probes running"),
	FLAG('t', NULL, timing, "report each probe's hits and time"),
	FLAG(0, "trace-self", trace_self, "let probes see staprun's own system calls"),

	HEADING("Information"),
	TEXT('l', NULL, "POINT", list_points,
	     "list the probe points that match; a bare pattern searches all"),
	TEXT('L', NULL, "POINT", list_variables, "likewise, with their variables"),
	TEXT(0, "explain", "NAME", explained, "show the reference entry of a function or alias"),
	FLAG(0, "language-server", language_server, "serve an editor on standard input and output"),
	FLAG(0, "dump-probe-types", dump_probe_types, "list the forms of probe points"),
	FLAG(0, "dump-probe-aliases", dump_aliases, "list the tapsets' aliases"),
	FLAG(0, "dump-functions", dump_functions, "list the tapsets' functions"),
	CUSTOM('v', "verbose", NULL, raise_verbosity,
	       "say more, with the time of each pass; may be repeated"),
	CUSTOM(0, "vp", "DIGITS", raise_pass_verbosity,
	       "likewise for single passes, as in --vp 01"),
	FLAG('w', NULL, hide_warnings, "hide warnings"),
	FLAG('W', NULL, warnings_are_errors, "make warnings errors"),
	CUSTOM(0, "color", "[WHEN]", set_colour, "colour messages: always, never or auto"),
	CUSTOM(0, "colour", "[WHEN]", set_colour, NULL),
	FLAG('V', "version", version, "print the version"),
	FLAG('h', "help", help, "print this help"),

	CUSTOM(0, "privilege", "[LEVEL]", check_privilege, NULL),
	CUSTOM(0, "rlimit-as", "N", limit_memory, NULL),
	CUSTOM(0, "rlimit-cpu", "N", limit_time, NULL),
	CUSTOM(0, "rlimit-nproc", "N", limit_processes, NULL),
	CUSTOM(0, "rlimit-stack", "N", limit_stack, NULL),
	CUSTOM(0, "rlimit-fsize", "N", limit_files, NULL),
	HARMLESS('P', NULL, NULL),
	HARMLESS(0, "prologue-searching", "[WHEN]"),
	HARMLESS(0, "save-uprobes", NULL),
	REFUSED('R', NULL, "tap's runtime is part of it, and SystemTap's cannot take its place"),
	REFUSED('i', NULL, "put the script in a file"),
	REFUSED(0, "interactive", "put the script in a file"),
	REFUSED(0, "modinfo", "sign the module with --sign-key, or edit it with objcopy"),
	REFUSED(0, "check-version", "scripts for old and new releases both run as they are"),
	REFUSED(0, "unprivileged", "run as root, or in a guest with --vm"),
	REFUSED(0, "build-as", "build with -p4 as that user, and run the module with staprun"),
	REFUSED(0, "use-server", NO_SERVER),
	REFUSED(0, "use-server-on-error", NO_SERVER),
	REFUSED(0, "list-servers", NO_SERVER),
	REFUSED(0, "trust-servers", NO_SERVER),
	REFUSED(0, "sign-module", "use --sign-key and --sign-cert"),
	REFUSED(0, "download-debuginfo", "set DEBUGINFOD_URLS, or run tap-prep --debuginfo"),
	REFUSED(0, "sysenv", "name programs by their full paths"),
	REFUSED(0, "dyninst", "process probes work through the kernel"),
	REFUSED(0, "monitor", "-t reports each probe's hits at exit"),
};

const size_t option_row_count = ARRAY_LENGTH(option_rows);

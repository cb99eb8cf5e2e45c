// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Checks the running kernel before a module is loaded, and turns the bare error number of a refusal
 * into its cause.
 */
#include "staprun/source/module/kernel.h"

#include "common/build_id.h"
#include "staprun/base/report.h"
#include "tap/protocol.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

static const char notes_path[] = "/sys/kernel/notes";

static bool file_contains(const char *path, const char *text)
{
	struct buffer file = { 0 };
	bool found = bytes_read_file(&file, path) && strstr(buffer_text(&file), text);
	buffer_free(&file);
	return found;
}

static bool has_module_capability(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
	return syscall(SYS_capget, &header, sets) || (sets[0].effective & 1u << CAP_SYS_MODULE);
}

bool kernel_allows_loading(bool is_module)
{
	if (geteuid() != 0)
		return report_error(
			"only root can load probes into the kernel; use sudo, or try the script in a guest with tap --vm");
	if (is_module && !has_module_capability())
		return report_error(
			"this process lacks the capability CAP_SYS_MODULE; in a container, grant it (--cap-add SYS_MODULE) or run on the host");
	if (access("/proc/version", F_OK))
		return report_error("/proc is not mounted; run: mount -t proc proc /proc");
	return true;
}

bool kernel_suits(const struct module *module)
{
	struct arena *arena = arena_new();
	struct buffer notes = { 0 };
	struct utsname system;
	uname(&system);
	bytes_read_file(&notes, notes_path);
	const char *id = build_id_in_notes(arena, HOST_IS_BIG_ENDIAN, notes.data, notes.length);
	bool same_release = !strcmp(module->release, system.release);
	bool suits = same_release && (!id || !*module->build_id || !strcmp(module->build_id, id));
	if (!suits)
		report_error(
			"%s was built for another kernel (%s mismatch); compile the script again for this one\n"
			"  built for: %s on %s, build-id %s (from %s)\n"
			"  running:   %s on %s, build-id %s (from %s)",
			module->path, same_release ? "build-id" : "release", module->release,
			module->arch, *module->build_id ? module->build_id : "unknown",
			*module->build_id ? module->build_id_origin : "headers alone",
			system.release, system.machine, id ?: "unknown", notes_path);
	buffer_free(&notes);
	arena_free(arena);
	return suits;
}

uint64_t kernel_memory_to_spare(void)
{
	static const char label[] = "MemAvailable:";
	struct buffer file = { 0 };
	bytes_read_file(&file, "/proc/meminfo");
	const char *line = strstr(buffer_text(&file), label);
	uint64_t available = line ? strtoull(line + strlen(label), NULL, 10) << 10 : UINT64_MAX;
	buffer_free(&file);
	return tap_memory_to_spare(available);
}

bool kernel_has_room(const char *path, uint64_t size)
{
	uint64_t spare = kernel_memory_to_spare();
	return size <= spare ||
	       report_error("not enough kernel memory: loading %s needs at least %" PRIu64
			    " KiB, and what the machine can spare is %" PRIu64
			    " KiB; use fewer globals, or fewer files with -d and --ldd",
			    path, size >> 10, spare >> 10);
}

static bool is_locked_down(void)
{
	static const char path[] = "/sys/kernel/security/lockdown";
	if (!access(path, R_OK))
		return !file_contains(path, "[none]");
	return file_contains("/proc/cmdline", "lockdown=integrity") ||
	       file_contains("/proc/cmdline", "lockdown=confidentiality");
}

static bool enforces_signatures(void)
{
	return file_contains("/sys/module/module/parameters/sig_enforce", "Y");
}

bool kernel_wants_signatures(void)
{
	return enforces_signatures() || is_locked_down();
}

static void explain_signature(const struct module *module, int error)
{
	const char *cause = is_locked_down()	    ? "lockdown is on, as under Secure Boot"
			    : enforces_signatures() ? "module.sig_enforce is set"
						    : "it checks signatures";
	if (!module_is_signed(module))
		report_error(
			"the kernel loads only signed modules (%s), and %s is unsigned; "
			"sign it with tap --sign-key=KEY --sign-cert=CERT, using a key that the kernel trusts",
			cause, module->path);
	else
		report_error(
			"the kernel rejected the signature of %s (%s; %s); "
			"sign it with a key that is built into the kernel or enrolled with mokutil --import",
			module->path, strerror(error), cause);
}

static const char *likely_cause(int error)
{
	switch (error) {
	case ENOSYS:
		return "the kernel was built without CONFIG_MODULES";
	case EPERM:
		if (file_contains("/proc/sys/kernel/modules_disabled", "1"))
			return "kernel.modules_disabled is set, and stays so until a reboot";
		return "a container, lockdown or a security policy forbids loading modules here";
	case ENOEXEC:
	case EINVAL:
		return "it was built for another build or configuration of this kernel, or is damaged; dmesg has the details";
	case ENOENT:
		return "it needs a symbol that this kernel does not export; dmesg names it";
	case ENOMEM:
		return "the kernel is short of memory";
	default:
		return "dmesg may have the details";
	}
}

void kernel_explain_refusal(const struct module *module, int error)
{
	if (error == ENOKEY || error == EKEYREJECTED || error == EBADMSG ||
	    (error == EPERM && is_locked_down()))
		explain_signature(module, error);
	else
		report_error("cannot load %s (%s): %s", module->path, strerror(error),
			     likely_cause(error));
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads the settings by which a kernel refuses modules. */
#include "target/policy.h"

#include "common/file.h"
#include "common/text.h"

const char *target_live_setting(const struct target *target, const char *path)
{
	const char *copy = target_is_running(target) ? target_user_file(target, path) : NULL;

	return (copy ? file_read(target->arena, copy, NULL) : NULL) ?: "";
}

/* Without securityfs, only what turned it on at boot can be seen. */
const char *target_lockdown(const struct target *target)
{
	if (target_has_config(target) && !target_config(target, "CONFIG_SECURITY_LOCKDOWN_LSM"))
		return "none";

	const char *mode =
		strchr(target_live_setting(target, "/sys/kernel/security/lockdown"), '[');

	if (mode)
		return arena_strndup(target->arena, mode + 1, strcspn(mode + 1, "]"));

	string_vec words =
		text_split(target->arena, target_live_setting(target, "/proc/cmdline"), " \n");

	if (target_config(target, "CONFIG_LOCK_DOWN_KERNEL_FORCE_CONFIDENTIALITY") ||
	    string_vec_contains(&words, "lockdown=confidentiality"))
		return "confidentiality";
	if (target_config(target, "CONFIG_LOCK_DOWN_KERNEL_FORCE_INTEGRITY") ||
	    string_vec_contains(&words, "lockdown=integrity"))
		return "integrity";
	return NULL;
}

const char *target_signature_rule(const struct target *target)
{
	const char *lockdown = target_lockdown(target);

	if (lockdown && !text_equal(lockdown, "none"))
		return arena_printf(target->arena, "lockdown=%s admits only signed modules",
				    lockdown);
	if (target_config(target, "CONFIG_MODULE_SIG_FORCE") ||
	    *target_live_setting(target, "/sys/module/module/parameters/sig_enforce") == 'Y')
		return "the kernel admits only signed modules";
	return NULL;
}

bool target_has_disabled_modules(const struct target *target)
{
	return *target_live_setting(target, "/proc/sys/kernel/modules_disabled") == '1';
}

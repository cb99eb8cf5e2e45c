// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs a script as BPF where no module can be built or loaded. */
#include <stdlib.h>

#include "backend/backend.h"
#include "driver/driver.h"
#include "target/policy.h"

enum {
	CAPABILITY_TO_LOAD_MODULES = 16,
	CAPABILITY_FOR_BPF = 39,
};

bool may_fall_back(const struct options *options)
{
	return !options->runtime && options->last_pass == PASS_RUN && !options->module_name &&
	       !options->flight_recorder && !options->sign_key && !options->keep_directory;
}

/* As in a container that has been granted the one and not the other. */
static bool may_use_only_bpf(const struct target *target)
{
	const char *line = strstr(target_live_setting(target, "/proc/self/status"), "CapEff:");
	uint64_t granted = line ? strtoull(line + strlen("CapEff:"), NULL, 16) : 0;

	return (granted >> CAPABILITY_FOR_BPF & 1) && !(granted >> CAPABILITY_TO_LOAD_MODULES & 1);
}

/* A guest is not asked, since it boots while the module is being built. */
static const char *why_no_module(const struct target *target)
{
	const char *why = module_backend.obstacle(target);

	if (why || !(target->machine->is_local || target_is_board(target)))
		return why;
	if (target_has_disabled_modules(target))
		return "kernel.modules_disabled is set";
	if (target->machine->is_local && may_use_only_bpf(target))
		return "this process lacks CAP_SYS_MODULE";
	return target_signature_rule(target);
}

struct compilation *fall_back(struct invocation *invocation, const struct target *target)
{
	struct diag *diag = invocation->diag;
	const char *why = target_is_running(target) && !bpf_backend.obstacle(target)
				  ? why_no_module(target)
				  : NULL;

	if (!why)
		return NULL;

	struct diag *held = ARENA_NEW(diag->arena, struct diag);

	held->arena = diag->arena;
	invocation->diag = held;
	invocation->backend = &bpf_backend;

	struct compilation *work = translate(invocation, target);

	invocation->diag = diag;
	invocation->backend = &module_backend;
	if (!work) {
		diag_warning(diag, NULL,
			     "%s, and the script cannot run as BPF instead; --bpf shows why", why);
		return NULL;
	}
	if (!diag->hide_warnings)
		fprintf(diag->stream, "tap: running as BPF, since %s\n", why);
	diag_replay(diag, held, NULL);
	return work;
}

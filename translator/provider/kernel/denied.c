// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel refuses probes in the code that handles them, but not in all that this code calls.
 * Functions are denied by the name of the symbol that holds the probe, less any clone suffix.
 */
#include "provider/kernel/denied.h"

#include "common/text.h"
#include "provider/kernel/layout.h"

/* On every architecture; each one's table has more. */
static const char *const denied_functions[] = {
	/* Locks that the probe machinery takes. */
	"_raw_spin_*",
	"_raw_read_*",
	"_raw_write_*",
	"__raw_spin_*",
	"do_raw_*",
	"*queued_spin_*",
	"queued_*_lock_slowpath",
	"lock_acquire",
	"lock_release",
	"__lock_acquire",
	"lockdep_*",
	/* The machinery itself. */
	"*kprobe*",
	"*kretprobe*",
	"*rethook*",
	"objpool_*",
	"aggr_p*_handler",
	"opt_pre_handler",
	"recycle_rp_inst",
	"*ftrace_*",
	"*mcount*",
	"*notifier_call_chain*",
	"notify_die",
	"multi_cpu_stop",
	"stop_machine_yield",
	"*search_exception_tables",
	"search_extable",
	/* What runs between a trap and the re-entry guard. */
	"preempt_count_add",
	"preempt_count_sub",
	"preempt_schedule_*",
	"trace_hardirqs_*",
	"*smp_processor_id",
	"__rcu_read_*lock",
	"rcu_is_watching",
	"rcu_nmi_*",
	"ct_*",
	"*irqentry_*",
	"__stack_chk_fail",
	/* What every guarded read runs. */
	"copy_from_kernel_nofault*",
	"copy_from_user_nofault",
	NULL,
};

struct code_range {
	const char *start, *end;
	const char *reason;
};

static const char freed_reason[] = "the kernel frees that code once it has started";
static const char entry_reason[] = "that code runs where the kernel cannot take a probe";

static const struct code_range denied_ranges[] = {
	{ "_sinittext", "_einittext", freed_reason },
	{ "__init_begin", "__init_end", freed_reason },
	{ "__kprobes_text_start", "__kprobes_text_end", entry_reason },
	{ "__entry_text_start", "__entry_text_end", entry_reason },
	{ "__noinstr_text_start", "__noinstr_text_end", entry_reason },
	{ "__cpuidle_text_start", "__cpuidle_text_end", entry_reason },
	{ "__idmap_text_start", "__idmap_text_end", entry_reason },
	{ "__hyp_text_start", "__hyp_text_end", entry_reason },
};

struct bounds {
	uint64_t start, end;
};

struct kernel_ranges {
	bool is_read;
	struct bounds text;
	struct bounds denied[ARRAY_LENGTH(denied_ranges)];
};

static struct bounds bounds_between(struct image *kernel, const char *start, const char *end)
{
	struct bounds bounds = { image_symbol_address(kernel, start),
				 image_symbol_address(kernel, end) };

	return bounds.start && bounds.end ? bounds : (struct bounds){ 0 };
}

static bool holds(struct bounds bounds, uint64_t address)
{
	return address >= bounds.start && address < bounds.end;
}

static const char *range_reason(struct probe_environment *environment,
				const struct code_point *code)
{
	struct kernel_ranges *ranges =
		provider_state(environment, "denied ranges", sizeof(*ranges));

	if (!ranges->is_read) {
		ranges->is_read = true;
		ranges->text = bounds_between(code->image, "_stext", "_etext");
		for (size_t i = 0; i < ARRAY_LENGTH(denied_ranges); i++)
			ranges->denied[i] = bounds_between(code->image, denied_ranges[i].start,
							   denied_ranges[i].end);
	}
	for (size_t i = 0; i < ARRAY_LENGTH(denied_ranges); i++)
		if (holds(ranges->denied[i], code->address.offset))
			return denied_ranges[i].reason;
	if (ranges->text.end && !holds(ranges->text, code->address.offset))
		return "it is not in the code that the running kernel keeps";
	return NULL;
}

static bool is_listed(const char *const *patterns, const char *name)
{
	for (; patterns && *patterns; patterns++)
		if (text_matches(*patterns, name))
			return true;
	return false;
}

struct denial kernel_denial(struct probe_environment *environment, const struct code_point *code)
{
	const char *symbol = code->symbol ? code->symbol->name : code->function;

	if (code->image && code->image->kind == IMAGE_MODULE) {
		const char *section = code->address.section;
		bool is_denied = text_equal(section, ".noinstr.text") ||
				 text_equal(section, ".kprobes.text");

		return (struct denial){ .reason = is_denied ? entry_reason : NULL };
	}
	const char *name = arena_strndup(environment->arena, symbol, strcspn(symbol, "."));
	const char *reason = code->image ? range_reason(environment, code) : NULL;

	if (reason || !(is_listed(denied_functions, name) ||
			is_listed(environment->target->arch->denied_functions, name)))
		return (struct denial){ .reason = reason };
	return (struct denial){ "probes themselves depend on it, so the machine could hang", true };
}

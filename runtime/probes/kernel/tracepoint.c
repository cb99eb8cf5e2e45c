// SPDX-License-Identifier: GPL-2.0-or-later
/* Probes on the tracepoints of the kernel, and of modules for as long as they are loaded. */
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

#include "arch/arch.h"
#include "core/mechanism.h"
#include "tap/tracepoint.h"

typedef unsigned long word;

static const struct tap_site *trace_sites;
static unsigned trace_site_count;
static struct attachment {
	struct tracepoint *tracepoint;
	const struct module *owner;
	bool is_registered;
} * attached; /* by site */
static DEFINE_MUTEX(attachment_lock);

static __always_inline void run_site(const struct tap_site *site, word *words)
{
	struct tap_context *c = tap_enter(site);

	if (c) {
		c->event = words;
		site->handler(c);
		tap_leave(c);
	}
}

void tap_tracepoint_hit(void *site, word *words)
{
	run_site(site, words);
}

/*
 * Where the kernel does not check types, these two serve every tracepoint. Taking more arguments
 * than were passed only reads more of the caller's registers and stack.
 */
static void on_few_words(void *site, word a, word b, word c, word d, word e)
{
	run_site(site, (word[TAP_TRACEPOINT_FEW_WORDS]){ a, b, c, d, e });
}

static void on_many_words(void *site, word a, word b, word c, word d, word e, word f, word g,
			  word h, word i, word j, word k, word l, word m, word n, word o, word p,
			  word q, word r, word s, word t)
{
	run_site(site, (word[TAP_TRACEPOINT_MOST_WORDS]){ a, b, c, d, e, f, g, h, i, j,
							  k, l, m, n, o, p, q, r, s, t });
}

static const struct tap_tracepoint_site *wanted(unsigned index)
{
	return trace_sites[index].data;
}

static void *callback(unsigned index)
{
	if (wanted(index)->callback)
		return wanted(index)->callback;
	return wanted(index)->reads_many_words ? (void *)on_many_words : (void *)on_few_words;
}

static bool belongs_to(unsigned index, const struct module *module)
{
	const char *owner = wanted(index)->module;

	return module ? owner && !strcmp(owner, module->name) : !owner;
}

static void set_registered(unsigned index, bool is_wanted)
{
	struct attachment *attachment = &attached[index];
	void *site = (void *)&trace_sites[index];
	int error = 0;

	if (!attachment->tracepoint || attachment->is_registered == is_wanted)
		return;
	if (is_wanted)
		error = tracepoint_probe_register(attachment->tracepoint, callback(index), site);
	else
		tracepoint_probe_unregister(attachment->tracepoint, callback(index), site);
	attachment->is_registered = is_wanted && !error;
	if (error) {
		tap_report(TAP_WARNING, "the kernel refused %s (error %d)",
			   trace_sites[index].point, error);
		attachment->tracepoint = NULL;
	}
}

static void follow_conditions(void)
{
	mutex_lock(&attachment_lock);
	for (unsigned i = 0; i < trace_site_count; i++)
		set_registered(i, tap_is_wanted(trace_sites[i].condition));
	mutex_unlock(&attachment_lock);
}

static void attach_sites(struct tracepoint *tracepoint, void *module)
{
	for (unsigned i = 0; i < trace_site_count; i++) {
		if (attached[i].tracepoint || strcmp(wanted(i)->name, tracepoint->name) ||
		    !(wanted(i)->is_unconfirmed || belongs_to(i, module)))
			continue;
		if (!tap_arch_may_call(tracepoint->iterator, callback(i))) {
			tap_report(TAP_WARNING,
				   "%s has other parameters than the script was compiled for",
				   trace_sites[i].point);
			continue;
		}
		attached[i] = (struct attachment){ tracepoint, module };
		set_registered(i, tap_is_wanted(trace_sites[i].condition));
	}
}

static void detach_sites(const struct module *module)
{
	for (unsigned i = 0; i < trace_site_count; i++) {
		if (!attached[i].tracepoint || attached[i].owner != module)
			continue;
		set_registered(i, false);
		attached[i].tracepoint = NULL;
	}
}

/* Returns how many of the sites were missing. */
static unsigned report_missing(const struct module *module, enum tap_level level)
{
	unsigned missing = 0;

	for (unsigned i = 0; i < trace_site_count; i++)
		if (belongs_to(i, module) && !attached[i].tracepoint &&
		    !wanted(i)->is_unconfirmed && !missing++)
			tap_report(
				level,
				"%s could not be attached in %s; was the script compiled for another build?",
				trace_sites[i].point, module ? module->name : "the running kernel");
	return missing;
}

/* The kernel also calls this for the modules already there, when it is added and removed. */
static int on_module_event(struct notifier_block *block, unsigned long state, void *data)
{
	struct module *module = ((struct tp_module *)data)->mod;

	mutex_lock(&attachment_lock);
	if (state == MODULE_STATE_GOING) {
		detach_sites(module);
	} else if (state == MODULE_STATE_COMING) {
		for (unsigned i = 0; i < module->num_tracepoints; i++)
			attach_sites(tracepoint_ptr_deref(&module->tracepoints_ptrs[i]), module);
		report_missing(module, TAP_WARNING);
	}
	mutex_unlock(&attachment_lock);
	return NOTIFY_DONE;
}

static struct notifier_block module_watch = { .notifier_call = on_module_event };

static void disarm_tracepoints(void)
{
	unregister_tracepoint_module_notifier(&module_watch);
	detach_sites(NULL);
	tracepoint_synchronize_unregister();
	kvfree(attached);
}

static int arm_tracepoints(const struct tap_site *sites, unsigned count)
{
	attached = tap_allocate_table(count, sizeof(*attached), "tracepoints");
	if (!attached)
		return -ENOMEM;
	tap_expect_nested_hits();
	trace_sites = sites;
	trace_site_count = count;
	for_each_kernel_tracepoint(attach_sites, NULL);
	register_tracepoint_module_notifier(&module_watch);
	for (unsigned i = 0; i < count; i++)
		if (wanted(i)->is_unconfirmed && !wanted(i)->is_optional && !attached[i].tracepoint)
			tap_report(TAP_WARNING,
				   "%s is not in the kernel or in any module loaded so far",
				   sites[i].point);
	if (!report_missing(NULL, TAP_ERROR))
		return 0;
	disarm_tracepoints();
	return -ENOENT;
}

const struct tap_mechanism tap_tracepoint_mechanism = {
	.arm = arm_tracepoints,
	.disarm = disarm_tracepoints,
	.follow_conditions = follow_conditions,
};

// SPDX-License-Identifier: GPL-2.0-or-later
/* Who is running, where and when: the functions that nearly every script calls. */
#include <linux/cred.h>
#include <linux/jiffies.h>
#include <linux/ktime.h>
#include <linux/math64.h>
#include <linux/sched.h>
#include <linux/sched/clock.h>
#include <linux/timex.h>

#include "core/task_name.h"
#include "tap/context.h"
#include "tap/layout.h"
#include "tap/quick.h"

/* The script cuts the result if MAXSTRINGLEN is smaller still. */
const char *tap_fn_execname(struct tap_context *c, char *out)
{
	static_assert(TASK_COMM_LEN <= TAP_SHORT_STRING);
	if (likely(tap_try_task_name(out, c->task)))
		return out;
	return tap_copy_task_name(out, c->task);
}

/* Only the current task can replace its credentials, so another's need the RCU read lock. */
#define TAP_OWN_ID(c, member) \
	(likely((c)->task == current) ? current_cred_xxx(member) : task_cred_xxx((c)->task, member))

const unsigned tap_pid_offset = offsetof(struct task_struct, tgid);
const unsigned tap_tid_offset = offsetof(struct task_struct, pid);

int64_t tap_fn_cpu(struct tap_context *c)
{
	return raw_smp_processor_id();
}
int64_t tap_fn_uid(struct tap_context *c)
{
	return __kuid_val(TAP_OWN_ID(c, uid));
}
int64_t tap_fn_euid(struct tap_context *c)
{
	return __kuid_val(TAP_OWN_ID(c, euid));
}
int64_t tap_fn_gid(struct tap_context *c)
{
	return __kgid_val(TAP_OWN_ID(c, gid));
}
int64_t tap_fn_egid(struct tap_context *c)
{
	return __kgid_val(TAP_OWN_ID(c, egid));
}
int64_t tap_fn___current_task(struct tap_context *c)
{
	return (unsigned long)c->task;
}

/* Only the "fast" clocks may be read while the timekeeper is being updated, or from an NMI. */
int64_t tap_fn_gettimeofday_ns(struct tap_context *c)
{
	return ktime_get_real_fast_ns();
}
int64_t tap_fn_gettimeofday_us(struct tap_context *c)
{
	return div_u64(ktime_get_real_fast_ns(), NSEC_PER_USEC);
}
int64_t tap_fn_gettimeofday_ms(struct tap_context *c)
{
	return div_u64(ktime_get_real_fast_ns(), NSEC_PER_MSEC);
}
int64_t tap_fn_gettimeofday_s(struct tap_context *c)
{
	return div_u64(ktime_get_real_fast_ns(), NSEC_PER_SEC);
}
int64_t tap_fn_ktime_get_ns(struct tap_context *c)
{
	return ktime_get_mono_fast_ns();
}
int64_t tap_fn_local_clock_ns(struct tap_context *c)
{
	return local_clock();
}

int64_t tap_fn_cpu_clock_ns(struct tap_context *c, int64_t cpu)
{
	if (cpu >= 0 && cpu < nr_cpu_ids && cpu_possible(cpu))
		return cpu_clock(cpu);
	tap_fail(c, "there is no CPU %lld", cpu);
	return 0;
}

int64_t tap_fn_get_cycles(struct tap_context *c)
{
	return get_cycles();
}
int64_t tap_fn_jiffies(struct tap_context *c)
{
	return jiffies;
}
int64_t tap_fn_HZ(struct tap_context *c)
{
	return HZ;
}
int64_t tap_fn_mem_page_size(struct tap_context *c)
{
	return PAGE_SIZE;
}

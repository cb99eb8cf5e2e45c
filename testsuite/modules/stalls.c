// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Writing to a parameter keeps interrupts off for 200 ms, or makes a worker wait as long for a
 * mutex.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>

static DEFINE_MUTEX(contested);
static DECLARE_COMPLETION(has_started);
static int turns;

static int keep_interrupts_off(const char *value, const struct kernel_param *parameter)
{
	ktime_t end;

	local_irq_disable();
	for (end = ktime_add_ms(ktime_get(), 200); ktime_before(ktime_get(), end);)
		cpu_relax();
	local_irq_enable();
	/* An emulator takes the interrupt only at the end of a block of instructions. */
	udelay(10);
	return 0;
}
module_param_call(interrupts, keep_interrupts_off, NULL, NULL, 0200);

static int wait_for_mutex(const char *value, const struct kernel_param *parameter)
{
	wait_for_completion(&has_started);
	mutex_lock(&contested);
	turns++;
	mutex_unlock(&contested);
	return 0;
}

static void hold_mutex(struct work_struct *work)
{
	mutex_lock(&contested);
	complete(&has_started);
	msleep(200);
	mutex_unlock(&contested);
}

static DECLARE_WORK(holder, hold_mutex);

static int contend(const char *value, const struct kernel_param *parameter)
{
	schedule_work(&holder);
	wait_for_mutex(value, parameter);
	flush_work(&holder);
	return 0;
}
module_param_call(mutex, contend, NULL, NULL, 0200);

MODULE_DESCRIPTION("Known stalls for tests");
MODULE_LICENSE("GPL");

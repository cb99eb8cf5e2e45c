// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Sees to it that a file's tables are here before its code runs. Processes that exist are examined
 * at the start. One that executes a program or maps code examines itself on its way back to user
 * space, and waits there if the file is new. That wait is bounded, and takes no signal but a fatal
 * one, so it is like a slow disk. Whatever is still missed, a handler has a worker look into.
 */
// needs: services/task_filter
#include <linux/binfmts.h>
#include <linux/delay.h>
#include <linux/irq_work.h>
#include <linux/mman.h>
#include <linux/workqueue.h>

#include "compat/task_work.h"
#include "compat/uprobe.h"
#include "services/each_thread.h"
#include "services/kernel_tracepoint.h"
#include "services/syscall_abi.h"
#include "services/tables/internal.h"
#include "services/task_filter.h"

enum {
	MOST_ERRANDS = 256,
	MISS_SLOTS = 32,
	MISSES_A_SECOND = 10, /* for each slot */
	START_PATIENCE_MS = 60000,
	PROGRESS_MS = 5000,
	POLL_MS = 100,
};

/* What a task is to do before it goes on: examine a range, or with none read its map of names. */
struct errand {
	struct callback_head work;
	struct task_struct *task; /* NULL while this is free */
	unsigned long start, end;
};

static struct errand *errands;
static struct tap_task_match *matches;
static bool has_run_errands, has_given_up;
static struct tracepoint *exec_hook, *return_hook;

static struct {
	int thread;
	unsigned long time;
} misses[MISS_SLOTS];

static bool matters(struct task_struct *task)
{
	for (unsigned i = 0; i < tap_table_needs.filter_count; i++)
		if (tap_task_matches(&matches[i], task))
			return true;
	return !tap_table_needs.filter_count;
}

static void wait_for_tables(unsigned ticket)
{
	if (!ticket || !tap_table_needs.max_wait_ms || READ_ONCE(has_given_up) ||
	    tap_supply_await(ticket, tap_table_needs.max_wait_ms))
		return;
	WRITE_ONCE(has_given_up, true);
	tap_report(
		TAP_WARNING,
		"%s waited %u ms for its tables; programs now start without waiting, and their first stacks may be cut short (see -DMAXTABLEWAIT)",
		current->comm, tap_table_needs.max_wait_ms);
}

static void run_errand(struct callback_head *work)
{
	struct errand *errand = container_of(work, struct errand, work);

	WRITE_ONCE(has_run_errands, true);
	if (!(current->flags & PF_EXITING)) {
		if (errand->end)
			wait_for_tables(tap_examine_task(current, errand->start, errand->end));
		else
			tap_read_generated_names(current);
	}
	smp_store_release(&errand->task, NULL);
}

static void send_on_errand(unsigned long start, unsigned long end)
{
	if (tap_supply_is_current() || !matters(current))
		return;
	for (struct errand *errand = errands; errand < errands + MOST_ERRANDS; errand++) {
		if (READ_ONCE(errand->task) || cmpxchg(&errand->task, NULL, current))
			continue;
		errand->work.func = run_errand;
		errand->start = start;
		errand->end = end;
		tap_task_work_add(&errand->work);
		return;
	}
}

static void on_exec(void *unused, struct task_struct *task, pid_t old_id,
		    struct linux_binprm *program)
{
	send_on_errand(0, ULONG_MAX);
}

static unsigned long argument(struct pt_regs *regs, unsigned index)
{
	unsigned long registers[TAP_ARCH_SYSCALL_REGISTERS];

	tap_arch_syscall_registers(regs, registers);
	return registers[index];
}

static void on_return(void *unused, struct pt_regs *regs, long result)
{
	long number = syscall_get_nr(current, regs);

	switch (tap_abi_form(tap_arch_call_abi(number), number)) {
	case TAP_SYS_mmap:
	case TAP_SYS_mmap2:
		if (!(argument(regs, 2) & PROT_EXEC))
			break;
		fallthrough;
	case TAP_SYS_old_mmap:
	case TAP_SYS_s390_mmap2:
		/* A 32-bit program's high address may have had its sign extended. */
		if (tap_arch_task_is_32bit())
			result = (u32)result;
		if (!offset_in_page(result))
			send_on_errand(result, result + 1);
		break;
	case TAP_SYS_write:
	case TAP_SYS_writev:
		if ((tap_table_needs.kinds & TAP_TABLES_SYMBOLS) &&
		    tap_is_map_of_names(argument(regs, 0)))
			send_on_errand(0, 0);
		break;
	}
}

TAP_CHECK_HOOK(sched_process_exec, on_exec);
TAP_CHECK_HOOK(sys_exit, on_return);

static void examine_missed(struct work_struct *work)
{
	for (unsigned i = 0; i < MISS_SLOTS; i++) {
		int thread = xchg(&misses[i].thread, 0);

		rcu_read_lock();
		struct task_struct *task =
			thread ? get_pid_task(find_pid_ns(thread, &init_pid_ns), PIDTYPE_PID)
			       : NULL;

		rcu_read_unlock();
		if (task) {
			tap_examine_task(task, 0, ULONG_MAX);
			put_task_struct(task);
		}
	}
}

static DECLARE_WORK(miss_work, examine_missed);

static void wake_worker(struct irq_work *work)
{
	queue_work(system_unbound_wq, &miss_work);
}

static struct irq_work miss_interrupt = { .func = wake_worker };

void tap_examine_later(struct tap_context *c)
{
	typeof(&misses[0]) slot = &misses[c->task->tgid % MISS_SLOTS];

	if (jiffies - READ_ONCE(slot->time) < HZ / MISSES_A_SECOND)
		return;
	WRITE_ONCE(slot->time, jiffies);
	WRITE_ONCE(slot->thread, c->task->pid);
	irq_work_queue(&miss_interrupt);
}

/* The command of -c is a copy of staprun so far, which probes in programs do not see. */
static bool is_idle_staprun(const struct mm_struct *mm)
{
	return tap_table_needs.filter_count &&
	       rcu_access_pointer(mm->exe_file) == rcu_access_pointer(current->mm->exe_file);
}

/* One thread speaks for its process. */
static bool needs_examining(struct task_struct *task)
{
	bool is_needed;

	rcu_read_lock();
	task_lock(task);
	is_needed = task->mm && pid_alive(task) &&
		    (thread_group_leader(task) || !READ_ONCE(task->group_leader->mm)) &&
		    !is_idle_staprun(task->mm) && matters(task);
	task_unlock(task);
	rcu_read_unlock();
	return is_needed;
}

static void examine_everything(unsigned ticket)
{
	struct task_struct *task;

	for (int thread = 0; (task = tap_next_thread(&thread)); put_task_struct(task)) {
		if (!tap_stopping() && needs_examining(task))
			ticket = max(ticket, tap_examine_task(task, 0, ULONG_MAX));
		cond_resched();
	}
	for (unsigned waited = POLL_MS; !tap_supply_await(ticket, POLL_MS) && !tap_stopping();
	     waited += POLL_MS) {
		if (waited == PROGRESS_MS)
			tap_report(
				TAP_PROGRESS,
				"preparing the tables of %u more programs and libraries; later runs find them cached",
				tap_supply_backlog());
		if (waited == START_PATIENCE_MS) {
			tap_report(
				TAP_WARNING,
				"starting while the tables of %u programs and libraries are still on their way",
				tap_supply_backlog());
			break;
		}
	}
}

/* A task that gets no processor time may not come to its errand for long. */
static void call_errands_off(void)
{
	for (struct errand *errand = errands; errands && errand < errands + MOST_ERRANDS;
	     errand++) {
		rcu_read_lock();
		struct task_struct *task = READ_ONCE(errand->task);
		bool is_off = !task || tap_task_work_cancel(task, &errand->work);

		rcu_read_unlock();
		while (!is_off && smp_load_acquire(&errand->task))
			usleep_range(500, 1000);
	}
	if (READ_ONCE(has_run_errands))
		tap_wait_for_preempted();
}

static void stop(void)
{
	if (exec_hook)
		tracepoint_probe_unregister(exec_hook, on_exec, NULL);
	if (return_hook)
		tracepoint_probe_unregister(return_hook, on_return, NULL);
	tracepoint_synchronize_unregister();
	tap_supply_close();
	call_errands_off();
	irq_work_sync(&miss_interrupt);
	cancel_work_sync(&miss_work);
	for (unsigned i = 0; matches && i < tap_table_needs.filter_count; i++)
		tap_task_match_close(&matches[i]);
	kvfree(matches);
	kvfree(errands);
	tap_table_memory_close();
}

static int hook(void)
{
	static const char purpose[] = "following programs and libraries";
	int error = 0;

	errands = tap_allocate_table(MOST_ERRANDS, sizeof(*errands), purpose);
	if (errands)
		matches = tap_allocate_table(tap_table_needs.filter_count + 1, sizeof(*matches),
					     purpose);
	if (!matches)
		return -ENOMEM;
	for (unsigned i = 0; i < tap_table_needs.filter_count && !error; i++)
		error = tap_task_match_open(&matches[i], &tap_table_needs.filters[i]);
	error = error ?: tap_hook_tracepoint("sched_process_exec", on_exec, &exec_hook);
	if (!error && IS_ENABLED(CONFIG_HAVE_SYSCALL_TRACEPOINTS))
		error = tap_hook_tracepoint("sys_exit", on_return, &return_hook);
	return error;
}

static int start(void)
{
	tap_table_memory_open();

	/* First, so that these go by the script's names for them. */
	unsigned ticket = tap_examine_named_files();
	int error = hook();

	if (error)
		stop();
	else
		examine_everything(ticket);
	return error;
}

TAP_SERVICE(user_tables_service, start, stop, .starts_last = true, .serve = tap_supply_serve);

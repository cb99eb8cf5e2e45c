// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Sends a signal to the probed task. Under PREEMPT_RT that takes a lock which sleeps, so a handler
 * only notes the signal. Its CPU's irq_work thread sends it, ahead of any task that is not itself
 * real-time.
 */
#include <linux/irq_work.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "core/mechanism.h"

#ifdef CONFIG_PREEMPT_RT

enum {
	MOST_WAITING = 32
};

/* The CPU's handlers move the head, and its thread the tail. */
struct outbox {
	struct irq_work sender;
	unsigned head, tail;
	struct letter {
		struct task_struct *task;
		int signal;
	} letters[MOST_WAITING];
};

static struct outbox *outboxes; /* by CPU */

static void send_waiting(struct irq_work *work)
{
	struct outbox *box = container_of(work, struct outbox, sender);

	while (box->tail != smp_load_acquire(&box->head)) {
		const struct letter *letter = &box->letters[box->tail % MOST_WAITING];

		send_sig(letter->signal, letter->task, 1);
		put_task_struct(letter->task);
		smp_store_release(&box->tail, box->tail + 1);
	}
}

static int send(struct tap_context *c, int signal)
{
	struct outbox *box = &outboxes[c->cpu];

	if (!irqs_disabled())
		return send_sig(signal, c->task, 1);
	/* A task that is past its exit may be down to its last reference. */
	if (READ_ONCE(c->task->exit_state))
		return 0;
	if (box->head - smp_load_acquire(&box->tail) == MOST_WAITING)
		return -EAGAIN;
	box->letters[box->head % MOST_WAITING] =
		(struct letter){ get_task_struct(c->task), signal };
	smp_store_release(&box->head, box->head + 1);
	irq_work_queue(&box->sender);
	return 0;
}

static int start(void)
{
	outboxes = tap_allocate_table(nr_cpu_ids, sizeof(*outboxes), "signals to be sent");
	for (unsigned cpu = 0; outboxes && cpu < nr_cpu_ids; cpu++)
		init_irq_work(&outboxes[cpu].sender, send_waiting);
	return outboxes ? 0 : -ENOMEM;
}

static void stop(void)
{
	for (unsigned cpu = 0; cpu < nr_cpu_ids; cpu++)
		if (outboxes[cpu].head)
			irq_work_sync(&outboxes[cpu].sender);
	kvfree(outboxes);
}

TAP_SERVICE(raise_service, start, stop);

#else

static int send(struct tap_context *c, int signal)
{
	return send_sig(signal, c->task, 1);
}

#endif

void tap_fn_raise(struct tap_context *c, int64_t signal)
{
	int error = signal >= 0 && signal <= _NSIG ? send(c, signal) : -EINVAL;

	if (error)
		tap_fail(c, "signal %lld cannot be sent: error %d", signal, error);
}

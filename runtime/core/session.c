// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The life of a run: services, begin probes, arming, disarming, end probes. These normally run in
 * staprun's requests; when there is no staprun, a work item ends the run.
 */
#include <linux/irq_work.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <linux/smp.h>
#include <linux/workqueue.h>

#include "arch/arch.h"
#include "compat/irq_work.h"
#include "core/internal.h"

struct tap_gate tap_gate __read_mostly = { .loader_pid = -1 };
atomic_t tap_process_generation;
DEFINE_PER_CPU(struct tap_context *, tap_this_context);

/* Held for each change of phase. */
static DEFINE_MUTEX(tap_phase_lock);
static unsigned tap_starting_steps, tap_arming_steps;
static bool tap_services_are_up;

static void tap_finish_work_function(struct work_struct *work)
{
	tap_session_finish();
}

static DECLARE_WORK(tap_finish_work, tap_finish_work_function);

static void tap_wake_function(struct irq_work *work)
{
	wake_up_all(&tap_waiters);
	if (READ_ONCE(tap_session.is_stopping) && READ_ONCE(tap_session.is_detached))
		queue_work(system_unbound_wq, &tap_finish_work);
}

/* A handler may hold the scheduler's locks, so it cannot wake anyone itself. */
static struct irq_work tap_wake_work = { .func = tap_wake_function };

static void tap_wake_reader(void)
{
	irq_work_queue(&tap_wake_work);
}

/* This one waits for the next tick. Raising an interrupt can take more stack than is left. */
static struct irq_work tap_gentle_wake_work = TAP_LAZY_IRQ_WORK(tap_wake_function);

static noinline void tap_stop_and_wake(struct irq_work *wake)
{
	WRITE_ONCE(tap_session.is_stopping, true);
	smp_mb(); /* pairs with the opening of the gate */
	WRITE_ONCE(tap_gate.is_open, false);
	if (READ_ONCE(tap_session.phase) == TAP_STARTED)
		TAP_EACH_CPU(cpu)
			WRITE_ONCE(cpu->stack_span, 0);
	irq_work_queue(wake);
}

static void tap_request_stop(void)
{
	tap_stop_and_wake(&tap_wake_work);
}

static void tap_request_stop_gently(void)
{
	tap_stop_and_wake(&tap_gentle_wake_work);
}

bool tap_stopping(void)
{
	bool staprun_is_dying =
		current->tgid == tap_session.staprun_pid && fatal_signal_pending(current);

	return READ_ONCE(tap_session.is_stopping) || staprun_is_dying;
}

int tap_target_pid(void)
{
	return tap_session.target_pid;
}

int tap_namespace_pid(void)
{
	return tap_session.namespace_pid;
}

static void tap_wind_up(struct tap_cpu *cpu)
{
	if (cpu->duties & TAP_DUTY_RELEASE)
		cpu->release(&cpu->context);
	tap_commit_output(&cpu->context);
	if (cpu->context.error)
		tap_report_handler_error(&cpu->context);
	if (cpu->duties & TAP_DUTY_METER)
		tap_meter_stop(cpu);
	cpu->duties = 0;
}

static noinline void tap_wind_up_and_vacate(struct tap_cpu *cpu)
{
	tap_wind_up(cpu);
	tap_vacate(cpu);
}

void tap_leave_with_duties(struct tap_context *c)
{
	struct tap_cpu *cpu = tap_cpu_of(c);

	if (unlikely(cpu->duties != TAP_DUTY_OUTPUT || c->error ||
		     tap_batch_is_empty(&cpu->writer)))
		return tap_wind_up_and_vacate(cpu);
	if (unlikely(tap_publish_batch(&cpu->writer)))
		return tap_wind_up_and_vacate(cpu);
	cpu->duties = 0;
	tap_vacate(cpu);
}

/* Handlers run with interrupts off, so a CPU that answers has left any that it was in. */
static void tap_wait_for_handlers(void)
{
	kick_all_cpus_sync();
	TAP_EACH_CPU(cpu)
		while (READ_ONCE(cpu->is_busy)) /* on its way offline */
			cpu_relax();
	smp_mb();
}

static void tap_run_alone(const struct tap_site *site, long actions)
{
	struct tap_cpu *cpu = tap_this_cpu();

	cpu->writer.may_sleep = true;
	tap_prepare(&cpu->context, site, 0);
	tap_describe_hit(&cpu->context, NULL, NULL, NULL, TAP_FRAME_NONE);
	cpu->countdown--;
	tap_meter_start(cpu);
	cpu->meter.actions_in_store = actions;
	site->handler(&cpu->context);
	tap_wind_up(cpu);
	cpu->writer.may_sleep = false;
	cond_resched();
}

static bool tap_run_begin_probe(const struct tap_site *site)
{
	tap_run_alone(site, tap_script.limits.max_action_interruptible);
	return !tap_stopping();
}

static bool tap_run_last_probe(const struct tap_site *site)
{
	bool was_aborting = tap_session.is_aborting;
	long actions;

	if (__builtin_add_overflow(tap_script.limits.max_action_interruptible,
				   tap_script.end_actions, &actions))
		actions = LONG_MAX;
	tap_run_alone(site, actions);
	return tap_session.is_aborting == was_aborting;
}

static void tap_run_moment(enum tap_moment moment)
{
	for (unsigned i = 0; i < tap_script.group_count; i++) {
		const struct tap_site_group *group = &tap_script.groups[i];

		if (group->mechanism->run_alone)
			group->mechanism->run_alone(
				tap_script.sites + group->first, group->count, moment,
				moment == TAP_BEGIN ? tap_run_begin_probe : tap_run_last_probe);
	}
}

static int tap_refuse_parameter(const char *value, const struct kernel_param *parameter)
{
	return -EINVAL;
}

const struct kernel_param_ops tap_service_marker = { .set = tap_refuse_parameter };

static const struct tap_service *tap_service_at(unsigned index)
{
	const struct kernel_param *parameter = &THIS_MODULE->kp[index];

	return parameter->ops == &tap_service_marker ? parameter->arg : NULL;
}

/* As with arming, there are two rounds. Returns the service that a step starts, or NULL. */
static __cold const struct tap_service *tap_service_at_step(unsigned step)
{
	bool is_second_round = step >= THIS_MODULE->num_kp;
	const struct tap_service *service =
		tap_service_at(is_second_round ? step - THIS_MODULE->num_kp : step);

	return service && service->starts_last == is_second_round ? service : NULL;
}

static __cold long tap_ask_services(unsigned request, void __user *argument)
{
	long result = -ENOTTY;

	for (unsigned i = 0; i < THIS_MODULE->num_kp && result == -ENOTTY; i++) {
		const struct tap_service *service = tap_service_at(i);

		if (service && service->serve)
			result = service->serve(request, argument);
	}
	return result;
}

/* What failed has usually said why. */
static void tap_note_failure(const char *action, int error)
{
	if (!tap_session.has_failed && !tap_stopping())
		tap_report(TAP_ERROR, "cannot %s (error %d)", action, error);
	tap_request_stop();
}

static bool tap_start_services(void)
{
	for (; tap_starting_steps < 2 * THIS_MODULE->num_kp; tap_starting_steps++) {
		const struct tap_service *service = tap_service_at_step(tap_starting_steps);
		int error = service && service->start ? service->start() : 0;

		if (error) {
			tap_note_failure("start the runtime", error);
			return false;
		}
	}
	return true;
}

static void tap_stop_services(void)
{
	while (tap_starting_steps) {
		const struct tap_service *service = tap_service_at_step(--tap_starting_steps);

		if (service && service->stop)
			service->stop();
	}
}

/*
 * Arming goes through the groups twice: for the others, then for those that arm last. Returns the
 * group that a step arms, or NULL.
 */
static const struct tap_site_group *tap_group_at_step(unsigned step)
{
	bool is_second_round = step >= tap_script.group_count;
	const struct tap_site_group *group =
		&tap_script.groups[is_second_round ? step - tap_script.group_count : step];

	return group->mechanism->arm && group->mechanism->arms_last == is_second_round ? group
										       : NULL;
}

static void tap_arm_until(unsigned end)
{
	for (; tap_arming_steps < end && !tap_stopping(); tap_arming_steps++) {
		const struct tap_site_group *group = tap_group_at_step(tap_arming_steps);
		int error =
			group ? group->mechanism->arm(tap_script.sites + group->first, group->count)
			      : 0;

		if (error) {
			tap_note_failure("arm the probes", error);
			return;
		}
	}
}

static void tap_open_gate(void)
{
	TAP_EACH_CPU(cpu)
		cpu->min_stack = tap_gate.min_stack;
	/* A hit reads these in no order, and must never see the span without the minimum. */
	kick_all_cpus_sync();
	WRITE_ONCE(tap_gate.is_open, true);
	TAP_EACH_CPU(cpu)
		WRITE_ONCE(cpu->stack_span, tap_gate.stack_span);
}

static void tap_arm(void)
{
	tap_arm_until(tap_script.group_count);
	if (!tap_stopping())
		tap_open_gate();
	smp_mb(); /* pairs with tap_request_stop() */
	tap_arm_until(2 * tap_script.group_count);
	if (tap_stopping())
		tap_request_stop();
}

static void tap_disarm(void)
{
	bool any = false;

	tap_wait_for_handlers();
	while (tap_arming_steps) {
		const struct tap_site_group *group = tap_group_at_step(--tap_arming_steps);

		if (group) {
			group->mechanism->disarm();
			any = true;
		}
	}
	if (any)
		synchronize_rcu_expedited();
}

/* Returns 0 if the caller's namespace has no such process. */
static int tap_global_pid(int pid)
{
	int global;

	rcu_read_lock();
	global = pid > 0 ? pid_nr(find_vpid(pid)) : 0;
	rcu_read_unlock();
	return global;
}

static int tap_take_settings(struct tap_set_up *request)
{
	int target = tap_global_pid(request->target_pid);
	int namespace = tap_global_pid(request->namespace_pid);

	if (request->namespace_pid && !namespace) {
		snprintf(request->failure, sizeof(request->failure), "-N %d: no such process",
			 request->namespace_pid);
		return -ESRCH;
	}
	/* The script runs whether or not its target does. */
	tap_session.target_pid = target ?: request->target_pid;
	tap_session.namespace_pid = namespace ?: target ?: current->tgid;
	request->remote_uri[sizeof(request->remote_uri) - 1] = '\0';
	request->zone_name[sizeof(request->zone_name) - 1] = '\0';
	tap_session.settings = *request;
	tap_session.flags = request->flags;
	return 0;
}

static int tap_session_set_up(struct tap_set_up *request)
{
	int error = -EALREADY;

	mutex_lock(&tap_phase_lock);
	if (tap_session.phase == TAP_LOADED) {
		error = tap_take_settings(request) ?: tap_memory_set_up(request);
		if (error)
			tap_memory_free();
		else
			smp_store_release(&tap_session.phase, TAP_READY);
	}
	mutex_unlock(&tap_phase_lock);
	return error;
}

static int tap_session_attach(struct tap_attachment *attachment)
{
	if (mutex_lock_killable(&tap_phase_lock))
		return -EINTR;
	if (tap_session.is_detached) {
		WRITE_ONCE(tap_session.is_detached, false);
		/* No ring may be overwritten once the reader is in it. */
		kick_all_cpus_sync();
	}
	tap_session.flags = attachment->flags;
	TAP_EACH_CPU(cpu)
		cpu->writer.wants_origins = attachment->flags & TAP_WITH_ORIGINS;
	tap_session.staprun_pid = current->tgid;
	tap_gate.loader_pid = attachment->flags & TAP_TRACE_SELF ? -1 : current->tgid;
	atomic_inc_return(&tap_process_generation);
	tap_rings_attach(attachment);
	mutex_unlock(&tap_phase_lock);
	return 0;
}

static __cold int tap_session_start(void)
{
	int error = -EALREADY;

	mutex_lock(&tap_phase_lock);
	if (tap_session.phase == TAP_READY) {
		WRITE_ONCE(tap_session.phase, TAP_STARTED);
		tap_meter_set_up();
		tap_reserve_stack(TAP_ARCH_BUILT_IN_STACK);
		tap_services_are_up = tap_start_services();
		if (tap_services_are_up)
			tap_run_moment(TAP_BEGIN);
		if (!tap_stopping())
			tap_arm();
		error = tap_stopping() ? -ECANCELED : 0;
	}
	mutex_unlock(&tap_phase_lock);
	return error;
}

static __cold void tap_end_script(void)
{
	tap_disarm();
	tap_report_too_many_skips();
	if (tap_services_are_up && !tap_session.is_aborting)
		tap_run_moment(TAP_END);
	if (tap_services_are_up && tap_session.is_aborting)
		tap_run_moment(TAP_ON_ERROR);
	tap_stop_services();

	TAP_EACH_CPU(cpu)
		tap_flush_loss(&cpu->writer);
	tap_message_writer.may_sleep = true;
	tap_report_timings();
	tap_report_totals();
	tap_flush_loss(&tap_message_writer);
}

static void tap_session_finish(void)
{
	mutex_lock(&tap_phase_lock);
	if (tap_session.phase == TAP_STARTED) {
		tap_request_stop();
		tap_end_script();
		WRITE_ONCE(tap_session.phase, TAP_FINISHED);
	}
	mutex_unlock(&tap_phase_lock);
}

/* The caller may be a dying process, which is no place to run end probes. */
static void tap_session_finish_unattended(void)
{
	if (READ_ONCE(tap_session.phase) != TAP_STARTED)
		return;
	tap_request_stop();
	queue_work(system_unbound_wq, &tap_finish_work);
	flush_work(&tap_finish_work);
}

static __cold void tap_session_destroy(void)
{
	tap_session_finish_unattended();
	/* Waits for a finish that is under way; after that nothing asks for a wake-up. */
	tap_session_finish();
	irq_work_sync(&tap_wake_work);
	irq_work_sync(&tap_gentle_wake_work);
	cancel_work_sync(&tap_finish_work);
	tap_memory_free();
}

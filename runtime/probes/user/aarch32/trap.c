// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Serves our breakpoints. The kernel exports no hook for undefined instructions, so a kprobe waits
 * where it is about to send SIGILL, and sends the call to on_trap() instead. That runs as the
 * thread itself and may sleep. It runs the handlers and the covered instruction, so that nothing is
 * ever single-stepped, and no signal is raised.
 *
 * Scripts share no symbols, but their kprobes on one instruction are in one list. That is how each
 * finds a bit of its own in the breakpoints, and how it passes a trap on to the others that want
 * it.
 */
// needs: probes/user/aarch32/emulate
#include <linux/delay.h>
#include <linux/kprobes.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

#include "core/mechanism.h"
#include "probes/user/aarch32/breakpoint.h"
#include "probes/user/aarch32/emulate.h"

/* Running scripts of different releases must agree on struct server, or differ in this. */
#define SERVER_VERSION 0x74617001UL

struct trap {
	struct tap_a32_step step;
	bool is_set; /* the breakpoint is still there */
	unsigned unserved; /* the scripts that have yet to be asked */
};

struct server {
	struct kprobe kprobe;
	unsigned long seal; /* its own address, plus the version */
	unsigned bit;
	bool is_open;
	atomic_t users;
	bool (*serve)(struct trap *trap); /* false if it has no place there */
};

static struct server own;

unsigned tap_a32_own_bit(void)
{
	return own.bit;
}

/* The caller holds the RCU lock, and our own kprobe is registered. */
static struct server *other_server(unsigned bit)
{
	struct server *server;
	unsigned long seal;

	list_for_each_entry_rcu(server, &own.kprobe.list, kprobe.list)
		if (!get_kernel_nofault(seal, &server->seal) &&
		    seal == (unsigned long)server + SERVER_VERSION && READ_ONCE(server->bit) == bit)
			return server;
	return NULL;
}

static bool ask_others(struct trap *trap)
{
	bool is_served = false;

	while (trap->unserved && !is_served) {
		unsigned bit = trap->unserved & -trap->unserved;

		trap->unserved &= ~bit;
		rcu_read_lock();

		struct server *server = other_server(bit);

		if (server && !READ_ONCE(server->is_open))
			server = NULL;
		if (server)
			atomic_inc(&server->users);
		rcu_read_unlock();
		if (server) {
			is_served = server->serve(trap);
			atomic_dec(&server->users);
		}
	}
	return is_served;
}

/* A probe stays silent on an instruction that its condition skips, but not on a branch. */
static bool is_hit(const struct tap_place *place, struct pt_regs *regs)
{
	const struct tap_a32_instruction *instruction = place->spot.instruction;

	if (tap_a32_will_run(instruction, regs))
		return true;
	if (instruction->flags & TAP_A32_THUMB)
		return instruction->condition != TAP_A32_ALWAYS;
	return instruction->operation == TAP_A32_BRANCH || !place->uses || !place->uses->probe ||
	       place->uses->probe->data->is_entry;
}

static bool has_own_instruction(const struct tap_place *place, unsigned long address)
{
	const struct tap_a32_instruction *instruction = place->spot.instruction;
	u32 word;
	u16 half;

	if (instruction->flags & TAP_A32_THUMB)
		return !get_user(half, (u16 __user *)address) && half == (u16)instruction->encoding;
	return !get_user(word, (u32 __user *)address) && word == instruction->encoding;
}

static bool serve(struct trap *trap)
{
	struct pt_regs *regs = trap->step.regs;
	unsigned long address = instruction_pointer(regs);

	/* Without the breakpoint, what was last seen at the address may be out of date. */
	if (!trap->is_set)
		tap_places_forget();

	const struct tap_place *place = tap_place_at_breakpoint(address);

	if (!place || !place->spot.instruction)
		return false;

	/* Trying again would never end if it is the program's own instruction that traps. */
	if (!trap->is_set && tap_place_may_rest(place) && has_own_instruction(place, address)) {
		trap->step.instruction = place->spot.instruction;
		tap_a32_emulate(&trap->step);
		return true;
	}
	/* It was taken out just now, so the thread can try again. */
	if (!trap->is_set)
		return READ_ONCE(tap_a32_is_removing);
	if (place->duties.is_start)
		tap_a32_patch_current();
	if (is_hit(place, regs))
		tap_place_reached(place, regs);
	if (!trap->unserved || !ask_others(trap)) {
		trap->step.instruction = place->spot.instruction;
		tap_a32_emulate(&trap->step);
	}
	if (place->duties.exit_of && trap->step.outcome == TAP_A32_JUMPED)
		tap_place_left(place, regs, address);
	return true;
}

/* With faults disabled, every script's kprobe lets the call through. */
static noinline int send_signal_for_fault(int signal, int code, unsigned long address)
{
	int (*send)(int, int, void __user *) =
		(void *)((unsigned long)own.kprobe.addr | ((unsigned long)serve & 1));

	pagefault_disable();

	int error = send(signal, code, (void __user *)address);

	pagefault_enable();
	return error;
}

/* The signal that the processor's own attempt would have brought. */
static noinline int report_fault(const struct tap_a32_step *step)
{
	bool is_write = step->outcome == TAP_A32_WRITE_FAULT;
	int signal = SIGSEGV, code = SEGV_MAPERR;

	mmap_read_lock(current->mm);

	const struct vm_area_struct *mapping = find_vma(current->mm, step->fault_address);

	if (mapping && mapping->vm_start <= step->fault_address) {
		bool is_allowed = mapping->vm_flags & (is_write ? VM_WRITE : VM_ACCESS_FLAGS);

		signal = is_allowed ? SIGBUS : SIGSEGV;
		code = is_allowed ? BUS_ADRERR : SEGV_ACCERR;
	}
	mmap_read_unlock(current->mm);
	tap_a32_note_fault(step->fault_address, is_write);
	return send_signal_for_fault(signal, code, step->fault_address);
}

/* Runs in place of force_sig_fault(). */
static int on_trap(int signal, int code, void __user *address)
{
	struct trap trap = { .step.regs = current_pt_regs() };
	unsigned scripts = tap_a32_scripts_at(instruction_pointer(trap.step.regs),
					      tap_a32_status(trap.step.regs) & TAP_A32_THUMB_STATE);
	int error = 0;

	trap.is_set = scripts;
	scripts = scripts ?: TAP_A32_ALL_SCRIPTS;
	trap.unserved = scripts & ~own.bit;
	if (!(((scripts & own.bit) && serve(&trap)) || ask_others(&trap)) ||
	    trap.step.outcome == TAP_A32_UNDEFINED)
		error = send_signal_for_fault(signal, code, (unsigned long)address);
	else if (trap.step.outcome > TAP_A32_JUMPED && !fatal_signal_pending(current))
		error = report_fault(&trap.step);
	atomic_dec(&own.users);
	return error;
}

static int divert(struct kprobe *kprobe, struct pt_regs *regs)
{
	if ((int)*tap_arch_register(regs, false, 0) != SIGILL ||
	    (int)*tap_arch_register(regs, false, 1) != ILL_ILLOPC || pagefault_disabled() ||
	    !tap_a32_is_running(current_pt_regs()) || !READ_ONCE(own.is_open))
		return 0;
	atomic_inc(&own.users);
	instruction_pointer_set(regs, tap_arch_code_address(on_trap));
	return 1;
}

/* Having this keeps the kprobe from becoming a jump, which could not divert the call. */
static void after_step(struct kprobe *kprobe, struct pt_regs *regs, unsigned long flags)
{
}

/* Two scripts that start together may both pass over a bit, but cannot both take it. */
static bool claim_bit(void)
{
	for (unsigned bit = 1; bit < TAP_A32_ALL_SCRIPTS; bit *= 2) {
		smp_store_mb(own.bit, bit);
		rcu_read_lock();

		bool is_free = !other_server(bit);

		rcu_read_unlock();
		if (is_free)
			return true;
	}
	WRITE_ONCE(own.bit, 0);
	return false;
}

int tap_a32_traps_start(void)
{
	own.kprobe = (struct kprobe){ .symbol_name = "force_sig_fault",
				      .pre_handler = divert,
				      .post_handler = after_step };
	own.seal = (unsigned long)&own + SERVER_VERSION;
	own.serve = serve;

	int error = register_kprobe(&own.kprobe);

	if (error) {
		tap_report(
			TAP_ERROR,
			"cannot probe 32-bit ARM code: the kernel refuses a kprobe on %s (error %d)",
			own.kprobe.symbol_name, -error);
		return error;
	}
	if (!memcmp((void *)tap_arch_code_address(own.kprobe.addr), &own.kprobe.opcode,
		    sizeof(own.kprobe.opcode)))
		tap_report(
			TAP_ERROR,
			"cannot probe 32-bit ARM code while kprobes are turned off; write 1 to /sys/kernel/debug/kprobes/enabled");
	else if (!claim_bit())
		tap_report(
			TAP_ERROR,
			"%d other scripts are probing 32-bit ARM code, and no more can; end one of them",
			TAP_A32_SCRIPTS);
	if (!own.bit) {
		unregister_kprobe(&own.kprobe);
		return -EBUSY;
	}
	WRITE_ONCE(own.is_open, true);
	return 0;
}

void tap_a32_traps_stop(void)
{
	WRITE_ONCE(own.is_open, false);
	synchronize_rcu();
	while (atomic_read(&own.users))
		msleep(1);
	unregister_kprobe(&own.kprobe);
	tap_wait_for_preempted();
}

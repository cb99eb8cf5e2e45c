// SPDX-License-Identifier: GPL-2.0-or-later
/* The instructions of programs that have breakpoints, and what is done at each. */
#pragma once

#include "compat/uprobe.h"
#include "services/task_filter.h"
#include "tap/script.h"
#include "tap/user.h"

struct tap_call;

struct tap_user_probe {
	const struct tap_site *site;
	const struct tap_uprobe_site *data;
	const struct tap_task_match *match;
	struct tap_task_match own_match;
};

enum tap_role {
	TAP_ROLE_HIT,
	TAP_ROLE_CALL, /* the entry of a call whose return is awaited */
	TAP_ROLE_BODY, /* the end of its prologue */
	TAP_ROLE_EXIT, /* a return instruction of such a call */
	TAP_ROLE_LONE_EXIT, /* one for which no entry is noted */
	TAP_ROLE_SETJMP,
	TAP_ROLE_LOOP, /* a jump back to a function's start, or what follows that jump */
};

struct tap_use {
	const struct tap_user_probe *probe;
	enum tap_role role;
	struct tap_use *next; /* in the script's order */
};

/* The next use of the same place that follows calls, or NULL. */
static inline const struct tap_use *tap_next_fellow(const struct tap_use *use)
{
	do
		use = use->next;
	while (use && use->role != TAP_ROLE_CALL);
	return use;
}

/* What is done at a place besides its uses. It is the same in every copy of a file. */
struct tap_duties {
	const struct tap_user_probe *exit_of; /* one of the probes that return here, or NULL */
	unsigned long semaphore, semaphore_offset;
	bool is_start; /* of its image, whose semaphores can be raised from then on */
	bool heads_loop, turns_loop, leaves_loop;
};

struct tap_place {
	struct inode *inode;
	unsigned long offset;
	struct tap_place *next_in_bucket, *next;
	struct tap_user_spot spot;
	struct tap_use *uses;
	struct tap_duties duties;
	bool is_destination; /* some call has been expected to return here */
	bool follows_setjmp;
	struct file *file; /* held; NULL for a destination in ARM code, whose image holds it */

	/* For a uprobe. */
	struct uprobe_consumer consumer;
	struct tap_uprobe_handle handle;
	bool is_registered, is_resting;
	bool is_plain; /* see repeat.c */
};

/* Each of these may sleep, and is concerned only with the places whose spots name it. */
struct tap_breakpoints {
	int (*arm)(void);
	void (*disarm)(void);
	/* For the places that have been added in a further copy of a file. */
	void (*arm_copy)(unsigned copy);
	/* The place at an address that a call will return to, armed in this process; or NULL. */
	struct tap_place *(*watch)(unsigned long address);
	void (*follow_conditions)(void);
};

extern const struct tap_breakpoints tap_uprobes;

/* Where the current process has an address of code. */
struct tap_code_location {
	struct inode *inode;
	unsigned long offset;
	struct file *file; /* held, if that was asked for */
};

/* places.c. Places are only ever added, so they can be found and listed without a lock. */
int tap_places_open(unsigned expected);
void tap_places_close(void);
struct tap_place *tap_place_find(const struct inode *inode, unsigned long offset);
/* The one that is there already, or a new one. NULL without memory. */
struct tap_place *tap_place_add(struct inode *inode, unsigned long offset,
				const struct tap_user_spot *spot);
struct tap_place *tap_first_place(void);
/* False unless it is a file's code, in a private mapping. */
bool tap_locate_code(unsigned long address, bool holds_file, struct tap_code_location *location);

/*
 * The place at an address of the current process, or NULL. Answers are remembered until
 * tap_places_forget(), so the caller must know that there is a breakpoint at the address now.
 */
struct tap_place *tap_place_at_breakpoint(unsigned long address);
void tap_places_forget(void);

#define tap_for_each_place(place, kind)                                               \
	for (struct tap_place *place = tap_first_place(); place; place = place->next) \
		if (place->spot.breakpoints == (kind))

/* code.c. Whether a process needs the breakpoint; true too where its task cannot be told. */
bool tap_place_is_wanted(const struct tap_place *place, struct mm_struct *mm);

/* Whether conditions allow the place to be disarmed at all, and whether they do so now. */
bool tap_place_may_rest(const struct tap_place *place);
bool tap_place_rests(const struct tap_place *place);

/* reinstall.c. Between these, `follow` is called for each new copy of a file, before it is run. */
void tap_reinstalls_start(void (*follow)(unsigned copy));
void tap_reinstalls_stop(void);

/* hit.c. Before the instruction; and for an exit, with the registers as it leaves them. */
void tap_place_reached(const struct tap_place *place, struct pt_regs *regs);
void tap_place_left(const struct tap_place *place, struct pt_regs *regs, unsigned long from);
/* Runs the handlers of the further probes that a plain call stands for. */
void tap_run_fellows(struct tap_call *call, struct pt_regs *regs);

/* repeat.c. For a script that has a watcher. */
int tap_repeats_start(void);
void tap_repeats_stop(void);

/* uprobe.c. For a place that has gained a task which the short way would leave undone. */
void tap_place_go_long_way(struct tap_place *place);

/* Where a destination can seldom take a probe, the kernel's trampoline serves if it is harmless. */
#define tap_uses_trampoline(data) (tap_arch_steps_badly() && (data)->tolerates_trampoline)
void tap_trampoline_reached(struct pt_regs *regs);

unsigned long tap_return_address(const struct tap_uprobe_site *data, struct pt_regs *regs);

/* Set while arming: one of the probes of TAP_RETURN_BY_DESTINATION, or NULL. */
extern const struct tap_uprobe_site *tap_watcher;

/* A probe in the C library must not feed on staprun's own printing. */
#define tap_is_traced(probe, task, mm) \
	((task)->tgid != tap_gate.loader_pid && tap_process_matches((probe)->match, task, mm))

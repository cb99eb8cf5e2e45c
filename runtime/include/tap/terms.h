// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The numbers that an elaborated program uses in its sites and passes to built-ins. They belong to
 * no back end: the translator and every runtime take them from here.
 */
#pragma once

enum tap_space {
	TAP_KERNEL,
	TAP_USER
};

enum tap_moment {
	TAP_BEGIN,
	TAP_END,
	TAP_ON_ERROR
};

enum {
	/* Nanoseconds. A faster timer would leave a slow board no time for anything else. */
	TAP_SHORTEST_PERIOD = 100000
};

enum {
	TAP_ABSOLUTE = 0 /* the section that starts at address 0, and the image that holds it */
};

/* An exported function of every kernel: the kernel's only section is taken to start there. */
#define TAP_KERNEL_ANCHOR register_module_notifier
#define TAP_QUOTED(name) #name
#define TAP_NAME_OF(macro) TAP_QUOTED(macro)

enum {
	/* The names of printed values, under --named-events. */
	TAP_FIELD_NAMES_VERSION = 1,
	TAP_LONGEST_FIELD_NAME = 48,
};

enum tap_kprobe_kind {
	TAP_KPROBE_RETURN,
	TAP_KPROBE_ENTRY,
	TAP_KPROBE_STATEMENT,
};

enum {
	/* A tracepoint's arguments reach a handler as the words in which they were passed. */
	TAP_TRACEPOINT_MOST_WORDS = 20
};

enum tap_netfilter_variable {
	TAP_NETFILTER_HOOKNUM,
	TAP_NETFILTER_SKB,
	TAP_NETFILTER_IN,
	TAP_NETFILTER_OUT,
	TAP_NETFILTER_VERDICT,
};

enum tap_syscall_selection {
	TAP_SELECT_CALL, /* every form of call `index` */
	TAP_SELECT_FORM,
	TAP_SELECT_MULTIPLEXER, /* call `index`, even where it stands for another call */
	TAP_SELECT_ALL,
};

/* Parts of a system call's argument that have variables of their own. */
enum tap_syscall_part {
	TAP_PART_FAMILY,
	TAP_PART_HOST,
	TAP_PART_PORT,
	TAP_PART_FLOW,
	TAP_PART_SCOPE,
};

/* In place of a register's number: Go keeps the running goroutine just below the thread pointer. */
enum {
	TAP_GOROUTINE_IN_THREAD = 255
};

/* How the return of a function in a program is seen. None of the ways changes its stack. */
enum tap_return_way {
	TAP_NO_RETURN_PROBE,
	TAP_RETURN_BY_OWN_EXITS, /* at return instructions that only this function's calls reach */
	TAP_RETURN_BY_SHARED_EXITS, /* at ones that others reach too, so its entry is noted */
	TAP_RETURN_BY_DESTINATION, /* at the place that each call will return to */
};

enum tap_process_event {
	TAP_PROCESS_BEGIN,
	TAP_PROCESS_END,
	TAP_THREAD_BEGIN,
	TAP_THREAD_END,
};

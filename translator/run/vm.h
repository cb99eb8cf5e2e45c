// SPDX-License-Identifier: GPL-2.0-or-later
/* A running guest with a shell that obeys us, and a watch on the health of its kernel. */
#pragma once

#include <poll.h>

#include "run/console.h"
#include "run/qemu.h"
#include "run/shell.h"

enum vm_health {
	VM_RUNNING,
	VM_ENDED,
	VM_HUNG
};

struct vm {
	struct diag *diag;
	struct qemu qemu;
	struct shell shell;
	struct console console;
	struct marked_stream errors; /* copied to our standard error */
	bool expects_errors;
	bool uses_usb;
	enum vm_health health;
	unsigned silent_seconds, patience_seconds;
};

/*
 * Resumes the guest that is saved under `key`, saving it first if need be. It boots afresh if
 * that fails or `key` is NULL. The shares are mounted. False after an error.
 */
bool vm_start(struct diag *diag, struct vm *vm, const struct qemu_config *config,
	      const struct cache *cache, const char *key);

/* Starts a shell command whose standard error becomes ours. shell_finish() awaits its status. */
void vm_start_command(struct vm *vm, const char *command);

/* The redirection that gives a command the stream port as its standard input. */
const char *vm_stream_redirection(const struct vm *vm);

/* Tends the guest for a second at most. True if any of up to two `watched` became readable. */
bool vm_wait(struct vm *vm, struct pollfd *watched, size_t count);

/* Stops the guest. If its kernel warned, crashed or hung, shows the console and returns false. */
bool vm_stop(struct vm *vm);

// SPDX-License-Identifier: GPL-2.0-or-later
/* One QEMU process and the sockets that lead into it. It leaves nothing in the file system. */
#pragma once

#include "common/subprocess.h"
#include "run/boot_files.h"

/* A directory of the host's that the guest can mount, under the tag "shareINDEX". */
struct share {
	const char *host_path;
	const char *guest_path;
	bool is_writable;
	const char *commands; /* for the guest to run once it is mounted; or NULL */
};

struct qemu_config {
	const struct machine_model *model;
	const char *program;
	const char *file_server; /* for the shares of a machine without virtio */
	const char *image, *device_tree;
	struct buffer initramfs;
	unsigned cpus, memory_mib;
	bool use_kvm;
	VEC(struct share) shares;
	string_vec extra_arguments; /* an -append among them adds to our kernel arguments */
};

/* Of a board with fixed memory, the kernel may be told to use less. */
static inline unsigned qemu_memory_mib(const struct qemu_config *config)
{
	return config->model->fixed_memory_mib ?: config->memory_mib;
}

/* The ports are numbered as guest-init expects. */
enum qemu_channel {
	QEMU_CONSOLE,
	QEMU_CONTROL_PORT,
	QEMU_STREAM_PORT,
	QEMU_ERRORS_PORT,
	QEMU_MONITOR,
	QEMU_CHANNEL_COUNT
};

enum qemu_mode {
	QEMU_BOOT,
	QEMU_BOOT_TO_SAVE, /* its memory is the state file itself */
	QEMU_RESUME, /* its memory is a private mapping of that file */
};

struct qemu {
	pid_t process; /* 0 when it is not running */
	int channels[QEMU_CHANNEL_COUNT];
	int messages; /* a file that takes QEMU's own output */
	int state_number; /* QEMU's own descriptor for the state file */
	VEC(pid_t) servers; /* what a machine without virtio needs beside QEMU */
};

/* The arguments that decide what the guest sees. A saved machine is valid only for the same. */
string_vec qemu_machine_arguments(struct arena *arena, const struct qemu_config *config);

/* `state` is the state file's descriptor, unused by QEMU_BOOT. False after an error. */
bool qemu_start(struct diag *diag, struct qemu *qemu, const struct qemu_config *config,
		enum qemu_mode mode, int state);

const char *qemu_messages(struct arena *arena, const struct qemu *qemu);
/* Sends a command to the monitor, and awaits no answer. */
void qemu_tell(const struct qemu *qemu, const char *command);

void qemu_stop(struct qemu *qemu);

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The way into a machine that has no virtio: a USB network adapter, on a network that leads only
 * to our own sockets. Each port and each share is one TCP connection; guest-usb is the other end.
 */
#pragma once

#include "run/qemu.h"

/* What guest-usb says on the console once it waits for the adapter. */
#define USB_LINK_AWAITED "init: waiting for the USB adapter"

static inline bool usb_link_is_used(const struct machine_model *model)
{
	return !model->virtio_bus;
}

/* The path of the 9P server; NULL after an error. */
const char *usb_link_find_server(struct diag *diag);

/*
 * Starts a server for each share, and adds the network to QEMU's `command`. `theirs` gets the
 * descriptors that QEMU inherits. False, with errno set, if that fails.
 */
bool usb_link_open(struct arena *arena, struct qemu *qemu, const struct qemu_config *config,
		   struct subprocess *command, int *theirs);

/*
 * QEMU stops dead while a forwarded connection is not read, which a pager may do for minutes. This
 * has the stream queued instead. False, with errno set, if that fails.
 */
bool usb_link_cushion_stream(struct arena *arena, struct qemu *qemu);

/* QEMU can neither save nor resume a machine that has the adapter, so it comes afterwards. */
void usb_link_plug_in(const struct qemu *qemu);

/* The start of the guest's command that mounts a share; more options may follow a comma. */
const char *usb_link_mount_command(struct arena *arena, size_t share);

// SPDX-License-Identifier: GPL-2.0-or-later
/* Forwards the guest's connections to our sockets, and runs diod to serve its shares. */
#include "run/usb_link.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/file.h"
#include "run/cushion.h"

/* Only QEMU's private network knows this address. */
#define HOST "10.0.2.100"

/* A directory's own name might not survive the commas of mount options. */
#define EXPORT "/proc/self/cwd/."

enum {
	FIRST_SHARE_PORT = 100
};

const char *usb_link_find_server(struct diag *diag)
{
	const char *server = path_find_program(diag->arena, "diod")
				     ?: path_find_program(diag->arena, "/usr/sbin/diod");

	if (!server)
		diag_error(diag, NULL,
			   "this guest needs diod to see your files; install the package diod");
	return server;
}

/* Given a connection, diod listens nowhere. */
static pid_t start_server(struct arena *arena, const struct qemu *qemu, const char *program,
			  const struct share *share, int connection)
{
	struct subprocess server = {
		.directory = share->host_path,
		.input = connection,
		.output = connection,
		.errors = qemu->messages,
		.own_process_group = true,
		.dies_with_parent = true,
	};

	subprocess_add(arena, &server, program, "--foreground", "--config-file=/dev/null",
		       "--logdest=stderr", "--rfdno=0", "--wfdno=1", "--nwthreads=2", "--no-auth",
		       "--allsquash", "--squashuser=root", "--export=" EXPORT,
		       share->is_writable ? NULL : "--export-opts=ro", NULL);
	return subprocess_start(arena, &server);
}

bool usb_link_open(struct arena *arena, struct qemu *qemu, const struct qemu_config *config,
		   struct subprocess *command, int *theirs)
{
	struct buffer network = { .arena = arena };

	buffer_add_text(&network, "user,id=usb-link,restrict=on,ipv6=off");
	for (int port = QEMU_CONTROL_PORT; port <= QEMU_ERRORS_PORT; port++)
		buffer_printf(&network, ",guestfwd=tcp:" HOST ":%d-chardev:channel%d", port, port);
	for (size_t i = 0; i < config->shares.count; i++) {
		int ends[2];

		if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
			return false;
		pid_t server = start_server(arena, qemu, config->file_server,
					    &config->shares.items[i], ends[0]);

		close(ends[0]);
		theirs[i] = ends[1];
		if (server < 0)
			return false;
		VEC_PUSH(arena, &qemu->servers, server);
		subprocess_add(arena, command, "-chardev",
			       arena_printf(arena, "socket,id=share%zu,fd=%d", i, ends[1]), NULL);
		buffer_printf(&network, ",guestfwd=tcp:" HOST ":%zu-chardev:share%zu",
			      FIRST_SHARE_PORT + i, i);
	}
	for (size_t i = 0; i < config->shares.count; i++)
		fcntl(theirs[i], F_SETFD, 0);
	subprocess_add(arena, command, "-netdev", buffer_text(&network), NULL);
	return true;
}

bool usb_link_cushion_stream(struct arena *arena, struct qemu *qemu)
{
	pid_t cushion = cushion_insert(&qemu->channels[QEMU_STREAM_PORT]);

	if (cushion > 0)
		VEC_PUSH(arena, &qemu->servers, cushion);
	return cushion > 0;
}

void usb_link_plug_in(const struct qemu *qemu)
{
	qemu_tell(qemu, "{'execute': 'device_add', 'arguments': "
			"{'driver': 'usb-net', 'netdev': 'usb-link', 'port': '1'}}");
}

const char *usb_link_mount_command(struct arena *arena, size_t share)
{
	return arena_printf(
		arena,
		"nsenter -n/.tap/link mount -t 9p " HOST
		" -o trans=tcp,port=%zu,msize=65536,access=any,uname=root,aname=" EXPORT,
		FIRST_SHARE_PORT + share);
}

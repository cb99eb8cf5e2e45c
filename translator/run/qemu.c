// SPDX-License-Identifier: GPL-2.0-or-later
/* QEMU's command line. Files and sockets reach it as inherited descriptors. */
#include "run/qemu.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/file.h"
#include "common/text.h"
#include "run/usb_link.h"

/* Warnings reach the console, and anything worse ends the guest rather than leaving it stuck. */
static const char kernel_arguments[] =
	"loglevel=5 panic=-1 oops=panic softlockup_panic=1 hung_task_panic=1 "
	"sysctl.kernel.panic_on_rcu_stall=1 panic_print=64 cryptomgr.notests cma=0";

#define ADD(...) subprocess_add(arena, command, __VA_ARGS__, NULL)

static const char *option_value(struct arena *arena, const char *text)
{
	struct buffer escaped = { .arena = arena };

	for (; *text; text++)
		buffer_add(&escaped, *text == ',' ? ",," : text, *text == ',' ? 2 : 1);
	return buffer_text(&escaped);
}

static void add_devices(struct arena *arena, struct subprocess *command,
			const struct qemu_config *config)
{
	const char *bus = config->model->virtio_bus;

	ADD("-serial", arena_printf(arena, "chardev:channel%d", QEMU_CONSOLE));
	ADD("-mon", arena_printf(arena, "channel%d,mode=control", QEMU_MONITOR));
	if (usb_link_is_used(config->model))
		return;
	ADD("-device",
	    arena_printf(arena, "virtio-serial-%s,max_ports=%d", bus, QEMU_ERRORS_PORT + 1));
	for (int port = QEMU_CONTROL_PORT; port <= QEMU_ERRORS_PORT; port++)
		ADD("-device",
		    arena_printf(arena, "virtserialport,nr=%d,chardev=channel%d", port, port));
	for (size_t i = 0; i < config->shares.count; i++)
		ADD("-device", arena_printf(arena, "virtio-9p-%s,fsdev=share%zu,mount_tag=share%zu",
					    bus, i, i));
}

static const char *accelerator(const struct qemu_config *config)
{
	if (config->use_kvm)
		return "kvm";
	return config->model->needs_one_thread ? "tcg,thread=single" : "tcg";
}

/* However little the kernel is left, that must include the place from which it starts. */
static void limit_memory(struct buffer *append, const struct qemu_config *config)
{
	unsigned place = config->model->initramfs_mib, size = (config->initramfs.length >> 20) + 2;

	if (config->memory_mib >= place + size || config->memory_mib <= size)
		buffer_printf(append, " mem=%uM", config->memory_mib);
	else
		buffer_printf(append, " mem=%uM mem=%uM@%uM", config->memory_mib - size, size,
			      place);
}

string_vec qemu_machine_arguments(struct arena *arena, const struct qemu_config *config)
{
	struct subprocess *command = ARENA_NEW(arena, struct subprocess);
	const string_vec *extra = &config->extra_arguments;
	struct buffer append = { .arena = arena };

	ADD(config->program, "-nodefaults", "-no-user-config", "-no-reboot", "-display", "none");
	ADD("-machine", config->model->board);
	if (!string_vec_contains(extra, "-accel"))
		ADD("-accel", accelerator(config));
	ADD("-cpu", config->use_kvm ? "host" : config->model->cpu);
	ADD("-smp", arena_printf(arena, "%u", config->cpus));
	ADD("-m", arena_printf(arena, "%u", qemu_memory_mib(config)), "-kernel", config->image);
	if (config->device_tree)
		ADD("-dtb", config->device_tree);
	if (config->model->icount)
		ADD("-icount", config->model->icount);
	add_devices(arena, command, config);
	buffer_printf(&append, "%s %s", config->model->kernel_arguments, kernel_arguments);
	if (config->memory_mib < qemu_memory_mib(config))
		limit_memory(&append, config);
	for (size_t i = 0; i < extra->count; i++) {
		if (text_equal(extra->items[i], "-append") && i + 1 < extra->count)
			buffer_printf(&append, " %s", extra->items[++i]);
		else
			ADD(extra->items[i]);
	}
	ADD("-append", buffer_text(&append));
	return command->arguments;
}

static void add_host_files(struct arena *arena, struct subprocess *command,
			   const struct qemu_config *config, enum qemu_mode mode, int state)
{
	for (size_t i = 0; i < config->shares.count && !usb_link_is_used(config->model); i++) {
		const struct share *share = &config->shares.items[i];

		ADD("-fsdev",
		    arena_printf(
			    arena,
			    "local,id=share%zu,security_model=none,multidevs=remap,readonly=%s,path=%s",
			    i, share->is_writable ? "off" : "on",
			    option_value(arena, share->host_path)));
	}
	if (mode == QEMU_BOOT)
		return;
	ADD("-machine", "memory-backend=memory", "-object",
	    arena_printf(
		    arena,
		    "memory-backend-file,id=memory,size=%uM,share=%s,mem-path=/proc/self/fd/%d",
		    qemu_memory_mib(config), mode == QEMU_RESUME ? "off" : "on", state));
	if (mode != QEMU_RESUME)
		return;
	ADD("-incoming", "defer");
	for (unsigned cpu = 0; config->model->timer_deadlines && cpu < config->cpus; cpu++)
		ADD("-device", arena_printf(arena, "loader,addr=%#x,data=1000,data-len=8",
					    config->model->timer_deadlines + 8 * cpu));
}

/* Fills `theirs` with the ends that QEMU inherits. */
static bool add_channels(struct arena *arena, struct subprocess *command, struct qemu *qemu,
			 int *theirs)
{
	for (int i = 0; i < QEMU_CHANNEL_COUNT; i++) {
		int ends[2];

		if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
			return false;
		fcntl(ends[0], F_SETFD, FD_CLOEXEC);
		qemu->channels[i] = ends[0];
		theirs[i] = ends[1];
		ADD("-chardev", arena_printf(arena, "socket,id=channel%d,fd=%d", i, ends[1]));
	}
	return true;
}

static void close_all(const int *descriptors, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (descriptors[i] > 0)
			close(descriptors[i]);
	}
}

static void end_process(pid_t process)
{
	kill(process, SIGKILL);
	subprocess_wait(process);
}

static void close_ours(struct qemu *qemu)
{
	VEC_EACH(server, &qemu->servers)
		end_process(*server);
	close_all(qemu->channels, QEMU_CHANNEL_COUNT);
	close_all(&qemu->messages, 1);
	*qemu = (struct qemu){ 0 };
}

bool qemu_start(struct diag *diag, struct qemu *qemu, const struct qemu_config *config,
		enum qemu_mode mode, int state)
{
	struct arena *arena = diag->arena;
	struct subprocess *command = ARENA_NEW(arena, struct subprocess);
	int theirs[QEMU_CHANNEL_COUNT] = { 0 };
	int *shares = ARENA_ARRAY(arena, int, config->shares.count);
	bool has_link = usb_link_is_used(config->model) && mode != QEMU_BOOT_TO_SAVE;

	*qemu = (struct qemu){ .process = -1, .messages = memfd_create("qemu", MFD_CLOEXEC) };
	*command = (struct subprocess){
		.arguments = qemu_machine_arguments(arena, config),
		.input = SUBPROCESS_NULL,
		.output = qemu->messages,
		.errors = qemu->messages,
		.own_process_group = true,
		.dies_with_parent = true,
	};
	/* The servers start first, so as to inherit nothing that is meant for QEMU. */
	bool is_linked = !has_link || usb_link_open(arena, qemu, config, command, shares);
	int files[] = { memfd_create("initramfs", 0), mode == QEMU_BOOT ? -1 : dup(state) };

	qemu->state_number = files[1];
	ADD("-initrd", arena_printf(arena, "/proc/self/fd/%d", files[0]));
	add_host_files(arena, command, config, mode, files[1]);
	if (is_linked &&
	    file_write_descriptor(files[0], config->initramfs.data, config->initramfs.length) &&
	    add_channels(arena, command, qemu, theirs) &&
	    (!has_link || usb_link_cushion_stream(arena, qemu))) {
		diag_verbose(diag, 3, "running %s", subprocess_describe(arena, command));
		qemu->process = subprocess_start(arena, command);
	}
	if (qemu->process < 0) {
		diag_error(diag, NULL, "cannot run %s: %s", config->program, strerror(errno));
		close_ours(qemu);
	}
	close_all(theirs, ARRAY_LENGTH(theirs));
	close_all(shares, config->shares.count);
	close_all(files, ARRAY_LENGTH(files));
	return qemu->process > 0;
}

const char *qemu_messages(struct arena *arena, const struct qemu *qemu)
{
	const char *text =
		file_read(arena, arena_printf(arena, "/proc/self/fd/%d", qemu->messages), NULL);

	return text ? text : "";
}

void qemu_tell(const struct qemu *qemu, const char *command)
{
	char commands[256];

	snprintf(commands, sizeof(commands), "{'execute': 'qmp_capabilities'}%s\n", command);
	send(qemu->channels[QEMU_MONITOR], commands, strlen(commands), MSG_DONTWAIT | MSG_NOSIGNAL);
}

void qemu_stop(struct qemu *qemu)
{
	if (!qemu->process)
		return;
	end_process(qemu->process);
	close_ours(qemu);
}

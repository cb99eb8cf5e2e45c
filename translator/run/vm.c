// SPDX-License-Identifier: GPL-2.0-or-later
/* Brings a guest up, by the quickest way that works, and watches it. */
#include "run/vm.h"

#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "common/file.h"
#include "run/snapshot.h"
#include "run/usb_link.h"

enum {
	PATIENCE_SECONDS = 60,
	BOOT_PATIENCE_FACTOR = 5, /* a booting kernel is quiet, and does not echo yet */
	POKE_INTERVAL_SECONDS = 2,
	ERRORS_PATIENCE_SECONDS = 10,
	BACKTRACE_PATIENCE_SECONDS = 20,
};

static unsigned patience(void)
{
	const char *setting = getenv("TAP_VM_TIMEOUT");
	unsigned seconds = setting ? strtoul(setting, NULL, 10) : 0;

	return seconds ? seconds : PATIENCE_SECONDS;
}

static void relay_errors(struct vm *vm)
{
	int status = marked_stream_read(&vm->errors);

	vm->expects_errors = status == SHELL_RUNNING;
	if (status == SHELL_LOST)
		vm->health = VM_ENDED;
}

bool vm_wait(struct vm *vm, struct pollfd *watched, size_t count)
{
	bool is_running = vm->health == VM_RUNNING;
	struct pollfd all[4] = {
		{ .fd = is_running ? vm->console.socket : -1, .events = POLLIN },
		{ .fd = vm->expects_errors ? vm->errors.socket : -1, .events = POLLIN },
	};
	bool is_readable = false;

	for (size_t i = 0; i < count; i++)
		all[2 + i] = watched[i];
	/* Seconds are counted as they are waited, so time that tap spends stopped is no silence. */
	if (poll(all, 2 + count, 1000) != 0)
		vm->silent_seconds = 0;
	else if (is_running && ++vm->silent_seconds > vm->patience_seconds)
		vm->health = VM_HUNG;
	else if (is_running && vm->silent_seconds % POKE_INTERVAL_SECONDS == 0)
		console_poke(&vm->console);
	if (all[0].revents && !console_read(&vm->console))
		vm->health = VM_ENDED;
	if (all[1].revents)
		relay_errors(vm);
	for (size_t i = 0; i < count; i++) {
		watched[i].revents = all[2 + i].revents;
		is_readable |= watched[i].revents != 0;
	}
	return is_readable;
}

static bool wait_for_shell(void *owner)
{
	struct vm *vm = owner;
	struct pollfd control = { .fd = vm->shell.output.socket, .events = POLLIN };

	while (vm->health == VM_RUNNING) {
		if (vm_wait(vm, &control, 1))
			return true;
	}
	return false;
}

static bool start_qemu(struct diag *diag, struct vm *vm, const struct qemu_config *config,
		       enum qemu_mode mode, int state)
{
	struct arena *arena = diag->arena;

	*vm = (struct vm){ .diag = diag,
			   .uses_usb = usb_link_is_used(config->model),
			   .patience_seconds = patience() };
	if (!qemu_start(diag, &vm->qemu, config, mode, state))
		return false;
	vm->console =
		(struct console){ vm->qemu.channels[QEMU_CONSOLE], { .arena = arena }, false };
	shell_open(&vm->shell, arena, vm->qemu.channels[QEMU_CONTROL_PORT]);
	vm->shell.wait = wait_for_shell;
	vm->shell.owner = vm;
	vm->errors = vm->shell.output;
	vm->errors.socket = vm->qemu.channels[QEMU_ERRORS_PORT];
	vm->errors.copy_to = STDERR_FILENO;
	return true;
}

static bool await_console_text(struct vm *vm, const char *text)
{
	while (vm->health == VM_RUNNING && !strstr(buffer_text(&vm->console.text), text))
		vm_wait(vm, NULL, 0);
	return vm->health == VM_RUNNING;
}

static bool await_boot(struct vm *vm)
{
	vm->patience_seconds = BOOT_PATIENCE_FACTOR * PATIENCE_SECONDS;
	if (vm->uses_usb ? !await_console_text(vm, USB_LINK_AWAITED)
			 : shell_run(&vm->shell, ":") != 0)
		return false;
	vm->patience_seconds = patience();

	/* What the kernel thinks of QEMU's hardware is no fault of the script. */
	console_read(&vm->console);
	buffer_truncate(&vm->console.text, 0);
	vm->console.has_complaint = false;
	return true;
}

/* Does what differs from run to run. A mounted share would keep QEMU from saving the guest. */
static bool settle_in(struct vm *vm, const struct qemu_config *config)
{
	struct arena *arena = vm->diag->arena;
	struct buffer commands = { .arena = arena };
	struct timespec now;

	if (vm->uses_usb) {
		usb_link_plug_in(&vm->qemu);
		if (shell_run(&vm->shell, ":") != 0)
			return false;
	}
	clock_gettime(CLOCK_REALTIME, &now);
	buffer_printf(&commands, "echo '%s' >/dev/urandom; date -s @%lld >/dev/null",
		      vm->shell.output.mark + 1, (long long)now.tv_sec + (now.tv_nsec > 400000000));
	for (size_t i = 0; i < config->shares.count; i++) {
		const struct share *share = &config->shares.items[i];
		const char *path = shell_quote(arena, share->guest_path);
		const char *mount =
			vm->uses_usb
				? usb_link_mount_command(arena, i)
				: arena_printf(arena,
					       "mount -t 9p share%zu -o trans=virtio,msize=262144",
					       i);

		buffer_printf(
			&commands,
			" && { [ -d %s ] || mkdir -p %s; } && %s,version=9p2000.L,cache=%s%s %s",
			path, path, mount, share->is_writable ? "mmap" : "loose,ro",
			config->model->share_options ?: "", path);
		if (share->commands)
			buffer_printf(&commands, " && %s", share->commands);
	}
	return shell_run(&vm->shell, "%s", buffer_text(&commands)) == 0;
}

/* Work that the boot has left to the kernel's threads would be done again in every run. */
static bool await_quiet(struct vm *vm)
{
	return vm->uses_usb ||
	       shell_run(
		       &vm->shell,
		       "n=0 quiet=0; while [ $((n += 1)) -le 100 ] && [ $quiet -lt 5 ]; do usleep 20000; "
		       "read -r a b c running d </proc/loadavg; "
		       "case $running in 1/*) quiet=$((quiet + 1)) ;; *) quiet=0 ;; esac; done; "
		       "unset n quiet a b c running d") == 0;
}

static void save(struct diag *diag, struct vm *vm, const struct qemu_config *config,
		 const char *path)
{
	const char *partial = arena_printf(diag->arena, "%s.partial", path);

	unlink(partial);
	int state = open(partial, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	bool is_saved = state >= 0 && start_qemu(diag, vm, config, QEMU_BOOT_TO_SAVE, state) &&
			await_boot(vm) && await_quiet(vm) &&
			snapshot_save(&vm->qemu, config, state);

	qemu_stop(&vm->qemu);
	close(state);
	if (!is_saved || rename(partial, path) != 0)
		unlink(partial);
}

static bool resume(struct diag *diag, struct vm *vm, const struct qemu_config *config,
		   const struct cache *cache, const char *key)
{
	struct diag held = { .arena = diag->arena };
	const char *directory = cache_directory(&held, cache, "guests", key);

	if (!directory)
		return false;
	const char *path = path_join(diag->arena, directory, "state");
	int lock = cache_lock(diag->arena, cache, key);

	if (!file_exists(path)) {
		diag_verbose(diag, 1, "booting a guest, to save it for later runs");
		save(&held, vm, config, path);
	}
	int state = open(path, O_RDWR | O_CLOEXEC);

	cache_unlock(lock);
	if (state < 0)
		return false;
	bool has_started = start_qemu(&held, vm, config, QEMU_RESUME, state);
	bool is_resumed = has_started && snapshot_resume(&vm->qemu, config, state) &&
			  settle_in(vm, config) && !vm->console.has_complaint;

	close(state);
	vm->diag = diag;
	if (has_started && !is_resumed) {
		diag_verbose(diag, 1, "cannot resume %s: %s%s", path,
			     qemu_messages(diag->arena, &vm->qemu), buffer_text(&vm->console.text));
		qemu_stop(&vm->qemu);
		unlink(path);
	}
	return is_resumed;
}

static void show_evidence(const struct vm *vm)
{
	struct arena *arena = vm->diag->arena;
	const char *messages = qemu_messages(arena, &vm->qemu);

	if (*messages)
		diag_note(vm->diag, NULL, "QEMU said:\n%s", messages);
	if (vm->console.text.length)
		diag_note(vm->diag, NULL, "its console said:\n%s", buffer_text(&vm->console.text));
}

bool vm_start(struct diag *diag, struct vm *vm, const struct qemu_config *config,
	      const struct cache *cache, const char *key)
{
	if (key && resume(diag, vm, config, cache, key))
		return true;
	if (!start_qemu(diag, vm, config, QEMU_BOOT, -1))
		return false;
	bool has_booted = await_boot(vm);

	if (has_booted && settle_in(vm, config))
		return true;
	console_read(&vm->console);
	if (has_booted && vm->health == VM_RUNNING)
		diag_error(diag, NULL, "the guest cannot mount the host's directories: %s",
			   buffer_text(&vm->shell.output.reply));
	else
		diag_error(diag, NULL, "the guest did not boot");
	show_evidence(vm);
	qemu_stop(&vm->qemu);
	return false;
}

void vm_start_command(struct vm *vm, const char *command)
{
	const char *mark = shell_mark(&vm->shell);

	vm->expects_errors = true;
	shell_start(&vm->shell, "{ %s 4<&- 5<&- 6<&-; s=$?; %s >&2; } 2>%s; echo \"%s$s\"", command,
		    mark, vm->uses_usb ? "&6" : "/.tap/errors", vm->shell.output.mark);
}

const char *vm_stream_redirection(const struct vm *vm)
{
	return vm->uses_usb ? "<&5" : "<>/.tap/stream";
}

/* A kernel that is stuck with interrupts off can still be made to show where. */
static void collect_backtraces(struct vm *vm)
{
	struct pollfd console = { .fd = vm->console.socket, .events = POLLIN };

	qemu_tell(&vm->qemu, "{'execute': 'inject-nmi'}");
	for (time_t start = time(NULL); time(NULL) - start < BACKTRACE_PATIENCE_SECONDS;)
		if (poll(&console, 1, 1000) > 0 && !console_read(&vm->console))
			return;
}

bool vm_stop(struct vm *vm)
{
	if (!vm->qemu.process)
		return true;
	for (time_t start = time(NULL); vm->expects_errors && vm->health != VM_HUNG &&
					time(NULL) - start < ERRORS_PATIENCE_SECONDS;)
		vm_wait(vm, NULL, 0);
	if (!console_read(&vm->console))
		vm->health = VM_ENDED;
	bool is_healthy = vm->health == VM_RUNNING && !vm->console.has_complaint;

	if (vm->health == VM_HUNG)
		diag_error(vm->diag, NULL, "the guest's kernel hung: no sign of life for %u s",
			   vm->patience_seconds);
	else if (vm->health == VM_ENDED)
		diag_error(vm->diag, NULL,
			   vm->console.has_complaint ? "the guest's kernel crashed"
						     : "the guest stopped before the run was over");
	else if (!is_healthy)
		diag_error(vm->diag, NULL, "the guest's kernel reported a problem");
	if (vm->health == VM_HUNG)
		collect_backtraces(vm);
	if (!is_healthy)
		show_evidence(vm);
	qemu_stop(&vm->qemu);
	return is_healthy;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The launcher for --vm. The guest starts only when a file is fetched from it or a module is run.
 */
#include "run/guest.h"

#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/digest.h"
#include "common/file.h"
#include "common/shell_words.h"
#include "common/text.h"
#include "run/initramfs.h"
#include "run/launcher.h"
#include "run/loader.h"
#include "run/packages.h"
#include "run/usb_link.h"
#include "target/sysroot.h"

enum {
	DEFAULT_CPUS = 2,
	DEFAULT_MEMORY_MIB = 512,
	DRAIN_SECONDS = 3,
};

struct guest {
	struct launcher launcher;
	struct guest_options options;
	const struct arch *arch;
	const char *tree; /* the user's own kernel, or NULL */
	const char *directory; /* the current one, or NULL if it cannot be shared */
	const char *packages; /* their root, or NULL */
	string_vec make_variables;
	struct boot_files files;
	const char *built_in_loader; /* staprun, if it is not on a share */
	struct qemu_config config;
	struct vm vm;
	bool has_failed; /* to start */
	bool is_serving;
	unsigned drained_seconds;
};

static bool is_within(const char *path, const char *directory)
{
	size_t length = strlen(directory);

	return strncmp(path, directory, length) == 0 && (!path[length] || path[length] == '/');
}

/* Mounting some directories would hide what the guest lives on. */
static const char *shareable_directory(struct arena *arena)
{
	static const char *const vital[] = { "/", "/bin", "/dev", "/lib", "/sbin" };
	const char *directory = path_resolve(arena, ".");

	if (!directory || is_within(directory, "/proc") || is_within(directory, "/sys"))
		return NULL;
	for (size_t i = 0; i < ARRAY_LENGTH(vital); i++) {
		if (text_equal(directory, vital[i]))
			return NULL;
	}
	return directory;
}

/* /dev/kvm can exist where it does not work, so the CPU must vouch for it. */
static bool can_use_kvm(struct arena *arena, const struct guest *guest)
{
	const char *flags = guest->config.model->kvm_flags;

	if (guest->arch != arch_of_host() || guest->config.model->icount ||
	    access("/dev/kvm", R_OK | W_OK) != 0)
		return false;
	/* Counting instructions takes emulation, and the user may have chosen it. */
	if (string_vec_contains(&guest->config.extra_arguments, "-icount") ||
	    string_vec_contains(&guest->config.extra_arguments, "-accel"))
		return false;
	if (!flags)
		return true;
	const char *cpuinfo = file_read(arena, "/proc/cpuinfo", NULL);
	string_vec advertised = text_split(arena, cpuinfo ? cpuinfo : "", " \t\n");
	string_vec wanted = text_split(arena, flags, " ");

	VEC_EACH(flag, &wanted) {
		if (string_vec_contains(&advertised, *flag))
			return true;
	}
	return false;
}

static bool split_arguments(struct diag *diag, const char *text, string_vec *arguments)
{
	command_vec commands = { 0 };

	if (!shell_words_split(diag->arena, text, "", &commands) || commands.count > 1)
		return diag_error(
			diag, NULL,
			"cannot split --vm-qemu into words; close its quotes, and quote what is special to a shell: %s",
			text);
	if (commands.count)
		*arguments = commands.items[0];
	return true;
}

static bool prepare_files(struct guest *guest)
{
	const struct launcher *launcher = &guest->launcher;

	return guest->files.root ||
	       boot_files_prepare(launcher->diag, launcher->installation, launcher->cache,
				  guest->options.kernel, &guest->files);
}

static bool add_shares(struct guest *guest, const string_vec *directories)
{
	const struct launcher *launcher = &guest->launcher;
	struct arena *arena = launcher->diag->arena;
	const char *loader =
		loader_build(launcher->diag, launcher->installation, launcher->cache, guest->arch,
			     guest->config.model->older_processor, &guest->make_variables);
	const char *modules = path_join(arena, "/lib/modules", guest->files.release);
	struct qemu_config *config = &guest->config;

	if (!loader)
		return false;
	if (guest->packages)
		VEC_PUSH(arena, &config->shares, packages_share(guest->packages));
	/* USB would take seconds over it in every run. */
	if (usb_link_is_used(config->model))
		guest->built_in_loader = loader;
	else
		VEC_PUSH(arena, &config->shares,
			 (struct share){ path_directory(arena, loader), "/.tap/bin", false, NULL });
	VEC_PUSH(arena, &config->shares,
		 (struct share){ guest->files.modules, modules, false, NULL });
	VEC_EACH(directory, directories)
		VEC_PUSH(arena, &config->shares,
			 (struct share){ *directory, *directory, false, NULL });
	if (guest->directory)
		VEC_PUSH(arena, &config->shares,
			 (struct share){ guest->directory, guest->directory, true, NULL });
	return true;
}

static bool configure(struct guest *guest, const string_vec *directories, struct buffer *identity)
{
	struct diag *diag = guest->launcher.diag;
	struct qemu_config *config = &guest->config;
	const struct machine_model *model = config->model;

	config->program = path_find_program(diag->arena, model->qemu);
	if (!config->program)
		return diag_error(diag, NULL, "--vm needs %s; install the package %s", model->qemu,
				  model->qemu_package);
	if (usb_link_is_used(model) && !(config->file_server = usb_link_find_server(diag)))
		return false;
	if (!prepare_files(guest) ||
	    (guest->tree &&
	     !boot_files_use_tree(diag, guest->launcher.cache, model, guest->tree, &guest->files)))
		return false;
	if (model->device_tree && !(config->device_tree = boot_files_device_tree(
					    diag, &guest->files, model, guest->tree)))
		return false;
	config->image = guest->files.image;
	config->initramfs.arena = diag->arena;
	config->use_kvm = can_use_kvm(diag->arena, guest);
	return add_shares(guest, directories) &&
	       initramfs_build(diag, model, &guest->files, guest->built_in_loader,
			       &config->initramfs, identity);
}

/*
 * NULL if the guest is not to be saved: it has devices that we do not know, or boots fast anyway.
 */
static const char *snapshot_key(const struct guest *guest, const struct buffer *identity)
{
	const struct qemu_config *config = &guest->config;
	struct arena *arena = identity->arena;
	string_vec arguments = qemu_machine_arguments(arena, config);
	struct digest digest;

	if (config->extra_arguments.count || config->use_kvm || config->model->cannot_resume)
		return NULL;
	digest_start(&digest);
	digest_add_text(&digest, "saved guest, format 2");
	digest_add_text(&digest, buffer_text(identity));
	digest_add_text(&digest, boot_file_stamp(arena, config->program));
	digest_add_text(&digest, boot_file_stamp(arena, config->image));
	if (config->device_tree)
		digest_add_text(&digest, boot_file_stamp(arena, config->device_tree));
	VEC_EACH(argument, &arguments)
		digest_add_text(&digest, *argument);
	return digest_finish(&digest, arena);
}

struct vm *guest_start(struct launcher *launcher, const string_vec *directories)
{
	struct guest *guest = (struct guest *)launcher;
	struct diag *diag = launcher->diag;
	struct buffer identity = { .arena = diag->arena };

	if (guest->has_failed || guest->vm.qemu.process)
		return guest->has_failed ? NULL : &guest->vm;
	guest->has_failed = !configure(guest, directories, &identity) ||
			    !vm_start(diag, &guest->vm, &guest->config, launcher->cache,
				      snapshot_key(guest, &identity));
	if (guest->has_failed)
		return NULL;
	if (guest->directory)
		shell_start(&guest->vm.shell, "cd %s", shell_quote(diag->arena, guest->directory));
	else
		diag_warning(diag, NULL, "the guest cannot share the current directory");
	return &guest->vm;
}

/* What the guest sees of the host's own files is read without starting it. */
static const char *path_on_host(struct arena *arena, const struct guest *guest, const char *path)
{
	if (guest->directory && (path[0] != '/' || is_within(path, guest->directory)))
		return path;
	if (guest->files.root && !guest->tree && is_within(path, "/lib/modules"))
		return path_join(arena, guest->files.root, path);
	if (guest->packages && is_within(path, "/usr") && !is_within(path, "/usr/lib/modules")) {
		const char *local = sysroot_resolve(arena, guest->packages, path);

		/* Only the guest has what the links to busybox lead to. */
		return text_ends_with(local, "/busybox") ? NULL : local;
	}
	return NULL;
}

static bool fetch(struct machine *machine, const char *path, const char *destination)
{
	struct guest *guest = (struct guest *)machine;
	struct arena *arena = guest->launcher.diag->arena;
	const char *on_host = path_on_host(arena, guest, path);

	if (on_host)
		return file_copy(arena, on_host, destination);
	struct vm *vm = guest_start(&guest->launcher, &(string_vec){ 0 });

	return vm && shell_fetch(&vm->shell, path, destination);
}

static int serve(struct launcher *launcher, UNUSED const struct target *target)
{
	struct guest *guest = (struct guest *)launcher;
	struct vm *vm = guest_start(launcher, &(string_vec){ 0 });

	if (!vm)
		return -1;
	vm_start_command(vm, arena_printf(launcher->diag->arena, "staprun --serve %s >&0",
					  vm_stream_redirection(vm)));
	guest->is_serving = true;
	return vm->qemu.channels[QEMU_STREAM_PORT];
}

/*
 * A serial port has no end of file. If the guest's staprun is killed, ours would wait for ever, so
 * the stream is ended for it once all that was sent has been read.
 */
static void attend(struct launcher *launcher, int wake)
{
	struct guest *guest = (struct guest *)launcher;
	struct vm *vm = &guest->vm;
	int stream = vm->qemu.channels[QEMU_STREAM_PORT];
	struct pollfd watched[] = { { .fd = wake, .events = POLLIN }, { .events = POLLIN } };

	while (!watched[0].revents) {
		int unread = 0;

		watched[1].fd = guest->is_serving ? vm->shell.output.socket : -1;
		if (vm_wait(vm, watched, ARRAY_LENGTH(watched))) {
			if (watched[1].revents)
				guest->is_serving =
					marked_stream_read(&vm->shell.output) == SHELL_RUNNING;
		} else if (!guest->is_serving && ioctl(stream, FIONREAD, &unread) == 0) {
			guest->drained_seconds = unread ? 0 : guest->drained_seconds + 1;
		}
		if (vm->health == VM_HUNG || guest->drained_seconds > DRAIN_SECONDS)
			shutdown(stream, SHUT_RDWR);
	}
}

static bool finish(struct launcher *launcher)
{
	struct vm *vm = &((struct guest *)launcher)->vm;

	shutdown(vm->qemu.channels[QEMU_STREAM_PORT], SHUT_RDWR);
	return vm_stop(vm);
}

static void close_guest(struct launcher *launcher)
{
	qemu_stop(&((struct guest *)launcher)->vm.qemu);
}

static bool choose_size(struct diag *diag, struct guest *guest)
{
	const struct guest_options *options = &guest->options;
	struct qemu_config *config = &guest->config;
	const struct machine_model *model = config->model;

	config->cpus = options->cpus ?: MIN(DEFAULT_CPUS, model->most_cpus ?: DEFAULT_CPUS);
	config->memory_mib = options->memory_mib ?: model->fixed_memory_mib ?: DEFAULT_MEMORY_MIB;
	if (model->most_cpus && config->cpus > model->most_cpus)
		return diag_error(
			diag, NULL,
			"the machine of --vm=%s cannot have %u CPUs, only %u; leave out --vm-cpus",
			options->kernel, config->cpus, model->most_cpus);
	if (config->memory_mib > qemu_memory_mib(config))
		return diag_error(
			diag, NULL,
			"the machine of --vm=%s cannot have %u MiB, only %u; leave out --vm-memory",
			options->kernel, config->memory_mib, model->fixed_memory_mib);
	return true;
}

static const struct machine_model *model_of(const struct arch *arch, const char *flavour)
{
	const struct machine_model *other = arch->other_guest;

	return other && text_equal(flavour, other->flavour) ? other : &arch->guest;
}

static bool choose_machine(struct diag *diag, struct guest *guest, const char *requested_arch)
{
	const char *kernel = guest->options.kernel;

	guest->arch = arch_find(arena_strndup(diag->arena, kernel, strcspn(kernel, "-")));
	if (!guest->arch) {
		diag_error(diag, NULL, "unknown kernel in --vm=%s", kernel);
		diag_note(
			diag, NULL,
			"give an architecture such as x86_64, arm or arm64; tap-prep --list names them all");
		return false;
	}
	if (requested_arch && arch_find(requested_arch) != guest->arch)
		return diag_error(diag, NULL, "-a %s contradicts --vm=%s; leave out -a",
				  requested_arch, kernel);
	guest->options.kernel =
		arena_printf(diag->arena, "%s%s", guest->arch->name, kernel + strcspn(kernel, "-"));
	guest->config.model = model_of(guest->arch, kernel + strcspn(kernel, "-"));
	return !guest->options.qemu_arguments ||
	       split_arguments(diag, guest->options.qemu_arguments, &guest->config.extra_arguments);
}

static bool choose_kernel(struct diag *diag, struct guest *guest, struct target_request *request)
{
	const char *wanted = request->release_or_tree;

	if (wanted && strchr(wanted, '/')) {
		const char *resolved = path_resolve(diag->arena, wanted);

		guest->tree = resolved ? resolved : wanted;
		return true;
	}
	if (!prepare_files(guest))
		return false;
	if (wanted && !text_equal(wanted, guest->files.release)) {
		diag_error(diag, NULL, "--vm=%s boots %s, not %s", guest->options.kernel,
			   guest->files.release, wanted);
		diag_note(diag, NULL,
			  "to boot a kernel of your own, give -r the path of its build tree");
		return false;
	}
	if (request->sysroot) {
		request->release_or_tree = path_join(diag->arena, guest->files.modules, "build");
	} else {
		request->release_or_tree = guest->files.release;
		request->sysroot = guest->files.root;
	}
	return true;
}

static bool choose_packages(struct diag *diag, struct guest *guest, const char *given_sysroot,
			    struct target_request *request)
{
	const struct launcher *launcher = &guest->launcher;

	if (!guest->options.packages.count)
		return true;
	guest->packages =
		packages_prepare(diag, launcher->installation, launcher->cache,
				 guest->options.kernel, &guest->options.packages, guest->directory);
	if (given_sysroot)
		return guest->packages != NULL;
	request->sysroot = guest->packages;
	if (!guest->tree)
		request->release_or_tree = path_join(diag->arena, guest->files.modules, "build");
	return guest->packages != NULL;
}

struct launcher *launcher_guest(struct diag *diag, const struct installation *installation,
				const struct cache *cache, const struct guest_options *options,
				struct target_request *request)
{
	static const struct launcher_hooks hooks = { serve, attend, finish, close_guest };
	struct guest *guest = ARENA_NEW(diag->arena, struct guest);
	const char *given_sysroot = request->sysroot;

	guest->launcher = (struct launcher){
		.machine = { .name = arena_printf(diag->arena, "the %s guest", options->kernel),
			     .fetch = fetch },
		.hooks = &hooks,
		.diag = diag,
		.installation = installation,
		.cache = cache,
	};
	guest->options = *options;
	guest->directory = shareable_directory(diag->arena);
	guest->make_variables = request->make_variables;
	if (!choose_machine(diag, guest, request->arch) || !choose_size(diag, guest) ||
	    !choose_kernel(diag, guest, request) ||
	    !choose_packages(diag, guest, given_sysroot, request))
		return NULL;
	guest->launcher.keeps_module = guest->config.model->unloads_slowly && !guest->tree;
	request->arch = guest->arch->name;
	request->machine = &guest->launcher.machine;
	return &guest->launcher;
}

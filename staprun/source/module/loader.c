// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Loads and removes modules. Before each load it removes those that killed runs left behind, which
 * have disarmed themselves but cannot unload themselves.
 */
#include "staprun/source/module/loader.h"

#include "staprun/base/report.h"
#include "staprun/source/module/channel.h"
#include "staprun/source/module/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	MOST_COPIES = 1000,
	REMOVAL_TRIES = 1000
};

/* Returns the channel, or -1 with errno set. */
static int open_and_claim(const char *name)
{
	int channel = channel_open(name);
	if (channel < 0 || !channel_request(channel, TAP_CLAIM, NULL))
		return channel;
	close(channel);
	errno = EBUSY;
	return -1;
}

static bool remove_module(const char *name)
{
	return !syscall(SYS_delete_module, name, O_NONBLOCK);
}

/* All zeros if there is no such module. */
static struct tap_status status_of(const char *name)
{
	struct tap_status status = { 0 };
	int channel = channel_open(name);
	if (channel >= 0) {
		channel_request(channel, TAP_GET_STATUS, &status);
		close(channel);
	}
	return status;
}

static void remove_abandoned(void)
{
	struct buffer names = { 0 };
	channel_list(&names);
	struct fields fields = fields_of(&names);
	for (const char *name; (name = fields_next(&fields));) {
		if (status_of(name).is_abandoned && remove_module(name))
			report_verbose("staprun: removed %s, left by a run that was killed", name);
	}
	buffer_free(&names);
}

/* Code that is built into the kernel has names in /sys/module too. */
static bool is_name_taken(const char *name, int error)
{
	char path[sizeof "/sys/module/" + TAP_NAME_SIZE];
	snprintf(path, sizeof path, "/sys/module/%s", name);
	return error == EEXIST || error == EBUSY || (error == EINVAL && !access(path, F_OK));
}

bool loader_insert(struct module *module, struct claim *claim)
{
	char base[TAP_NAME_SIZE];
	if (!kernel_suits(module))
		return false;
	remove_abandoned();
	/* The kernel copies the file, and then lays out its sections beside the copy. */
	if (!kernel_has_room(module->path, module->image.length + module->loaded_size))
		return false;
	strcpy(base, module->name);
	for (unsigned copy = 2; copy < MOST_COPIES; copy++) {
		strcpy(claim->name, module->name);
		if (!syscall(SYS_init_module, module->image.data, module->image.length, "")) {
			claim->channel = open_and_claim(claim->name);
			if (claim->channel >= 0)
				return true;
			/*
			 * Another staprun, removing its own module of this name, has taken this
			 * one.
			 */
			if (errno == ENOENT && copy < 10)
				continue;
			report_error("cannot open /proc/%s%s: %s", TAP_CHANNEL_PREFIX, claim->name,
				     strerror(errno));
			remove_module(claim->name);
			return false;
		}
		int error = errno;
		if (!is_name_taken(module->name, error)) {
			kernel_explain_refusal(module, error);
			return false;
		}
		if (kernel_wants_signatures())
			return report_error(
				"a module named %s is already loaded, and a signed module cannot be renamed; "
				"compile a second one with tap -m NAME",
				base);
		module_rename(module, base, copy);
	}
	return report_error("%d copies of %s are already loaded", MOST_COPIES, base);
}

static void name_from_path(const char *path, char name[TAP_NAME_SIZE])
{
	const char *slash = strrchr(path, '/'), *base = slash ? slash + 1 : path;
	size_t length = strlen(base);
	if (length > 3 && !strcmp(base + length - 3, ".ko"))
		length -= 3;
	snprintf(name, TAP_NAME_SIZE, "%.*s", (int)length, base);
}

bool loader_claim(const char *name, struct claim *claim)
{
	name_from_path(name, claim->name);
	claim->channel = open_and_claim(claim->name);
	if (claim->channel >= 0)
		return true;
	if (errno == ENOENT)
		return report_error(
			"no module of tap's named %s is loaded; 'ls /proc/%s*' lists those that are",
			claim->name, TAP_CHANNEL_PREFIX);
	if (errno == EBUSY)
		return report_error(
			"%s is in use by another staprun; stop that one, or detach it with SIGQUIT",
			claim->name);
	return report_error("cannot open /proc/%s%s: %s", TAP_CHANNEL_PREFIX, claim->name,
			    strerror(errno));
}

bool loader_remove(struct claim *claim)
{
	close(claim->channel);
	for (int tries = 0; tries < REMOVAL_TRIES; tries++) {
		/* Another staprun may be looking the module over, or may have removed it. */
		if (remove_module(claim->name) || errno == ENOENT || errno == EBUSY)
			return true;
		if (errno != EWOULDBLOCK)
			break;
		/* It may even have loaded its own under the name. */
		struct tap_status status = status_of(claim->name);
		if (!status.is_abandoned && !status.is_detached)
			return true;
		usleep(2000);
	}
	return report_error("cannot remove the module %s (%s); its probes are disarmed",
			    claim->name, strerror(errno));
}

bool loader_delete(const char *name)
{
	struct claim claim;
	if (strcmp(name, "*"))
		return loader_claim(name, &claim) && loader_remove(&claim);

	struct buffer names = { 0 };
	bool good = true;
	channel_list(&names);
	struct fields fields = fields_of(&names);
	while ((name = fields_next(&fields))) {
		name_from_path(name, claim.name);
		claim.channel = open_and_claim(name);
		good &= claim.channel < 0 || loader_remove(&claim);
	}
	buffer_free(&names);
	return good;
}

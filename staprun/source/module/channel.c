// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds, opens and uses modules' channels. */
#include "staprun/source/module/channel.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>

int channel_open(const char *module_name)
{
	char path[sizeof "/proc/" TAP_CHANNEL_PREFIX + TAP_NAME_SIZE];
	if (strlen(module_name) >= TAP_NAME_SIZE || strchr(module_name, '/')) {
		errno = ENOENT;
		return -1;
	}
	snprintf(path, sizeof path, "/proc/" TAP_CHANNEL_PREFIX "%s", module_name);
	return open(path, O_RDWR | O_CLOEXEC);
}

int channel_request(int channel, enum tap_request request, void *argument)
{
	int result;
	do
		result = ioctl(channel, request, argument);
	while (result < 0 && errno == EINTR);
	return result;
}

void channel_list(struct buffer *names)
{
	size_t length = strlen(TAP_CHANNEL_PREFIX);
	DIR *directory = opendir("/proc");
	if (!directory)
		return;
	for (struct dirent *entry; (entry = readdir(directory));)
		if (!strncmp(entry->d_name, TAP_CHANNEL_PREFIX, length))
			fields_add(names, entry->d_name + length);
	closedir(directory);
}

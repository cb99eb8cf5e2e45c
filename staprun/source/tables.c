// SPDX-License-Identifier: GPL-2.0-or-later
/* Looks among the tables that the compiled file carries, and speaks with tap about the rest. */
#include "staprun/source/tables.h"

#include "common/table_link.h"
#include "staprun/base/report.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	PIECE_SIZE = 64 << 10
};

static bool find_carried(const struct table_finder *finder, const struct elf_identity *identity,
			 struct buffer *out)
{
	const char *at = finder->carried.at, *end = finder->carried.end, *tables;
	size_t length = strlen(identity->build);

	while (at < end && (tables = memchr(at, '\n', end - at))) {
		const char *blank = memchr(at, ' ', tables++ - at);
		size_t size = blank ? strtoul(blank, NULL, 10) : SIZE_MAX;

		if (size > (size_t)(end - tables))
			break;
		if (blank == at + length && !memcmp(at, identity->build, length)) {
			buffer_add(out, tables, size);
			return true;
		}
		at = tables + size;
	}
	return false;
}

/* The file is a process's own, whose position must not move. */
static bool send_file(int link, int file, const char *path)
{
	char *piece = allocate(PIECE_SIZE, 1);
	bool is_open = true;
	ssize_t size;
	off_t at = 0;

	for (; is_open && file >= 0 && (size = pread(file, piece, PIECE_SIZE, at)) > 0; at += size)
		is_open = link_send(link, LINK_DATA, piece, size);
	free(piece);
	report_verbose("staprun: sent %s to the workstation, %lld bytes", path, (long long)at);
	return is_open && link_send(link, LINK_DATA, NULL, 0);
}

static bool send_other_file(int link, const char *path)
{
	int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	bool is_open = send_file(link, file, path);

	if (file >= 0)
		close(file);
	return is_open;
}

static bool send_identity(int link, const char *path)
{
	struct elf_identity identity;
	struct stat status;
	char text[ELF_IDENTITY_SIZE + 32] = "";

	if (elf_identify_path(path, &identity))
		snprintf(text, sizeof text, "%s %" PRIu64, identity.build, identity.size);
	else if (!stat(path, &status) && S_ISREG(status.st_mode))
		snprintf(text, sizeof text, LINK_STAMP "%" PRIu64 "x%" PRIu64 " %" PRIu64,
			 (uint64_t)status.st_ino, (uint64_t)status.st_ctime,
			 (uint64_t)status.st_size);
	return link_send(link, LINK_IDENTITY, text, strlen(text));
}

void path_of_descriptor(int file, char path[PATH_MAX])
{
	char name[sizeof "/proc/self/fd/" + 12];

	snprintf(name, sizeof name, "/proc/self/fd/%d", file);
	ssize_t length = readlink(name, path, PATH_MAX - 1);

	path[length > 0 ? length : 0] = '\0';
}

/* False if the link has broken. */
static bool ask(const struct table_finder *finder, int file, const struct elf_identity *identity,
		struct buffer *out)
{
	struct buffer message = { 0 };
	enum link_message type = LINK_BROKEN;
	char path[PATH_MAX];

	path_of_descriptor(file, path);
	buffer_printf(&message, "%d %d %s %" PRIu64 " %s", TABLE_LINK_VERSION, finder->kinds,
		      identity->build, identity->size, path);
	bool is_open = link_send(finder->link, LINK_WANT, message.data, message.length);

	while (is_open && (type = link_receive(finder->link, &message)) != LINK_TABLES) {
		if (type == LINK_FETCH)
			is_open = message.length ? send_other_file(finder->link, message.data)
						 : send_file(finder->link, file, path);
		else
			is_open =
				type == LINK_IDENTIFY && send_identity(finder->link, message.data);
	}
	if (type == LINK_TABLES && message.length)
		buffer_add(out, message.data, message.length);
	else if (type == LINK_TABLES)
		report_verbose("staprun: no tables could be made for %s", path);
	buffer_free(&message);
	return is_open;
}

bool tables_find(struct table_finder *finder, int file, const struct elf_identity *identity,
		 struct buffer *tables)
{
	if (!find_carried(finder, identity, tables) && !finder->has_lost_link)
		finder->has_lost_link = !ask(finder, file, identity, tables);
	return tables->length;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The module hands over an open file. Its tables come from the module's own file if the script
 * named that build, and otherwise from the tap that started the run, which may ask for the file.
 */
#include "staprun/source/module/supplier.h"

#include "common/elf_identity.h"
#include "common/table_link.h"
#include "staprun/base/report.h"
#include "staprun/process/signals.h"
#include "staprun/source/module/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	PIECE_SIZE = 64 << 10
};

/* False if the module has no use for these, or with none, if it does not have them already. */
static bool give(const struct supplier *supplier, const struct elf_identity *identity,
		 const void *tables, size_t size)
{
	struct tap_tables_gift gift = { .address = (uintptr_t)tables, .size = size };

	snprintf(gift.key, sizeof gift.key, "%s-%" PRIu64, identity->build, identity->size);
	return !channel_request(supplier->channel, TAP_GIVE_TABLES, &gift);
}

static bool give_carried(const struct supplier *supplier, const struct elf_identity *identity)
{
	const char *at = supplier->carried.at, *end = supplier->carried.end, *tables;
	size_t length = strlen(identity->build);

	while (at < end && (tables = memchr(at, '\n', end - at))) {
		const char *blank = memchr(at, ' ', tables++ - at);
		size_t size = blank ? strtoul(blank, NULL, 10) : SIZE_MAX;

		if (size > (size_t)(end - tables))
			break;
		if (blank == at + length && !memcmp(at, identity->build, length)) {
			give(supplier, identity, tables, size);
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

static void read_path(int file, char path[PATH_MAX])
{
	char name[sizeof "/proc/self/fd/" + 12];

	snprintf(name, sizeof name, "/proc/self/fd/%d", file);
	ssize_t length = readlink(name, path, PATH_MAX - 1);

	path[length > 0 ? length : 0] = '\0';
}

/* False if the link has broken. */
static bool ask(const struct supplier *supplier, int file, const struct elf_identity *identity)
{
	struct buffer message = { 0 };
	enum link_message type = LINK_BROKEN;
	char path[PATH_MAX];

	read_path(file, path);
	buffer_printf(&message, "%d %d %s %" PRIu64 " %s", TABLE_LINK_VERSION, supplier->kinds,
		      identity->build, identity->size, path);
	bool is_open = link_send(supplier->link, LINK_WANT, message.data, message.length);

	while (is_open && (type = link_receive(supplier->link, &message)) != LINK_TABLES) {
		if (type == LINK_FETCH)
			is_open = message.length ? send_other_file(supplier->link, message.data)
						 : send_file(supplier->link, file, path);
		else
			is_open = type == LINK_IDENTIFY &&
				  send_identity(supplier->link, message.data);
	}
	if (type == LINK_TABLES && message.length)
		give(supplier, identity, message.data, message.length);
	else if (type == LINK_TABLES)
		report_verbose("staprun: no tables could be made for %s", path);
	buffer_free(&message);
	return is_open;
}

static void *supply(void *context)
{
	struct supplier *supplier = context;
	struct elf_identity identity;

	for (int file; (file = channel_request(supplier->channel, TAP_NEXT_WANTED, NULL)) >= 0;
	     close(file))
		if (elf_identify(file, &identity) && !give(supplier, &identity, NULL, 0) &&
		    !give_carried(supplier, &identity) && !supplier->has_lost_link)
			supplier->has_lost_link = !ask(supplier, file, &identity);
	channel_request(supplier->channel, TAP_END_SUPPLY, NULL);
	return NULL;
}

bool supplier_start(struct supplier *supplier, int channel, const struct module *file, int link)
{
	*supplier = (struct supplier){ channel, link, file->tables, .has_lost_link = link < 0 };
	if (link < 0 && file->tables.at == file->tables.end)
		return true;
	supplier->kinds = channel_request(channel, TAP_OFFER_TABLES, NULL);
	if (supplier->kinds < 0)
		return true;
	supplier->is_running = thread_start(&supplier->thread, supply, supplier);
	return supplier->is_running;
}

void supplier_stop(struct supplier *supplier)
{
	if (!supplier->is_running)
		return;
	supplier->is_running = false;
	channel_request(supplier->channel, TAP_END_SUPPLY, NULL);
	if (supplier->link >= 0)
		shutdown(supplier->link, SHUT_RDWR);
	pthread_join(supplier->thread, NULL);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* The module hands over an open file, and is given its tables. */
#include "staprun/source/module/supplier.h"

#include "staprun/process/signals.h"
#include "staprun/source/module/channel.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

/* False if the module has no use for these, or with none, if it does not have them already. */
static bool give(const struct supplier *supplier, const struct elf_identity *identity,
		 const void *tables, size_t size)
{
	struct tap_tables_gift gift = { .address = (uintptr_t)tables, .size = size };

	snprintf(gift.key, sizeof gift.key, "%s-%" PRIu64, identity->build, identity->size);
	return !channel_request(supplier->channel, TAP_GIVE_TABLES, &gift);
}

static void *supply(void *context)
{
	struct supplier *supplier = context;
	struct elf_identity identity;

	for (int file; (file = channel_request(supplier->channel, TAP_NEXT_WANTED, NULL)) >= 0;
	     close(file)) {
		struct buffer tables = { 0 };

		if (elf_identify(file, &identity) && !give(supplier, &identity, NULL, 0) &&
		    tables_find(&supplier->finder, file, &identity, &tables))
			give(supplier, &identity, tables.data, tables.length);
		buffer_free(&tables);
	}
	channel_request(supplier->channel, TAP_END_SUPPLY, NULL);
	return NULL;
}

bool supplier_start(struct supplier *supplier, int channel, const struct module *file, int link)
{
	*supplier = (struct supplier){ channel, .finder = { link, file->tables,
							    .has_lost_link = link < 0 } };
	if (link < 0 && file->tables.at == file->tables.end)
		return true;
	supplier->finder.kinds = channel_request(channel, TAP_OFFER_TABLES, NULL);
	if (supplier->finder.kinds < 0)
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
	if (supplier->finder.link >= 0)
		shutdown(supplier->finder.link, SHUT_RDWR);
	pthread_join(supplier->thread, NULL);
}

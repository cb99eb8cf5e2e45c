// SPDX-License-Identifier: GPL-2.0-or-later
/* The thread that gives a module the tables of programs and libraries, as it asks for them. */
#pragma once

#include "staprun/source/module/file.h"
#include "staprun/source/tables.h"

#include <pthread.h>

struct supplier {
	int channel;
	struct table_finder finder;
	bool is_running;
	pthread_t thread;
};

/* Before the module is started. Does nothing if it wants no tables, or none can be had. */
bool supplier_start(struct supplier *supplier, int channel, const struct module *file, int link);
void supplier_stop(struct supplier *supplier);

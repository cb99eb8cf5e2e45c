// SPDX-License-Identifier: GPL-2.0-or-later
/* Putting modules into the kernel and taking them out. */
#pragma once

#include "staprun/source/module/file.h"
#include "tap/protocol.h"

/* A loaded module that this process has claimed. */
struct claim {
	char name[TAP_NAME_SIZE];
	int channel;
};

/* Loads the module, under another name if its own is taken. */
bool loader_insert(struct module *module, struct claim *claim);

/* Claims a detached module, given its name or its file's. */
bool loader_claim(const char *name, struct claim *claim);

/* Closes the channel, and removes the module. */
bool loader_remove(struct claim *claim);

/* Removes the module so named, or with "*" every one that no staprun has claimed. */
bool loader_delete(const char *name);

// SPDX-License-Identifier: GPL-2.0-or-later
/* The two ways from units to a module. Each leaves it at `module`, or reports why not. */
#pragma once

#include "backend/module/build/unit.h"
#include "kbuild/recipe.h"

struct build {
	struct diag *diag;
	const struct target *target;
	const struct build_request *request;
	const char *kernel_key; /* recipe_key() */
	const char *directory; /* absolute */
	const char *module;
	unit_vec units;
};

/* Compiles what the cache lacks, and leaves DIRECTORY/STEM.o for every unit. */
bool compile_units(const struct build *build, const struct recipe *recipe);

/* Links those objects, and then does modpost's part. */
bool link_units(const struct build *build, const struct recipe *recipe);

/* Gives the linked module its name, its symbol versions and its dependencies. */
bool finish_module(const struct build *build);

/* Leaves everything to the kernel's makefiles. */
bool build_with_kbuild(const struct build *build);

/* Appends a signature made with the request's key. */
bool sign_module(const struct build *build);

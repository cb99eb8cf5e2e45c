// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * How kbuild makes a module for one kernel, recorded once from a tiny one so that later modules
 * need neither make nor modpost.
 */
#pragma once

#include "kbuild/kbuild.h"

/* The tiny module's name, which stands wherever a real module's will. */
#define RECIPE_MODULE_NAME "tap_module"

struct blob {
	const void *data;
	size_t length;
};

/* Commands lack their input and output files. */
struct recipe {
	const char *obstacle; /* why they cannot be reused; else NULL, and the rest is set */
	const char *directory; /* in which they run */
	string_vec environment;
	string_vec compile;
	string_vec check_object; /* objtool on each object; or empty */
	string_vec prelink; /* joins the objects */
	string_vec check_prelinked; /* objtool on them joined; or empty */
	string_vec link;
	VEC(struct blob) glue; /* the objects that modpost adds: struct module, vermagic, notes */
};

/* A digest of the kernel's build and the toolchain. NULL after an error. */
const char *recipe_key(struct diag *diag, const struct target *target);

/* From the cache, or recorded now. NULL after an error. */
const struct recipe *recipe_get(struct diag *diag, const struct target *target);

/* Builds the tiny module. */
bool recipe_record(struct diag *diag, const struct target *target, struct recipe *recipe);

/* One of the recipe's commands, ready for its files to be added. */
struct subprocess recipe_command(struct arena *arena, const struct recipe *recipe,
				 const string_vec *words);

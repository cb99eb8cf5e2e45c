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

/* Work for the time in which kbuild links. It is given all of the recipe but `link` and `glue`. */
struct head_start {
	void (*compile)(void *data, const struct recipe *recipe);
	void *data;
};

/* From the cache, or recorded now; only then may `head_start` be used. NULL after an error. */
const struct recipe *recipe_get(struct diag *diag, const struct target *target,
				const struct head_start *head_start);

/* Builds the tiny module. */
bool recipe_record(struct diag *diag, const struct target *target, struct recipe *recipe,
		   const struct head_start *head_start);

/* One of the recipe's commands, ready for its files to be added. */
struct subprocess recipe_command(struct arena *arena, const struct recipe *recipe,
				 const string_vec *words);

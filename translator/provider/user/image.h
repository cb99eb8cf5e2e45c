// SPDX-License-Identifier: GPL-2.0-or-later
/* The programs and libraries that a script names: finding them on the target, and listing them. */
#pragma once

#include "debuginfo/elf/program.h"
#include "provider/provider.h"

/* By a path, a name to look up in $PATH, or a pattern. A script stands for its interpreter. */
user_image_vec user_programs(struct probe_environment *environment, struct diag *diag,
			     const char *name);

/* These report why not and return NULL. */
struct user_image *user_program_of_pid(struct probe_environment *environment, struct diag *diag,
				       int64_t pid);
struct user_image *user_target_program(struct probe_environment *environment,
				       struct diag *diag); /* -c, -x */

/* Those that it is linked with, or that its process has mapped. */
user_image_vec user_libraries(struct probe_environment *environment, struct user_image *program);

/* Among those, or by path or name for one that is opened later. */
user_image_vec user_libraries_matching(struct probe_environment *environment, struct diag *diag,
				       struct user_image *program, const char *pattern);

/* What a running process has mapped at an address, and that address in the image's own terms. */
struct user_image *user_image_at(struct probe_environment *environment, struct diag *diag,
				 struct user_image *program, uint64_t address, uint64_t *in_image);

/* Puts the image among the program's, and returns its index there. */
unsigned user_image_index(struct probe_environment *environment, struct user_image *image);
struct user_image *user_image_of(struct probe_environment *environment, struct image *image);
const user_image_vec *user_images_listed(struct probe_environment *environment);

/* These list images that may have no probe: one, or the target and those that -d names. */
void user_image_list_unprobed(struct probe_environment *environment, struct user_image *image);
void user_images_list_related(struct probe_environment *environment, struct diag *diag,
			      bool with_libraries);

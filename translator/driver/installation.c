// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds tap's other files from where the program itself is, so that PATH plays no part. */
#include <errno.h>

#include "common/file.h"
#include "driver/driver.h"

static const char *first_existing(const char *preferred, const char *otherwise)
{
	return file_exists(preferred) ? preferred : otherwise;
}

bool installation_find(struct diag *diag, struct installation *installation)
{
	struct arena *arena = diag->arena;
	const char *program = path_resolve(arena, "/proc/self/exe");
	const char *programs = program ? path_directory(arena, program) : BINDIR;
	const char *prefix = path_directory(arena, programs);

	/* In a build tree, make leaves a link to the sources beside the program. */
	installation->data = path_resolve(arena, path_join(arena, programs, ".source-tree"));
	installation->tap_prep = path_join(arena, programs, "tap-prep");
	if (installation->data) {
		installation->staprun = path_join(arena, programs, "staprun/staprun");
		return true;
	}
	installation->data = first_existing(path_join(arena, prefix, "share/tap"), PKGDATADIR);
	/* A package keeps its loader out of bin/, where SystemTap's may be. */
	installation->staprun = first_existing(path_join(arena, prefix, "libexec/tap/staprun"),
					       path_join(arena, programs, "staprun"));
	return file_is_directory(path_join(arena, installation->data, "runtime")) ||
	       diag_error(
		       diag, NULL,
		       "tap's runtime is missing from %s; run 'make install' again, or reinstall the package",
		       installation->data);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds tap's other files from where the program itself is, so that PATH plays no part. */
#include "common/file.h"
#include "common/text.h"
#include "driver/driver.h"

bool installation_find(struct diag *diag, struct installation *installation)
{
	struct arena *arena = diag->arena;
	const char *program = path_resolve(arena, "/proc/self/exe");
	const char *programs = program ? path_directory(arena, program) : BINDIR;
	/* A package keeps the programs out of bin/, where SystemTap's staprun may be. */
	const char *shared =
		text_ends_with(programs, "/libexec/tap") ? "../../share/tap" : "../share/tap";

	/* In a build tree, make leaves a link to the sources beside the program. */
	installation->data = path_resolve(arena, path_join(arena, programs, ".source-tree"));
	installation->tap_prep = path_join(arena, programs, "tap-prep");
	if (installation->data) {
		installation->staprun = path_join(arena, programs, "staprun/staprun");
		return true;
	}
	installation->staprun = path_join(arena, programs, "staprun");
	installation->data = path_resolve(arena, path_join(arena, programs, shared));
	if (!installation->data)
		installation->data = PKGDATADIR;
	return file_is_directory(path_join(arena, installation->data, "runtime")) ||
	       diag_error(
		       diag, NULL,
		       "tap's runtime is missing from %s; run 'make install' again, or reinstall the package",
		       installation->data);
}

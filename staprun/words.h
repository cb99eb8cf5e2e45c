// SPDX-License-Identifier: GPL-2.0-or-later
// Splits the text of -c into arguments when that needs no shell.
#pragma once

// Returns an argument vector in one allocation, ending in NULL. It is `sh -c TEXT` if the text uses
// more of the shell's syntax than blanks, quotes and backslashes.
char **words_split(const char *text);

// Returns the arguments for `sh -c TEXT`, likewise.
char **words_for_shell(const char *text);

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What only this machine can tell: where the kernel and its modules are, and which files are which.
 */
#include "common/build_id.h"
#include "common/text.h"
#include "staprun/base/report.h"
#include "staprun/source/bpf/script.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *file_text(struct script *script, const char *path)
{
	struct buffer text = { 0 };
	const char *copy =
		bytes_read_file(&text, path) ? arena_strdup(script->arena, buffer_text(&text)) : "";

	buffer_free(&text);
	return copy;
}

/* 0 if it is hidden. */
static uint64_t find_kernel_base(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	uint64_t address = 0;
	char line[1024];

	while (symbols && fgets(line, sizeof line, symbols)) {
		if (text_ends_with(line, " " TAP_BPF_KERNEL_BASE "\n")) {
			address = strtoull(line, NULL, 16);
			break;
		}
	}
	if (symbols)
		fclose(symbols);
	return address;
}

/* A module that is not loaded has its sections noted when it comes. */
static bool place_module_section(struct script *script, const struct entry *section, uint64_t *base)
{
	struct arena *arena = script->arena;
	const char *module = section->texts[0], *wanted = section->texts[2];
	const char *path = arena_printf(arena, "/sys/module/%s/notes/.note.gnu.build-id", module);
	struct buffer notes = { .arena = arena };
	const char *found = bytes_read_file(&notes, path)
				    ? build_id_in_notes(arena, false, notes.data, notes.length)
				    : NULL;

	if (found && *wanted && !text_equal(found, wanted))
		return report_error(
			"build-id mismatch: the script was compiled for %s, but the loaded module has %s (%s); compile it against the file that is loaded",
			wanted, found, path);
	*base = strtoull(file_text(script, arena_printf(arena, "/sys/module/%s/sections/%s", module,
							section->texts[1])),
			 NULL, 16);
	return true;
}

static bool find_program(struct script *script, const char *name, struct stat *status)
{
	string_vec folders = text_split(script->arena, getenv("PATH") ?: "/usr/bin:/bin", ":");

	if (strchr(name, '/'))
		return !stat(name, status);
	VEC_EACH(folder, &folders)
		if (!stat(arena_printf(script->arena, "%s/%s", *folder, name), status) &&
		    S_ISREG(status->st_mode))
			return true;
	return !stat(name, status);
}

static bool fill_filter(struct script *script, const struct entry *entry)
{
	struct tap_bpf_filter *filter = memory_at(script, entry->numbers[0]);
	struct stat status;

	if (!*entry->texts[0])
		return true;

	bool is_found = find_program(script, entry->texts[0], &status);

	if (!is_found || !S_ISREG(status.st_mode))
		return report_error(
			"process(\"%s\"): %s on the target; give the path that the program has there",
			entry->texts[0],
			is_found ? "that is not a regular file" : "there is no such program");
	filter->inode = status.st_ino;
	filter->file_size = status.st_size;
	return true;
}

bool facts_gather(struct script *script)
{
	if (script->entries[TAP_BPF_SECTION].count || script->entries[TAP_BPF_KPROBE].count ||
	    (script->layout[TAP_BPF_TRAITS] & TAP_BPF_USES_KERNEL_BASE))
		script->run->kernel_base = find_kernel_base();
	EACH_ENTRY(each, script, TAP_BPF_SECTION)
	{
		uint64_t *base = memory_at(script, (*each)->numbers[0]);

		if (!*(*each)->texts[0])
			*base = script->run->kernel_base
					? script->run->kernel_base + (*each)->numbers[1]
					: 0;
		else if (!place_module_section(script, *each, base))
			return false;
	}
	EACH_ENTRY(filter, script, TAP_BPF_FILTER)
	if (!fill_filter(script, *filter))
		return false;
	return true;
}

/* 0 if it is the build that the script was compiled for; else why not, where ESTALE is another. */
static int check_file(struct script *script, const char *path, const struct entry *file)
{
	size_t size = smaller(file->numbers[1], TAP_BPF_LARGEST_MEMORY);
	char *bytes = arena_alloc(script->arena, size);
	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (descriptor < 0)
		return errno;

	bool is_same = pread(descriptor, bytes, size, (off_t)file->numbers[0]) == (ssize_t)size &&
		       tap_bpf_checksum(bytes, size) == file->numbers[2];

	close(descriptor);
	return is_same ? 0 : ESTALE;
}

static const char *note_probed(struct script *script, const char *path)
{
	struct stat status;

	VEC_EACH(known, &script->probed_files)
		if (known->path == path)
			return path;
	/* A path through a process goes when that ends. */
	if (!text_starts_with(path, "/proc/") && !stat(path, &status))
		VEC_PUSH(script->arena, &script->probed_files,
			 (struct probed_file){ path, status.st_dev, status.st_ino });
	return path;
}

bool facts_recheck(struct script *script)
{
	struct stat status;
	uint64_t base;

	VEC_EACH(file, &script->probed_files)
		if (!stat(file->path, &status) &&
		    (status.st_dev != file->device || status.st_ino != file->inode))
			report_warning(
				"%s was replaced during the run, and the new copy was not probed; run the script again",
				file->path);
	EACH_ENTRY(section, script, TAP_BPF_SECTION)
	if (*(*section)->texts[0] && !place_module_section(script, *section, &base))
		return false;
	return true;
}

const char *facts_user_file(struct script *script, const struct entry *file)
{
	const char *path = file->texts[0], *other = file->texts[1];
	int error = check_file(script, path, file);
	int other_error = error && *other ? check_file(script, other, file) : error;

	if (!other_error)
		return note_probed(script, error ? other : path);
	if (error == ESTALE || other_error == ESTALE)
		report_error("%s on the target is another build; build the script again", path);
	else if (error == ENOENT)
		report_error("there is no %s on the target", path);
	else
		report_error("cannot read %s on the target: %s", path, strerror(error));
	return NULL;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* File-system helpers. */
#include "common/file.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/buffer.h"
#include "common/descriptor.h"
#include "common/text.h"

static void close_keeping_errno(int descriptor)
{
	int cause = errno;

	close(descriptor);
	errno = cause;
}

char *file_read_descriptor(struct arena *arena, int descriptor, size_t *length)
{
	struct buffer contents = { .arena = arena };
	struct stat status;
	char block[65536];
	ssize_t count;

	contents.capacity = fstat(descriptor, &status) == 0 ? status.st_size + 1 : 1;
	contents.data = arena_alloc(arena, contents.capacity);
	while ((count = read(descriptor, block, sizeof(block))) != 0) {
		if (count > 0)
			buffer_add(&contents, block, count);
		else if (errno != EINTR)
			return NULL;
	}
	if (length)
		*length = contents.length;
	return contents.data;
}

char *file_read(struct arena *arena, const char *path, size_t *length)
{
	int descriptor = open(path, O_RDONLY | O_CLOEXEC);

	if (descriptor < 0)
		return NULL;
	char *contents = file_read_descriptor(arena, descriptor, length);

	close_keeping_errno(descriptor);
	return contents;
}

struct mapping {
	void *start;
	size_t length;
};

static void unmap(void *data)
{
	const struct mapping *mapping = data;

	munmap(mapping->start, mapping->length);
}

const void *file_map(struct arena *arena, const char *path, size_t *length)
{
	int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	struct mapping mapping = { MAP_FAILED, 0 };
	struct stat status;

	if (descriptor < 0)
		return NULL;
	if (fstat(descriptor, &status) == 0) {
		mapping.length = status.st_size;
		mapping.start = mmap(NULL, mapping.length, PROT_READ, MAP_PRIVATE, descriptor, 0);
	}
	close(descriptor);
	/* Empty files and those of /proc and /sys cannot be mapped. */
	if (mapping.start == MAP_FAILED)
		return file_read(arena, path, length);
	arena_on_free(arena, unmap, arena_copy(arena, &mapping, sizeof(mapping)));
	*length = mapping.length;
	return mapping.start;
}

bool file_write_descriptor(int descriptor, const void *data, size_t length)
{
	return write_all(descriptor, data, length) == length;
}

bool file_write(const char *path, const void *data, size_t length)
{
	char partial[PATH_MAX];

	if (snprintf(partial, sizeof(partial), "%s.partial-XXXXXX", path) >= (int)sizeof(partial)) {
		errno = ENAMETOOLONG;
		return false;
	}
	int descriptor = mkostemp(partial, O_CLOEXEC);

	if (descriptor < 0)
		return false;
	bool written =
		fchmod(descriptor, 0644) == 0 && file_write_descriptor(descriptor, data, length);

	if (close(descriptor) == 0 && written && rename(partial, path) == 0)
		return true;
	int cause = errno;

	unlink(partial);
	errno = cause;
	return false;
}

bool file_copy(struct arena *arena, const char *from, const char *to)
{
	size_t length;
	const void *contents = file_map(arena, from, &length);

	return contents && file_write(to, contents, length);
}

bool file_exists(const char *path)
{
	return access(path, F_OK) == 0;
}

bool file_is_regular(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool file_is_directory(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

string_vec directory_list(struct arena *arena, const char *path)
{
	string_vec names = { 0 };
	DIR *directory = opendir(path);

	if (!directory)
		return names;
	for (const struct dirent *entry; (entry = readdir(directory));) {
		if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
			VEC_PUSH(arena, &names, arena_strdup(arena, entry->d_name));
	}
	closedir(directory);
	string_vec_sort(&names);
	return names;
}

bool directory_create(struct arena *arena, const char *path)
{
	if (mkdir(path, 0755) == 0)
		return true;
	if (errno == ENOENT && strchr(path, '/') &&
	    directory_create(arena, path_directory(arena, path)) && mkdir(path, 0755) == 0)
		return true;
	return errno == EEXIST && file_is_directory(path);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int kind,
			UNUSED struct FTW *position)
{
	return remove(path);
}

bool directory_remove(const char *path)
{
	return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0;
}

const char *path_join(struct arena *arena, const char *directory, const char *name)
{
	bool has_slash = text_ends_with(directory, "/") || name[0] == '/';

	return arena_printf(arena, "%s%s%s", directory, has_slash ? "" : "/", name);
}

const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

const char *path_directory(struct arena *arena, const char *path)
{
	const char *slash = strrchr(path, '/');

	if (!slash)
		return ".";
	return slash == path ? "/" : arena_strndup(arena, path, slash - path);
}

const char *path_resolve(struct arena *arena, const char *path)
{
	char resolved[PATH_MAX];

	return realpath(path, resolved) ? arena_strdup(arena, resolved) : NULL;
}

const char *path_find_program(struct arena *arena, const char *name)
{
	if (strchr(name, '/'))
		return access(name, X_OK) == 0 ? name : NULL;
	const char *search = getenv("PATH");
	string_vec directories = text_split(arena, search ? search : "/usr/bin:/bin", ":");

	VEC_EACH(directory, &directories) {
		const char *path = path_join(arena, *directory, name);

		if (access(path, X_OK) == 0 && !file_is_directory(path))
			return path;
	}
	errno = ENOENT;
	return NULL;
}

const char *path_read_link(struct arena *arena, const char *path)
{
	char link[PATH_MAX];
	ssize_t length = readlink(path, link, sizeof(link));

	return length > 0 ? arena_strndup(arena, link, (size_t)length) : NULL;
}

bool path_is_live(const char *path)
{
	return text_starts_with(path, "/proc/") || text_starts_with(path, "/sys/");
}

bool path_is_plain(const char *path)
{
	for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
		if (!isalnum(*at) && *at < 0x80 && !strchr("/._+-~@", *at))
			return false;
	}
	return true;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A program cannot be held back until its tables are there, so those of the files that the script
 * names, and of running processes, are supplied first. Others follow when a handler has met them.
 */
#include "staprun/source/bpf/supplier.h"

#include "common/text.h"
#include "staprun/base/report.h"
#include "staprun/process/signals.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct tap_bpf_file *file_records(const struct bpf_supplier *supplier)
{
	return memory_at(supplier->script, supplier->numbers[TAP_BPF_FILE_RECORDS]);
}

/* 0 if there is no room. */
static uint64_t keep(struct bpf_supplier *supplier, const void *bytes, size_t size)
{
	uint64_t address = supplier->numbers[TAP_BPF_TABLE_ROOM] + supplier->used;
	uint64_t room = (size + 7) / 8 * 8;

	if (room > supplier->numbers[TAP_BPF_TABLE_ROOM_SIZE] - supplier->used)
		return 0;
	memcpy(memory_at(supplier->script, address), bytes, size);
	supplier->used += room;
	return address;
}

/* Copies of one build share their tables. */
static uint64_t tables_for(struct bpf_supplier *supplier, int file)
{
	const struct supplied *known = (const void *)supplier->supplied.data;
	struct supplied fresh = { 0 };
	struct buffer tables = { 0 };

	if (!elf_identify(file, &fresh.identity))
		return 0;
	for (size_t i = 0; i < supplier->supplied.length / sizeof *known; i++)
		if (known[i].identity.size == fresh.identity.size &&
		    text_equal(known[i].identity.build, fresh.identity.build))
			return known[i].address;
	if (tables_find(&supplier->finder, file, &fresh.identity, &tables)) {
		fresh.address = keep(supplier, tables.data, tables.length);
		supplier->crowded_out += !fresh.address;
	}
	buffer_free(&tables);
	buffer_add(&supplier->supplied, &fresh, sizeof fresh);
	return fresh.address;
}

static void fill_record(struct bpf_supplier *supplier, struct tap_bpf_file *record, int file,
			const char *name)
{
	static const char gone[] = " (deleted)";
	char path[PATH_MAX];

	path_of_descriptor(file, path);
	if (text_ends_with(path, gone))
		path[strlen(path) - strlen(gone)] = '\0';
	name = name ?: path;
	shared_store(&record->asker, UINT64_MAX);
	shared_store(&record->file_tables, tables_for(supplier, file));
	shared_store(&record->file_path, keep(supplier, name, strlen(name) + 1));
}

/* No handler is running yet, so a record needs no claiming. */
static void supply_early(struct bpf_supplier *supplier, uint64_t key, int file, const char *name)
{
	for (unsigned tries = 0; tries < TAP_BPF_FILE_TRIES; tries++) {
		struct tap_bpf_file *record =
			file_records(supplier) +
			((key >> (64 - TAP_BPF_FILE_BITS)) + tries) % (1 << TAP_BPF_FILE_BITS);

		if (record->file_key == key)
			return;
		if (!record->file_key) {
			record->file_key = key;
			fill_record(supplier, record, file, name);
			return;
		}
	}
}

static void supply_path(struct bpf_supplier *supplier, const char *path, const char *name)
{
	struct stat status;
	/* Opening a device could disturb it. */
	int file = !stat(path, &status) && S_ISREG(status.st_mode)
			   ? open(path, O_RDONLY | O_CLOEXEC)
			   : -1;

	if (file < 0)
		return;
	supply_early(supplier,
		     tap_bpf_file_key(status.st_ino, status.st_size,
				      status.st_mtim.tv_sec * UINT64_C(1000000000) +
					      status.st_mtim.tv_nsec),
		     file, name);
	close(file);
}

/* Every 64-bit process has the one that staprun has. */
static void supply_vdso(struct bpf_supplier *supplier, uint64_t start, uint64_t end)
{
	int file = sizeof(void *) == 8 ? (int)syscall(SYS_memfd_create, "vdso", 0) : -1;

	if (file < 0)
		return;
	if (write_all(file, (void *)(uintptr_t)start, end - start) == end - start)
		supply_early(supplier, TAP_BPF_VDSO_KEY, file, "vdso");
	close(file);
}

static void mapped_file_path(char path[PATH_MAX], uint64_t pid, uint64_t start, uint64_t end)
{
	snprintf(path, PATH_MAX, "/proc/%" PRIu64 "/map_files/%" PRIx64 "-%" PRIx64, pid, start,
		 end);
}

/* Of staprun itself, only the vDSO is wanted. */
static void supply_process(struct bpf_supplier *supplier, int pid, uint64_t deadline)
{
	char path[PATH_MAX], line[PATH_MAX + 128], *rest;

	snprintf(path, sizeof path, "/proc/%d/maps", pid);

	FILE *maps = fopen(path, "re");

	while (maps && fgets(line, sizeof line, maps) && !is_stopping(supplier->script) &&
	       clock_nanoseconds(CLOCK_MONOTONIC) < deadline) {
		uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);

		mapped_file_path(path, pid, start, end);
		if (pid == getpid() && text_ends_with(line, " [vdso]\n"))
			supply_vdso(supplier, start, end);
		else if (text_starts_with(rest, " r-x") && strchr(rest, '/'))
			supply_path(supplier, path, NULL);
	}
	if (maps)
		fclose(maps);
}

static void supply_running(struct bpf_supplier *supplier)
{
	uint64_t deadline = clock_nanoseconds(CLOCK_MONOTONIC) +
			    supplier->numbers[TAP_BPF_TABLE_WAIT_MS] * 1000000;
	DIR *processes = supplier->numbers[TAP_BPF_FIRES_ANYWHERE] ? opendir("/proc") : NULL;

	supply_process(supplier, supplier->script->target_pid, deadline);
	supply_process(supplier, getpid(), deadline);
	for (struct dirent *each; processes && (each = readdir(processes));)
		supply_process(supplier, (int)strtol(each->d_name, NULL, 10), deadline);
	if (processes)
		closedir(processes);
}

/* If the process has gone, the next that meets the file asks again. */
static void answer(struct bpf_supplier *supplier, struct tap_bpf_file *record)
{
	char path[PATH_MAX];
	struct stat status;

	mapped_file_path(path, record->asker, record->asked_start, record->asked_end);
	shared_store(&record->asked_end, 0);

	bool is_there = !stat(path, &status);
	/* From another namespace of process ids, the path could lead to some other file. */
	int file = is_there && S_ISREG(status.st_mode) &&
				   supplier->script->run->staprun_pid == (uint64_t)getpid()
			   ? open(path, O_RDONLY | O_CLOEXEC)
			   : -1;

	if (file >= 0) {
		fill_record(supplier, record, file, NULL);
		close(file);
	} else if (!is_there) {
		shared_store(&record->asker, 0);
	}
}

static void *supply(void *context)
{
	struct bpf_supplier *supplier = context;
	struct tap_bpf_file *records = file_records(supplier);
	eventfd_t rings;

	while (!eventfd_read(supplier->bell, &rings) && !supplier->is_ending)
		for (unsigned i = 0; i < 1 << TAP_BPF_FILE_BITS && !supplier->is_ending; i++)
			if (shared_load(&records[i].asked_end))
				answer(supplier, &records[i]);
	return NULL;
}

bool bpf_supplier_open(struct bpf_supplier *supplier, struct script *script)
{
	const entry_vec *wishes = &script->entries[TAP_BPF_TABLES];
	const struct entry *entry = wishes->count ? wishes->items[0] : NULL;
	int link = script->options->table_link;

	if (!entry)
		return true;
	*supplier = (struct bpf_supplier){
		.script = script,
		.numbers = entry->numbers,
		.finder = { link,
			    { entry->data, entry->data + entry->size },
			    (int)entry->numbers[TAP_BPF_TABLE_KINDS],
			    link < 0 },
		.bell = eventfd(0, EFD_CLOEXEC),
	};
	return supplier->bell >= 0 ||
	       report_error("cannot prepare to supply tables: %s", strerror(errno));
}

bool bpf_supplier_start(struct bpf_supplier *supplier)
{
	if (!supplier->numbers)
		return true;
	EACH_ENTRY(file, supplier->script, TAP_BPF_USER_FILE)
	{
		supply_path(supplier, (*file)->texts[0], (*file)->texts[0]);
		supply_path(supplier, (*file)->texts[1], (*file)->texts[0]);
	}
	supply_running(supplier);
	supplier->is_running = thread_start(&supplier->thread, supply, supplier);
	return supplier->is_running;
}

void bpf_supplier_notice(struct bpf_supplier *supplier)
{
	if (supplier->numbers && swap_flag(&supplier->script->run->wants_tables, false))
		eventfd_write(supplier->bell, 1);
}

void bpf_supplier_stop(struct bpf_supplier *supplier)
{
	if (!supplier->is_running)
		return;
	supplier->is_running = false;
	supplier->is_ending = true;
	eventfd_write(supplier->bell, 1);
	if (supplier->finder.link >= 0)
		shutdown(supplier->finder.link, SHUT_RDWR);
	pthread_join(supplier->thread, NULL);
	if (supplier->crowded_out)
		report_warning(
			"the tables of programs and libraries reached their limit of %" PRIu64
			" KiB, so %u files went without; raise -DMAXTABLEMEMORY",
			supplier->numbers[TAP_BPF_TABLE_ROOM_SIZE] >> 10, supplier->crowded_out);
}

void bpf_supplier_close(struct bpf_supplier *supplier)
{
	if (supplier->bell > 0)
		close(supplier->bell);
	buffer_free(&supplier->supplied);
}

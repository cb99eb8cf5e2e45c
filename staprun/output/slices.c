// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * An entry and a return belong together if they name the same function or, without one, if their
 * probe points differ only by `.call` or `.return`.
 */
#include "staprun/output/slices.h"

#include <stdlib.h>

struct call_name {
	const char *text;
	size_t length;
	size_t site;
	bool is_return;
};

static struct call_name name_call(const struct probe_site *site, size_t index)
{
	/* Look past any quoted text, which may hold dots of its own. */
	const char *tail = strrchr(site->point, '"') ?: site->point;
	const char *returns = strstr(tail, ".return"), *suffix = returns ?: strstr(tail, ".call");
	if (*site->function && !strstr(site->point, ".statement(") && !strstr(tail, ".inline") &&
	    !strstr(site->point, ".label("))
		return (struct call_name){ site->function, strlen(site->function), index, returns };
	return (struct call_name){ site->point,
				   suffix ? (size_t)(suffix - site->point) : strlen(site->point),
				   index, returns };
}

static int compare_names(const void *left, const void *right)
{
	const struct call_name *a = left, *b = right;
	return a->length != b->length ? (a->length > b->length ? 1 : -1)
				      : memcmp(a->text, b->text, a->length);
}

void slices_init(struct slices *slices, const struct description *description)
{
	size_t count = description->site_count;
	struct call_name *names = allocate(count, sizeof *names);
	*slices = (struct slices){ .sites = allocate(count, sizeof *slices->sites) };
	for (size_t i = 0; i < count; i++)
		names[i] = name_call(&description->sites[i], i);
	qsort(names, count, sizeof *names, compare_names);
	for (size_t first = 0, end; first < count; first = end) {
		bool has_return = false;
		for (end = first; end < count && !compare_names(&names[first], &names[end]); end++)
			has_return |= names[end].is_return;
		for (size_t i = first; has_return && i < end; i++)
			slices->sites[names[i].site] = (struct site_pairing){
				names[i].is_return ? SITE_RETURN : SITE_ENTRY, first
			};
	}
	free(names);
}

void slices_free(struct slices *slices)
{
	for (size_t i = 0; i < slices->capacity; i++)
		buffer_free(&slices->threads[i].calls);
	free(slices->threads);
	free(slices->sites);
}

static struct thread *slot_for(const struct slices *slices, uint64_t key)
{
	size_t at = key * 0x9e3779b97f4a7c15u >> 32;
	for (;; at++) {
		struct thread *slot = &slices->threads[at & (slices->capacity - 1)];
		if (!slot->key || slot->key == key)
			return slot;
	}
}

static void grow(struct slices *slices)
{
	struct slices old = *slices;
	slices->capacity = old.capacity ? 2 * old.capacity : 64;
	slices->threads = allocate(slices->capacity, sizeof *slices->threads);
	for (size_t i = 0; i < old.capacity; i++)
		if (old.threads[i].key)
			*slot_for(slices, old.threads[i].key) = old.threads[i];
	free(old.threads);
}

struct thread *slices_thread(struct slices *slices, uint64_t key)
{
	if (2 * slices->thread_count >= slices->capacity)
		grow(slices);
	struct thread *thread = slot_for(slices, key);
	if (!thread->key) {
		*thread = (struct thread){ .key = key, .pid = -1 };
		slices->thread_count++;
	}
	return thread;
}

bool slices_enter(struct thread *thread, uint32_t call)
{
	if (thread->calls.length == SLICES_MAX_DEPTH * sizeof call)
		return false;
	buffer_add(&thread->calls, &call, sizeof call);
	return true;
}

unsigned slices_leave(struct thread *thread, uint32_t call)
{
	const uint32_t *calls = (const uint32_t *)thread->calls.data;
	size_t depth = thread->calls.length / sizeof call;
	for (size_t i = depth; i-- > 0;) {
		if (calls[i] == call) {
			thread->calls.length = i * sizeof call;
			return depth - i;
		}
	}
	return 0;
}

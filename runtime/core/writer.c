// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Writes batches of records into a ring. When the ring is full, a handler that runs alone waits for
 * the reader, a detached run overwrites its oldest batches, and any other output is lost. Whatever
 * is overwritten or lost is counted.
 */
#include <linux/sched/signal.h>

#include "core/internal.h"
#include "core/task_name.h"

static struct tap_batch *tap_batch_at(const struct tap_ring *ring, uint32_t position)
{
	return (void *)(ring->data + (position & (ring->size - 1)));
}

/* The tail is the reader's word, so no value of it may lead outside the ring. */
static void tap_update_limit(struct tap_writer *writer)
{
	const struct tap_ring *ring = &writer->ring;
	uint32_t used = ring->head - smp_load_acquire(&ring->shared->tail);

	writer->limit = (char *)writer->batch + (ring->size - min(used, ring->size));
}

static __always_inline void tap_begin_batch(struct tap_writer *writer)
{
	char *start = writer->cursor;

	/* At the end of a lap, all go back to the first of the ring's two views. */
	if (unlikely(start >= writer->ring.second_view)) {
		start -= writer->ring.size;
		writer->limit -= writer->ring.size;
	}
	writer->batch = (struct tap_batch *)start;
	writer->cursor = start + sizeof(struct tap_batch);
	writer->header.lines = 0;
	writer->header.flags = 0;
}

static __always_inline bool tap_is_time_to_wake(const struct tap_writer *writer)
{
	const struct tap_ring *ring = &writer->ring;
	uint32_t used = ring->size - (writer->limit - (char *)writer->batch);

	return used >> ring->part_shift >= READ_ONCE(tap_shared->wake_at);
}

/* Returns whether the reader may want waking, which tap_close_batch() sees to. */
static __always_inline bool tap_publish_batch(struct tap_writer *writer)
{
	struct tap_ring *ring = &writer->ring;
	struct tap_batch *batch = writer->batch;
	uint32_t size = writer->cursor - (char *)batch, head = ring->head + size;

	*batch = writer->header;
	batch->size = size;
	batch->order = atomic_fetch_inc_relaxed(&tap_next_order);
	ring->head = head;
	smp_store_release(&ring->shared->head, head);
	tap_begin_batch(writer);
	return tap_is_time_to_wake(writer);
}

static noinline void tap_close_batch(struct tap_writer *writer)
{
	if (!tap_batch_is_empty(writer))
		tap_publish_batch(writer);
	writer->header.flags = 0;
	if (!tap_is_time_to_wake(writer))
		return;
	tap_update_limit(writer);
	if (writer->limit - (char *)writer->batch < writer->ring.size &&
	    tap_is_time_to_wake(writer)) {
		WRITE_ONCE(tap_shared->wake_at, TAP_WOKEN);
		tap_wake_reader();
	}
}

static void tap_count_overwritten(struct tap_loss *total, const struct tap_batch *batch)
{
	const char *at = (const char *)(batch + 1), *end = (const char *)batch + batch->size;

	total->lines += batch->lines;
	while (end - at >= (long)sizeof(struct tap_record)) {
		const struct tap_record *record = (const void *)at;
		struct tap_loss loss;

		if (record->size < sizeof(*record) || record->size > end - at)
			return;
		if (record->kind == TAP_RECORD_LOSS &&
		    record->size == sizeof(*record) + sizeof(loss)) {
			memcpy(&loss, record + 1, sizeof(loss));
			total->lines += loss.lines;
			total->prints += loss.prints;
			total->messages += loss.messages;
		} else if (record->kind >= TAP_RECORD_ERROR &&
			   record->kind <= TAP_RECORD_SWITCH_FILE) {
			total->messages++;
		} else if (record->kind != TAP_RECORD_ORIGIN) {
			total->prints++;
		}
		at += record->size;
	}
}

static bool tap_overwrite_oldest(struct tap_ring *ring)
{
	uint32_t tail = READ_ONCE(ring->shared->tail), used = ring->head - tail;
	const struct tap_batch *oldest = tap_batch_at(ring, tail);

	if (!used || used > ring->size || oldest->size < sizeof(*oldest) || oldest->size > used)
		return false;
	tap_count_overwritten(&ring->overwritten, oldest);
	WRITE_ONCE(ring->shared->tail, tail + oldest->size);
	return true;
}

static bool tap_has_room(const struct tap_writer *writer, size_t size)
{
	return writer->limit - writer->cursor >= (long)size;
}

static void tap_add_origin(struct tap_writer *writer);

static bool tap_make_room(struct tap_writer *writer, size_t size)
{
	if (size > writer->ring.size - TAP_BATCH_HEADERS + sizeof(struct tap_record))
		return false;
	/* Nothing can come between the halves of a batch that is written alone. */
	if (writer->may_sleep && !tap_batch_is_empty(writer)) {
		tap_close_batch(writer);
		tap_add_origin(writer);
	}
	for (tap_update_limit(writer); !tap_has_room(writer, size); tap_update_limit(writer)) {
		if (READ_ONCE(tap_session.is_detached)) {
			if (!tap_overwrite_oldest(&writer->ring))
				return false;
			continue;
		}
		if (!writer->may_sleep || READ_ONCE(tap_session.is_abandoned) ||
		    fatal_signal_pending(current))
			return false;
		WRITE_ONCE(tap_shared->wake_at, TAP_WOKEN);
		wake_up_all(&tap_waiters);
		schedule_timeout_killable(1);
	}
	return true;
}

static bool tap_reserve(struct tap_writer *writer, size_t size)
{
	if (!tap_is_losing(writer) && (tap_has_room(writer, size) || tap_make_room(writer, size)))
		return true;
	writer->header.flags |= TAP_BATCH_IS_CUT;
	writer->has_loss = true;
	return false;
}

/* Returns where the record's contents go. If that is NULL, the caller counts what was lost. */
static void *tap_append_record(struct tap_writer *writer, uint32_t kind, size_t size)
{
	struct tap_record *record;

	size += sizeof(*record);
	if (!tap_reserve(writer, size))
		return NULL;
	record = (void *)writer->cursor;
	*record = (struct tap_record){ size, kind };
	writer->cursor += size;
	return record + 1;
}

static void tap_add_origin(struct tap_writer *writer)
{
	struct tap_context *c = &container_of(writer, struct tap_cpu, writer)->context;
	struct tap_origin origin;
	void *to;

	if (!writer->wants_origins)
		return;
	origin = (struct tap_origin){
		.time = ktime_get_mono_fast_ns(),
		.pid = c->task->tgid,
		.tid = c->task->pid,
		.site = c->site - tap_script.sites,
	};
	tap_copy_task_name(origin.command, c->task);
	to = tap_append_record(writer, TAP_RECORD_ORIGIN, sizeof(origin));
	if (to)
		memcpy(to, &origin, sizeof(origin));
}

/* Output resumes only when there is room for a good run of it, not a line here and there. */
static noinline void tap_add_loss(struct tap_writer *writer)
{
	if (!tap_reserve(writer, writer->ring.size / 8))
		return;
	memcpy(tap_append_record(writer, TAP_RECORD_LOSS, sizeof(writer->loss)), &writer->loss,
	       sizeof(writer->loss));
	writer->loss = (struct tap_loss){};
	writer->has_loss = false;
}

/* Writes what must precede a batch's first print. */
static void tap_open_batch(struct tap_writer *writer)
{
	if (writer != &tap_message_writer)
		container_of(writer, struct tap_cpu, writer)->duties |= TAP_DUTY_OUTPUT;
	if (!tap_batch_is_empty(writer))
		return;
	if (writer->has_loss)
		tap_add_loss(writer);
	tap_add_origin(writer);
}

static void *tap_add_record(struct tap_writer *writer, uint32_t kind, size_t size)
{
	tap_open_batch(writer);
	return tap_append_record(writer, kind, size);
}

static char *tap_put_string(char *to, const char *text, size_t length)
{
	char *end = to + tap_encoded_string_size(length);

	*(uint32_t *)to = length;
	((uint32_t *)end)[-1] = 0;
	memcpy(to + 4, text, length);
	return end;
}

static bool tap_add_text_record(struct tap_writer *writer, uint32_t kind, const char *text,
				size_t length)
{
	char *to = tap_add_record(writer, kind, tap_encoded_string_size(length));

	if (to)
		tap_put_string(to, text, length);
	return to;
}

/* At the end of the run, when no handler is left to do it. */
static void tap_flush_loss(struct tap_writer *writer)
{
	if (!writer->has_loss)
		return;
	writer->may_sleep = true;
	tap_add_loss(writer);
	tap_close_batch(writer);
}

void tap_commit_output(struct tap_context *c)
{
	struct tap_cpu *cpu = tap_cpu_of(c);

	if (cpu->duties & TAP_DUTY_OUTPUT)
		tap_close_batch(&cpu->writer);
}

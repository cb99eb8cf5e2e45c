// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Merges the contexts' rings by the numbers of their batches, which have no gaps. A record that
 * starts near a ring's end runs on past it, and the next one starts where it would have wrapped.
 */
#include "staprun/source/bpf/script.h"

static const char *ring_at(const struct script *script, const struct tap_bpf_context *context,
			   uint64_t position)
{
	return memory_at(script, context->ring + (position & (context->ring_size - 1)));
}

static void copy_records(struct script *script, const struct tap_bpf_context *context,
			 struct tap_batch batch, struct buffer *out)
{
	uint64_t end = context->tail + batch.size;
	size_t start = out->length;
	struct tap_record record;

	buffer_add(out, &batch, sizeof batch);
	for (uint64_t at = context->tail + sizeof batch; at < end; at += record.size) {
		memcpy(&record, ring_at(script, context, at), sizeof record);
		if (record.kind == TAP_BPF_RECORD_FAILURE)
			add_failure(script, ring_at(script, context, at), out);
		else
			buffer_add(out, ring_at(script, context, at), record.size);
	}
	batch.size = out->length - start;
	memcpy(out->data + start, &batch, sizeof batch);
}

/* False unless the next batch is at the front of this ring. */
static bool take_batch(struct script *script, struct rings *rings, struct buffer *out)
{
	struct tap_bpf_context *context = context_at(script, rings->current);
	const char *front = ring_at(script, context, context->tail);
	struct tap_batch batch;

	if (context->tail == shared_load(&context->head))
		return false;
	memcpy(&batch, front, sizeof batch);
	if (batch.order != rings->next_order)
		return false;
	if (script->run->errors ||
	    (context->tail & (context->ring_size - 1)) + batch.size > context->ring_size)
		copy_records(script, context, batch, out);
	else
		buffer_add(out, front, batch.size);
	rings->next_order++;
	rings->seen_flags |= batch.flags;
	shared_store(&context->tail, context->tail + batch.size);
	return true;
}

bool rings_collect(struct script *script, struct rings *rings, struct buffer *out, size_t enough)
{
	rings->seen_flags = 0;
	for (unsigned tried = 0; out->length < enough && tried < script->context_count;) {
		if (take_batch(script, rings, out)) {
			tried = 0;
		} else {
			tried++;
			rings->current = (rings->current + 1) % script->context_count;
		}
	}
	return out->length >= enough;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Collects the entries of the compiled file, whose format is in tap/bpf.h. */
#include "backend/bpf/object.h"

#include <endian.h>
#include <inttypes.h>

#include "debuginfo/image.h"
#include "tap/context.h"

bool refuse(struct object *object, const struct location *at, const char *what, const char *why)
{
	diag_error(object->diag, at, "%s cannot run as BPF: %s", what, why);
	diag_note(object->diag, NULL, "a kernel module can run it; use --runtime=kernel");
	return false;
}

static void add_entry(struct buffer *out, struct tap_bpf_entry entry, const void *data)
{
	size_t size = entry.size;

	entry.kind = htole64(entry.kind);
	entry.size = htole64(entry.size);
	for (size_t i = 0; i < ARRAY_LENGTH(entry.numbers); i++)
		entry.numbers[i] = htole64(entry.numbers[i]);
	buffer_add(out, &entry, sizeof(entry));
	buffer_add(out, data, size);
	buffer_add(out, (const char[8]){ 0 }, -size % 8);
}

static void add_texts(struct buffer *out, struct tap_bpf_entry entry, const char *const *texts)
{
	struct buffer joined = { .arena = out->arena };

	for (; *texts; texts++)
		buffer_add(&joined, *texts, strlen(*texts) + 1);
	entry.size = joined.length;
	add_entry(out, entry, joined.data);
}

void object_add(struct object *object, struct tap_bpf_entry entry, const void *data)
{
	add_entry(&object->entries, entry, data);
}

void object_add_texts(struct object *object, struct tap_bpf_entry entry, const char *const *texts)
{
	add_texts(&object->entries, entry, texts);
}

unsigned object_add_program(struct object *object, struct tap_bpf_entry entry, const char *title,
			    const struct assembled *program)
{
	uint64_t *words = ARENA_ARRAY(object->arena, uint64_t, program->instructions.count);
	uint64_t *next = words;

	VEC_EACH(each, &program->instructions)
		*next++ = htole64(each->code | each->dst_reg << 8 | each->src_reg << 12 |
				  (uint64_t)(uint16_t)each->off << 16 | (uint64_t)each->imm << 32);
	entry.size = program->instructions.count * sizeof(*words);
	object_add(object, entry, words);
	object->instruction_count += program->instructions.count;
	buffer_printf(&object->listing, "program %u: %s\n", ++object->program_count, title);
	if (object->options->wants_listing)
		list_instructions(&object->listing, program);
	return object->program_count;
}

static unsigned traits_of(const struct object *object)
{
	unsigned traits =
		(object->options->timing ? TAP_BPF_IS_TIMED : 0) |
		(map_get(&object->used_run_members, "run_kernel_base") ? TAP_BPF_USES_KERNEL_BASE
								       : 0);

	VEC_EACH(routine, &object->analysis->callees_first)
		if ((*routine)->is_concurrent && ((*routine)->effects & EFFECT_PRINTS))
			traits |= TAP_BPF_PRINTS_WHEN_ARMED;
	return traits;
}

bool object_finish(struct object *object)
{
	const struct limits *limits = object->limits;
	uint64_t longest_text =
		larger(TAP_SCRATCH_SIZE, string_room(object)) + TAP_BPF_RING_RESERVE;

	if (object->memory.end > TAP_BPF_LARGEST_MEMORY / 8 * 7)
		return refuse(
			object, NULL, "this script",
			arena_printf(
				object->arena,
				"its variables take %" PRIu64
				" MiB, and the most is %d; use smaller arrays, -DMAXMAPENTRIES or -DMAXSTRINGLEN",
				object->memory.end >> 20, TAP_BPF_LARGEST_MEMORY / 8 * 7 >> 20));
	VEC_EACH(chunk, &object->memory.chunks)
		object_add(object,
			   (struct tap_bpf_entry){
				   TAP_BPF_DATA, chunk->bytes.length, { chunk->address } },
			   chunk->bytes.data);
	object_add(object,
		   (struct tap_bpf_entry){ TAP_BPF_LAYOUT,
					   .numbers = {
						   [TAP_BPF_MEMORY_USED] = object->memory.end,
						   [TAP_BPF_BUFFER_BYTES] = object->buffer_bytes,
						   [TAP_BPF_CONTEXT_BYTES] = object->context_bytes,
						   [TAP_BPF_LARGEST_RECORD] = larger(object->largest_record, longest_text),
						   [TAP_BPF_STRING_SIZE] = limits->string_size,
						   [TAP_BPF_MOST_SKIPPED] = limits->max_skipped,
						   [TAP_BPF_MOST_MEMORY_KB] = limits->max_memory_kb,
						   [TAP_BPF_TRAITS] = traits_of(object),
					   } },
		   NULL);
	return true;
}

/* Addresses in the kernel hold only for the build whose symbols gave them. */
static void add_identity(struct buffer *out, const struct object *object)
{
	const struct target *target = object->options->target;
	const char *origin = NULL, *build_id = target_build_id(target, &origin);

	VEC_EACH(image, &object->program->kernel_images) {
		if ((*image)->kind == IMAGE_KERNEL && (*image)->build_id && (*image)->path) {
			build_id = (*image)->build_id;
			origin = (*image)->path;
		}
	}
	add_texts(out, (struct tap_bpf_entry){ .kind = TAP_BPF_IDENTITY },
		  TEXTS(target->release, build_id ?: "", origin ?: "", target->arch->name));
}

struct buffer object_file(const struct object *object, const char *name)
{
	const struct tap_bpf_header header = { TAP_BPF_MAGIC, htole64(TAP_BPF_VERSION) };
	struct buffer out = { .arena = object->arena };

	buffer_add(&out, &header, sizeof(header));
	add_identity(&out, object);
	add_texts(&out, (struct tap_bpf_entry){ .kind = TAP_BPF_NAME },
		  TEXTS(name, format_field_names(object->analysis, &object->formats)));
	buffer_add(&out, object->entries.data, object->entries.length);
	add_entry(&out,
		  (struct tap_bpf_entry){ TAP_BPF_END,
					  .numbers = { tap_bpf_checksum(out.data, out.length) } },
		  NULL);
	return out;
}

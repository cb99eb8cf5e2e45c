// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads the entries of a compiled file, once its checksum has shown that it is whole. */
#include "staprun/source/bpf/file.h"

#include "staprun/base/report.h"

#include <inttypes.h>

bool bpf_file_is_one(const struct module *file)
{
	return file->image.length >= sizeof TAP_BPF_MAGIC &&
	       !memcmp(file->image.data, TAP_BPF_MAGIC, sizeof TAP_BPF_MAGIC);
}

bool bpf_file_next(const struct module *file, size_t *position, struct entry *entry)
{
	size_t at = *position ?: sizeof(struct tap_bpf_header);
	size_t data = at + sizeof(struct tap_bpf_entry);

	*entry = (struct entry){ .kind = TAP_BPF_ENTRY_KINDS };
	if (data > file->image.length)
		return false;

	const char *words = file->image.data + at;
	uint64_t kind = load64(words, false), size = load64(words + 8, false);
	struct fields fields = { file->image.data + data, file->image.data + data };

	if (kind >= TAP_BPF_ENTRY_KINDS || size > file->image.length - data)
		return false;
	*entry = (struct entry){ kind, .data = fields.at, .size = size };
	for (size_t i = 0; i < ARRAY_LENGTH(entry->numbers); i++)
		entry->numbers[i] = load64(words + 16 + 8 * i, false);
	fields.end += size;
	for (size_t i = 0; i < ARRAY_LENGTH(entry->texts); i++)
		entry->texts[i] = fields_next(&fields) ?: "";
	*position = data + (size + 7) / 8 * 8;
	return kind != TAP_BPF_END;
}

bool bpf_file_parse(struct module *file)
{
	const char *image = file->image.data;
	bool has_header = file->image.length >= sizeof(struct tap_bpf_header);
	uint64_t version = has_header ? load64(image + sizeof TAP_BPF_MAGIC, false) : 0;
	size_t position = 0;
	struct entry entry;

	if (has_header && version != TAP_BPF_VERSION)
		return report_error("%s is in version %" PRIu64
				    " of the BPF format, but this staprun reads version %d; "
				    "use the staprun that came with the tap that built it",
				    file->path, version, TAP_BPF_VERSION);
	while (bpf_file_next(file, &position, &entry)) {
		if (entry.kind == TAP_BPF_NAME)
			file->name = (char *)entry.texts[0];
		if (entry.kind != TAP_BPF_IDENTITY)
			continue;
		file->release = entry.texts[0];
		file->build_id = entry.texts[1];
		file->build_id_origin = entry.texts[2];
		file->arch = entry.texts[3];
	}
	return (entry.kind == TAP_BPF_END && position == file->image.length && file->name &&
		file->release &&
		entry.numbers[0] ==
			tap_bpf_checksum(image, position - sizeof(struct tap_bpf_entry))) ||
	       report_error("%s is truncated or damaged; copy or compile it again", file->path);
}

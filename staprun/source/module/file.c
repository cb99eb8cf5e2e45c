// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads a module's ELF sections, for its identity and its name. */
#include "staprun/source/module/file.h"

#include "common/elf_field.h"
#include "staprun/base/report.h"
#include "staprun/source/bpf/file.h"
#include "staprun/source/module/kernel.h"
#include "tap/protocol.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>

struct elf {
	char *data;
	size_t size;
	struct elf_format format;
	uint64_t headers, count;
};

struct section {
	char *data;
	size_t size;
};

#define FIELD(elf, base, type, field) ELF_FIELD((elf)->format, (elf)->data + (base), type, field)

static size_t header_size(const struct elf *elf)
{
	return elf->format.is_wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
}

/* The data is NULL if the section runs past the end of the file. */
static struct section section_at(const struct elf *elf, size_t index)
{
	size_t header = elf->headers + index * header_size(elf);
	uint64_t offset = FIELD(elf, header, Shdr, sh_offset);
	uint64_t size = FIELD(elf, header, Shdr, sh_size);
	if (FIELD(elf, header, Shdr, sh_type) == SHT_NOBITS)
		return (struct section){ elf->data, 0 };
	if (offset > elf->size || size > elf->size - offset)
		return (struct section){ 0 };
	return (struct section){ elf->data + offset, size };
}

static bool is_whole(struct elf *elf)
{
	if (elf->size < sizeof(Elf64_Ehdr))
		return false;
	elf->format = elf_format_of(elf->data);
	elf->headers = FIELD(elf, 0, Ehdr, e_shoff);
	elf->count = FIELD(elf, 0, Ehdr, e_shnum);
	if (elf->headers > elf->size || elf->count * header_size(elf) > elf->size - elf->headers ||
	    FIELD(elf, 0, Ehdr, e_shstrndx) >= elf->count)
		return false;
	for (size_t i = 0; i < elf->count; i++)
		if (!section_at(elf, i).data)
			return false;
	return true;
}

static struct section section_named(const struct elf *elf, const char *name)
{
	struct section names = section_at(elf, FIELD(elf, 0, Ehdr, e_shstrndx));
	size_t length = strlen(name) + 1;
	for (size_t i = 0; i < elf->count; i++) {
		uint64_t at = FIELD(elf, elf->headers + i * header_size(elf), Shdr, sh_name);
		if (at + length <= names.size && !memcmp(names.data + at, name, length))
			return section_at(elf, i);
	}
	return (struct section){ 0 };
}

static uint64_t loaded_size(const struct elf *elf)
{
	uint64_t size = 0;
	for (size_t i = 0; i < elf->count; i++) {
		size_t header = elf->headers + i * header_size(elf);
		if (FIELD(elf, header, Shdr, sh_flags) & SHF_ALLOC)
			size += FIELD(elf, header, Shdr, sh_size);
	}
	return size;
}

/* A signature is followed by a 12-byte trailer that ends in its length, then by a marker. */
static size_t size_without_signature(const struct buffer *image)
{
	static const char marker[] = "~Module signature appended~\n";
	size_t marker_size = sizeof marker - 1, trailer_size = 12 + marker_size;
	if (image->length < trailer_size)
		return image->length;
	const char *found = image->data + image->length - marker_size;
	size_t length = load32(found - 4, true);
	if (memcmp(found, marker, marker_size) || length > image->length - trailer_size)
		return image->length;
	return image->length - trailer_size - length;
}

/* The kernel takes the name from struct module, where it follows an enum and a list head. */
static char *find_name(const struct elf *elf, struct section this_module)
{
	size_t offset = elf->format.is_wide ? 24 : 12;
	if (this_module.size < offset + TAP_NAME_SIZE)
		return NULL;
	char *name = this_module.data + offset;
	if (*name && memchr(name, '\0', TAP_NAME_SIZE))
		return name;
	return NULL;
}

static bool refuse_foreign(const struct module *module, const struct elf *elf)
{
	if (memmem(elf->data, elf->size, "\0_stp_", 6))
		return report_error(
			"%s was built by SystemTap, whose modules this staprun cannot run; "
			"compile the script again with tap -p4",
			module->path);
	return report_error("%s is a kernel module, but tap did not build it; load it with insmod",
			    module->path);
}

static bool read_identity(struct module *module, struct section identity)
{
	struct fields fields = { identity.data, identity.data + identity.size };
	const char *magic = fields_next(&fields), *version = fields_next(&fields);
	if (version && !strcmp(magic, TAP_IDENTITY_MAGIC) && atoi(version) != TAP_PROTOCOL_VERSION)
		return report_error("%s speaks protocol version %s, but this staprun speaks %d; "
				    "use the staprun that came with the tap that built it",
				    module->path, version, TAP_PROTOCOL_VERSION);
	module->release = fields_next(&fields);
	module->build_id = fields_next(&fields);
	module->build_id_origin = fields_next(&fields);
	module->arch = fields_next(&fields);
	if (!module->arch || strcmp(magic, TAP_IDENTITY_MAGIC))
		return report_error("%s is damaged; copy or compile it again", module->path);
	return true;
}

bool module_parse(struct module *module)
{
	if (bpf_file_is_one(module))
		return bpf_file_parse(module);
	module->unsigned_size = size_without_signature(&module->image);
	struct elf elf = { .data = module->image.data, .size = module->unsigned_size };
	if (elf.size < SELFMAG || memcmp(elf.data, ELFMAG, SELFMAG))
		return report_error("%s is %s; make a module with tap -p4 -m NAME SCRIPT",
				    module->path, elf.size ? "not an ELF file" : "empty");
	if (!is_whole(&elf))
		return report_error("%s is truncated or damaged; copy or compile it again",
				    module->path);

	module->loaded_size = loaded_size(&elf);
	struct section tables = section_named(&elf, TAP_TABLES_SECTION);
	if (tables.data)
		module->tables = (struct fields){ tables.data, tables.data + tables.size };
	struct section identity = section_named(&elf, TAP_IDENTITY_SECTION);
	module->name = find_name(&elf, section_named(&elf, ".gnu.linkonce.this_module"));
	if (FIELD(&elf, 0, Ehdr, e_type) != ET_REL || !module->name)
		return report_error(
			"%s is not a kernel module; make one with tap -p4 -m NAME SCRIPT",
			module->path);
	return identity.data ? read_identity(module, identity) : refuse_foreign(module, &elf);
}

static bool read_installed(struct module *module, const char *name)
{
	struct utsname system;
	char path[PATH_MAX];
	if (strchr(name, '/') || uname(&system))
		return false;
	snprintf(path, sizeof path, "/lib/modules/%s/systemtap/%s.ko", system.release, name);
	return bytes_read_file(&module->image, path);
}

bool module_read(struct module *module, const char *path)
{
	struct stat file;
	*module = (struct module){ .path = path };
	if (!stat(path, &file) && !kernel_has_room(path, file.st_size))
		return false;
	if (!bytes_read_file(&module->image, path)) {
		int error = errno;
		if (error != ENOENT || !read_installed(module, path))
			return report_error("cannot read %s: %s", path, strerror(error));
	}
	return module_parse(module);
}

void module_rename(struct module *module, const char *base, unsigned number)
{
	enum {
		SUFFIX_SIZE = sizeof "_4294967295"
	};
	memset(module->name, 0, TAP_NAME_SIZE);
	snprintf(module->name, TAP_NAME_SIZE, "%.*s_%u", TAP_NAME_SIZE - SUFFIX_SIZE, base, number);
	module->image.length = module->unsigned_size;
}

void module_free(struct module *module)
{
	buffer_free(&module->image);
}

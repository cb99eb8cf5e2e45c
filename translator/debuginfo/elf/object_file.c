// SPDX-License-Identifier: GPL-2.0-or-later
/* Editing a relocatable file through libelf, which lays the sections out afresh. */
#include "debuginfo/elf/object_file.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "common/buffer.h"
#include "common/text.h"

struct object_file {
	struct diag *diag;
	const char *path;
	int descriptor;
	Elf *elf;
	size_t names; /* the index of the section that holds the sections' names */
};

static void release(void *data)
{
	struct object_file *file = data;

	elf_end(file->elf);
	close(file->descriptor);
}

struct object_file *object_file_open(struct diag *diag, const char *path)
{
	struct object_file *file = ARENA_NEW(diag->arena, struct object_file);

	*file = (struct object_file){ .diag = diag,
				      .path = path,
				      .descriptor = open(path, O_RDWR | O_CLOEXEC) };
	if (file->descriptor < 0) {
		diag_error(diag, NULL, "cannot open %s: %s", path, strerror(errno));
		return NULL;
	}
	elf_version(EV_CURRENT);
	file->elf = elf_begin(file->descriptor, ELF_C_RDWR, NULL);
	arena_on_free(diag->arena, release, file);
	bool is_whole = file->elf && elf_getshdrstrndx(file->elf, &file->names) == 0;

	/* Sections will move, so all are read before any is written. */
	for (Elf_Scn *section = NULL; is_whole && (section = elf_nextscn(file->elf, section));)
		is_whole = elf_getdata(section, NULL);
	if (is_whole)
		return file;
	diag_error(diag, NULL, "cannot read %s: %s", path, elf_errmsg(-1));
	return NULL;
}

void object_file_undefined(struct object_file *file, string_vec *required, string_vec *weak)
{
	struct arena *arena = file->diag->arena;
	GElf_Shdr header;
	GElf_Sym symbol;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
			continue;
		for (int i = header.sh_info; gelf_getsym(elf_getdata(section, NULL), i, &symbol);
		     i++) {
			const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);

			if (name && symbol.st_shndx == SHN_UNDEF)
				VEC_PUSH(arena,
					 GELF_ST_BIND(symbol.st_info) == STB_WEAK ? weak : required,
					 arena_strdup(arena, name));
		}
	}
}

static Elf_Data *section_data(struct object_file *file, const char *name)
{
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
		    text_equal(elf_strptr(file->elf, file->names, header.sh_name) ?: "", name))
			return elf_getdata(section, NULL);
	}
	diag_error(file->diag, NULL, "%s has no section %s", file->path, name);
	return NULL;
}

char *object_file_section(struct object_file *file, const char *name, size_t *length)
{
	const Elf_Data *data = section_data(file, name);

	if (!data)
		return NULL;
	char *copy = arena_alloc(file->diag->arena, data->d_size + 1);

	*length = data->d_size;
	return *length ? memcpy(copy, data->d_buf, *length) : copy;
}

bool object_file_replace(struct object_file *file, const char *name, void *data, size_t length)
{
	Elf_Data *contents = section_data(file, name);

	if (!contents)
		return false;
	contents->d_buf = data;
	contents->d_size = length;
	return true;
}

bool object_file_add(struct object_file *file, const char *name, void *data, size_t length)
{
	Elf_Data *names = elf_getdata(elf_getscn(file->elf, file->names), NULL);
	Elf_Scn *section = names ? elf_newscn(file->elf) : NULL;
	Elf_Data *contents = section ? elf_newdata(section) : NULL;
	struct buffer all_names = { .arena = file->diag->arena };

	if (!contents ||
	    !gelf_update_shdr(section, &(GElf_Shdr){ .sh_name = (GElf_Word)names->d_size,
						     .sh_type = SHT_PROGBITS,
						     .sh_addralign = 1 }))
		return diag_error(file->diag, NULL, "cannot add to %s: %s", file->path,
				  elf_errmsg(-1));
	contents->d_buf = data;
	contents->d_size = length;
	contents->d_align = 1;
	buffer_add(&all_names, names->d_buf, names->d_size);
	buffer_add(&all_names, name, strlen(name) + 1);
	names->d_buf = all_names.data;
	names->d_size = all_names.length;
	return true;
}

bool object_file_save(struct object_file *file)
{
	elf_flagelf(file->elf, ELF_C_SET, ELF_F_DIRTY | ELF_F_PERMISSIVE);
	errno = 0;
	if (elf_update(file->elf, ELF_C_WRITE) >= 0)
		return true;
	return diag_error(file->diag, NULL, "cannot write %s: %s", file->path,
			  errno ? strerror(errno) : elf_errmsg(-1));
}

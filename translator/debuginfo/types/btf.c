// SPDX-License-Identifier: GPL-2.0-or-later
/* Types and prototypes from the BTF of the kernel and its modules. */
#include "common/file.h"
#include "common/text.h"
#include "debuginfo/types/btf_records.h"
#include "debuginfo/types/reader.h"

struct btf_file {
	struct btf_records *records;
	const char *title;
	bool base_is_outline; /* it has the names of the kernel's structs, but not their members */
	struct map types; /* by id */
};

static const struct ctype *type_by_id(struct image_state *image, uint32_t id);
static struct btf_file *btf_of(struct image_state *image);

static struct btf_file *load(struct image_state *image, struct btf_source source)
{
	struct btf_file *file = ARENA_NEW(image->arena, struct btf_file);

	file->records = btf_records_open(image, source);
	file->title = source.section ? source.path : "the target's /sys/kernel/btf/vmlinux";
	if (file->records)
		return file;
	diag_warning(image->debuginfo->log, NULL,
		     "ignoring the BTF in %s: it is damaged, or newer than libbpf", file->title);
	return NULL;
}

static struct btf_file *open_kernel_btf(struct image_state *image)
{
	const struct target *target = image->debuginfo->target;
	struct diag ignored = { .arena = image->arena };
	struct elf_file *vmlinux = image->file;

	if (!target_config(target, "CONFIG_DEBUG_INFO_BTF"))
		return NULL;
	if (!vmlinux && target->build_tree)
		vmlinux = elf_file_open(
			&ignored, target_confine(target, path_join(image->arena, target->build_tree,
								   "vmlinux")));

	const Elf_Data *data = vmlinux ? elf_section_contents(vmlinux->elf, ".BTF") : NULL;

	if (data)
		return load(image, (struct btf_source){ vmlinux->path, .section = data });

	const char *path = target_kernel_file(target, "/sys/kernel/btf/vmlinux");

	return path ? load(image, (struct btf_source){ .path = path }) : NULL;
}

static struct btf_file *open_module_btf(struct image_state *image)
{
	const Elf_Data *data = elf_section_contents(image->file->elf, ".BTF");
	const Elf_Data *outline = elf_section_contents(image->file->elf, ".BTF.base");
	struct btf_file *base = NULL, *file;

	if (data && outline)
		base = load(image, (struct btf_source){ image->file->path, .section = outline });
	else if (data)
		base = btf_of(kernel_image(image->debuginfo));
	file = base ? load(image, (struct btf_source){ image->file->path, data, base->records })
		    : NULL;
	if (file)
		file->base_is_outline = outline != NULL;
	return file;
}

static struct btf_file *btf_of(struct image_state *image)
{
	if (!image->opened_btf && image->image.kind != IMAGE_USER)
		image->btf = image->image.kind == IMAGE_KERNEL ? open_kernel_btf(image)
							       : open_module_btf(image);
	image->opened_btf = true;
	return image->btf;
}

bool image_has_btf(struct image_state *image)
{
	return btf_of(image) != NULL;
}

static const struct btf_type *record(const struct btf_file *file, uint32_t id)
{
	return btf_record(file->records, id);
}

/* NULL for none. */
static const char *name_at(const struct btf_file *file, uint32_t offset)
{
	return btf_name(file->records, offset);
}

static const char *spelling_by_id(struct type *type, uint32_t id, const char *suffix)
{
	return arena_printf(type->arena, "%s%s", ctype_spelling(type_by_id(type->image, id)),
			    suffix);
}

static const char *read_spelling(struct type *type)
{
	const struct btf_type *named = record(type->image->btf, type->btf.named);
	const char *name = name_at(type->image->btf, named->name_off);

	switch (btf_kind(named)) {
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
	case BTF_KIND_FWD:
		return type_tag_spelling(
			type->arena, type->ctype.kind == CTYPE_UNION ? "union" : "struct", name);
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		return type_tag_spelling(type->arena, "enum", name);
	case BTF_KIND_PTR:
		return spelling_by_id(type, named->type, "*");
	case BTF_KIND_CONST:
		return spelling_by_id(type, named->type, " const");
	case BTF_KIND_VOLATILE:
		return spelling_by_id(type, named->type, " volatile");
	case BTF_KIND_RESTRICT:
	case BTF_KIND_TYPE_TAG:
		return spelling_by_id(type, named->type, "");
	case BTF_KIND_ARRAY:
		return spelling_by_id(type, btf_array(named)->type, "[]");
	case BTF_KIND_FUNC_PROTO:
		return spelling_by_id(type, named->type, "()");
	}
	return name ?: "void";
}

static const struct ctype *read_target(struct type *type)
{
	const struct btf_type *bare = record(type->image->btf, type->btf.bare);

	return type_by_id(type->image, btf_is_array(bare) ? btf_array(bare)->type : bare->type);
}

static void read_members(struct type *type)
{
	const struct btf_type *bare = record(type->image->btf, type->btf.bare);

	for (unsigned i = 0; i < btf_vlen(bare); i++) {
		const struct btf_member *entry = btf_members(bare) + i;
		struct ctype_member member = {
			.name = name_at(type->image->btf, entry->name_off),
			.type = type_by_id(type->image, entry->type),
			.bit_offset = btf_member_bit_offset(bare, i),
			.bit_size = btf_member_bitfield_size(bare, i),
		};

		VEC_PUSH(type->arena, &type->members, member);
	}
}

static struct ctype_enumerator enumerator_at(const struct btf_file *file,
					     const struct btf_type *bare, unsigned i)
{
	if (btf_is_enum64(bare))
		return (struct ctype_enumerator){ name_at(file, btf_enum64(bare)[i].name_off) ?: "",
						  (int64_t)btf_enum64_value(btf_enum64(bare) + i) };

	int32_t value = btf_enum(bare)[i].val;

	return (struct ctype_enumerator){ name_at(file, btf_enum(bare)[i].name_off) ?: "",
					  btf_kflag(bare) ? (int64_t)value
							  : (int64_t)(uint32_t)value };
}

static void read_enumerators(struct type *type)
{
	const struct btf_type *bare = record(type->image->btf, type->btf.bare);

	for (unsigned i = 0; i < btf_vlen(bare); i++)
		VEC_PUSH(type->arena, &type->enumerators, enumerator_at(type->image->btf, bare, i));
}

static void read_prototype(struct image_state *image, const struct btf_type *signature,
			   struct prototype *prototype)
{
	*prototype = (struct prototype){ .result = type_by_id(image, signature->type) };

	/* A last parameter without a type stands for "...". */
	for (unsigned i = 0; i < btf_vlen(signature) && btf_params(signature)[i].type; i++) {
		const struct btf_param *entry = btf_params(signature) + i;

		VEC_PUSH(image->arena, &prototype->parameters,
			 (struct parameter){ name_at(image->btf, entry->name_off),
					     type_by_id(image, entry->type) });
	}
}

static struct type_layer read_layer(struct type *type)
{
	const struct btf_type *named = record(type->image->btf, type->btf.named);
	struct type_layer layer = { .name = name_at(type->image->btf, named->name_off) };

	if (btf_is_mod(named) || btf_is_typedef(named) || btf_is_ptr(named))
		layer.inner = type_by_id(type->image, named->type);
	switch (btf_kind(named)) {
	case BTF_KIND_UNKN:
	case BTF_KIND_INT:
	case BTF_KIND_FLOAT:
		return (struct type_layer){ .kind = LAYER_BASIC, .name = layer.name ?: "void" };
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
	case BTF_KIND_FWD:
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		return (struct type_layer){ .kind = LAYER_TAGGED, .name = layer.name };
	case BTF_KIND_TYPEDEF:
		return (struct type_layer){ .kind = LAYER_TYPEDEF,
					    .name = layer.name,
					    .inner = layer.inner };
	case BTF_KIND_CONST:
		return (struct type_layer){ .kind = LAYER_QUALIFIER,
					    .name = "const",
					    .inner = layer.inner };
	case BTF_KIND_VOLATILE:
		return (struct type_layer){ .kind = LAYER_QUALIFIER,
					    .name = "volatile",
					    .inner = layer.inner };
	case BTF_KIND_RESTRICT:
		return (struct type_layer){ .kind = LAYER_QUALIFIER,
					    .name = "restrict",
					    .inner = layer.inner };
	case BTF_KIND_TYPE_TAG:
		return (struct type_layer){ .kind = LAYER_QUALIFIER, .inner = layer.inner };
	case BTF_KIND_PTR:
		return (struct type_layer){ .kind = LAYER_POINTER, .inner = layer.inner };
	case BTF_KIND_ARRAY:
		/* pahole multiplies the dimensions together, so they cannot be known. */
		break;
	case BTF_KIND_FUNC_PROTO:
		layer.kind = LAYER_FUNCTION;
		read_prototype(type->image, named, &layer.prototype);
		layer.prototype.is_variadic = layer.prototype.parameters.count < btf_vlen(named);
		break;
	}
	return layer;
}

static const struct type_reader reader = { read_spelling, read_target, read_members,
					   read_enumerators, read_layer };

static uint32_t without_qualifiers(const struct btf_file *file, uint32_t id)
{
	for (int depth = 0; depth < DIE_MAX_DEPTH; depth++) {
		const struct btf_type *entry = record(file, id);

		if (!btf_is_mod(entry) && !btf_is_typedef(entry))
			return id;
		id = entry->type;
	}
	return 0;
}

/* 0 for what has none. */
static uint64_t size_of(const struct image_state *image, uint32_t bare_id)
{
	const struct btf_type *bare = record(image->btf, bare_id);
	uint64_t count = 1;

	for (int depth = 0; btf_is_array(bare) && depth < DIE_MAX_DEPTH; depth++) {
		count *= btf_array(bare)->nelems;
		bare = record(image->btf, without_qualifiers(image->btf, btf_array(bare)->type));
	}
	if (btf_is_ptr(bare))
		return count * image->image.arch->word_size;
	if (btf_is_int(bare) || btf_is_float(bare) || btf_is_composite(bare) ||
	    btf_is_any_enum(bare))
		return count * bare->size;
	return 0;
}

static void describe(struct type *type, const struct btf_file *file)
{
	const struct btf_type *bare = record(file, type->btf.bare);
	struct ctype *ctype = &type->ctype;

	ctype->size = size_of(type->image, type->btf.bare);
	type->tag = name_at(file, bare->name_off);
	switch (btf_kind(bare)) {
	case BTF_KIND_INT:
		ctype->kind = CTYPE_INTEGER;
		ctype->is_signed = btf_int_encoding(bare) & BTF_INT_SIGNED;
		ctype->is_char = type->tag && text_ends_with(type->tag, "char");
		break;
	case BTF_KIND_FLOAT:
		ctype->kind = CTYPE_FLOAT;
		break;
	case BTF_KIND_PTR:
		ctype->kind = CTYPE_POINTER;
		break;
	case BTF_KIND_ARRAY:
		ctype->kind = CTYPE_ARRAY;
		ctype->length = btf_array(bare)->nelems;
		break;
	case BTF_KIND_FUNC_PROTO:
		ctype->kind = CTYPE_FUNCTION;
		break;
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		ctype->kind = CTYPE_ENUM;
		ctype->is_signed = btf_kflag(bare);
		type->is_declaration = btf_vlen(bare) == 0;
		break;
	case BTF_KIND_FWD:
		ctype->kind = btf_kflag(bare) ? CTYPE_UNION : CTYPE_STRUCT;
		type->is_declaration = true;
		break;
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
		ctype->kind = btf_is_union(bare) ? CTYPE_UNION : CTYPE_STRUCT;
		type->is_declaration =
			file->base_is_outline && type->btf.bare < btf_first_own_id(file->records);
		break;
	}
}

static const struct ctype *type_by_id(struct image_state *image, uint32_t id)
{
	struct btf_file *file = image->btf;
	struct type *type = number_map_get(&file->types, id);

	if (!type) {
		type = type_new(image, &reader);
		type->btf.named = id;
		type->btf.bare = without_qualifiers(file, id);
		describe(type, file);
		number_map_put(image->arena, &file->types, id, type);
	}
	return &type->ctype;
}

static enum name_kind kind_of(const struct btf_type *entry)
{
	switch (btf_kind(entry)) {
	case BTF_KIND_FUNC:
		return NAME_FUNCTION;
	case BTF_KIND_VAR:
		return NAME_VARIABLE;
	case BTF_KIND_STRUCT:
		return NAME_STRUCT;
	case BTF_KIND_UNION:
		return NAME_UNION;
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		return btf_vlen(entry) ? NAME_ENUM : NAME_KINDS;
	case BTF_KIND_TYPEDEF:
	case BTF_KIND_INT:
	case BTF_KIND_FLOAT:
		return NAME_TYPEDEF;
	}
	return NAME_KINDS;
}

static bool is_named(const struct btf_file *file, uint32_t id, enum name_kind kind,
		     const char *name)
{
	const struct btf_type *entry = record(file, id);

	if (kind != NAME_ENUMERATOR)
		return kind_of(entry) == kind &&
		       text_equal(name_at(file, entry->name_off) ?: "", name);
	for (unsigned i = 0; kind_of(entry) == NAME_ENUM && i < btf_vlen(entry); i++)
		if (text_equal(enumerator_at(file, entry, i).name, name))
			return true;
	return false;
}

/* 0 for none, and for a name that several different functions have. */
static uint32_t id_named(struct image_state *image, enum name_kind kind, const char *name)
{
	struct btf_file *file = btf_of(image);
	uint32_t found = 0;

	if (!file)
		return 0;

	name_number_vec ids = btf_ids_named(file->records, name);

	VEC_EACH(id, &ids) {
		if (!is_named(file, *id, kind, name))
			continue;
		if (found && kind == NAME_FUNCTION)
			return 0;
		found = found ?: *id;
	}
	if (found)
		types_tell_source(image, TYPES_FROM_BTF, file->title);
	return found;
}

const struct ctype *btf_type_named(struct image_state *image, enum name_kind kind, const char *name)
{
	uint32_t id = id_named(image, kind, name);

	if (!id)
		return NULL;
	return type_by_id(image, kind == NAME_VARIABLE ? record(image->btf, id)->type : id);
}

bool btf_prototype(struct image_state *image, const char *function, struct prototype *prototype)
{
	uint32_t id = id_named(image, NAME_FUNCTION, function);
	const struct btf_type *signature =
		id ? record(image->btf, record(image->btf, id)->type) : NULL;

	if (!signature || !btf_is_func_proto(signature))
		return false;
	read_prototype(image, signature, prototype);
	return true;
}

static bool fits_register(const struct ctype *type)
{
	return type->size <= 8 && (type->kind == CTYPE_VOID || type->kind == CTYPE_INTEGER ||
				   type->kind == CTYPE_ENUM || type->kind == CTYPE_POINTER);
}

bool image_btf_function(struct image *kernel, const char *name, struct btf_function *function)
{
	struct prototype prototype;

	if (!btf_prototype(image_state(kernel), name, &prototype) ||
	    prototype.parameters.count > ARRAY_LENGTH(function->parameter_sizes))
		return false;
	*function = (struct btf_function){ id_named(image_state(kernel), NAME_FUNCTION, name),
					   .result_size = prototype.result->size };
	VEC_EACH(parameter, &prototype.parameters) {
		if (!fits_register(parameter->type))
			return false;
		function->parameter_sizes[function->parameter_count++] = parameter->type->size;
	}
	return fits_register(prototype.result);
}

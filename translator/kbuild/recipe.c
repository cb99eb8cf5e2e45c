// SPDX-License-Identifier: GPL-2.0-or-later
/* Recipes in the cache. One is stored as a series of fields, each after its length. */
#include "kbuild/recipe.h"

#include "common/text.h"
#include "target/state.h"

/* Change this with the fields or with the way they are recorded. */
#define RECIPE_FORMAT "recipe 2"

const char *recipe_key(struct diag *diag, const struct target *target)
{
	const struct toolchain *toolchain = kbuild_toolchain(diag, target);
	struct digest digest;

	if (!toolchain)
		return NULL;
	digest_start(&digest);
	digest_add_text(&digest, RECIPE_FORMAT);
	digest_add_text(&digest, target->state->tree_identity);
	digest_add_text(&digest, toolchain->compiler);
	digest_add_stamp(&digest, toolchain->compiler);
	digest_add_text(&digest, kbuild_options(target, &(string_vec){ 0 }));
	VEC_EACH(variable, &toolchain->make_variables)
		digest_add_text(&digest, *variable);
	return digest_finish(&digest, target->arena);
}

static void put(struct buffer *out, const void *data, size_t length)
{
	uint32_t prefix = length;

	buffer_add(out, &prefix, sizeof(prefix));
	buffer_add(out, data, length);
}

static void put_text(struct buffer *out, const char *text)
{
	put(out, text ?: "", text ? strlen(text) + 1 : 0);
}

/* Takes a field off the front of `in`. An empty one, or none, has no data. */
static struct blob take(struct blob *in)
{
	const char *at = in->data;
	uint32_t length;

	if (in->length < sizeof(length))
		return (struct blob){ 0 };
	memcpy(&length, at, sizeof(length));
	if (length > in->length - sizeof(length))
		return (struct blob){ 0 };
	*in = (struct blob){ at + sizeof(length) + length, in->length - sizeof(length) - length };
	return (struct blob){ length ? at + sizeof(length) : NULL, length };
}

#define RECIPE_LISTS(recipe)                                                            \
	{                                                                               \
		&(recipe)->environment, &(recipe)->compile, &(recipe)->check_object,    \
			&(recipe)->prelink, &(recipe)->check_prelinked, &(recipe)->link \
	}

static void store(struct diag *diag, const struct target *target, const char *key,
		  const struct recipe *recipe)
{
	const string_vec *lists[] = RECIPE_LISTS(recipe);
	struct buffer out = { .arena = target->arena };

	put_text(&out, recipe->obstacle);
	put_text(&out, recipe->directory);
	for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
		VEC_EACH(word, lists[i])
			put_text(&out, *word);
		put_text(&out, NULL);
	}
	VEC_EACH(object, &recipe->glue)
		put(&out, object->data, object->length);
	cache_store(diag, target->cache, "recipes", key, out.data, out.length);
}

static bool load(const struct target *target, const char *key, struct recipe *recipe)
{
	string_vec *lists[] = RECIPE_LISTS(recipe);
	struct blob in, field;

	in.data = cache_load(target->arena, target->cache, "recipes", key, &in.length);
	if (!in.data)
		return false;
	recipe->obstacle = take(&in).data;
	recipe->directory = take(&in).data;
	for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
		while ((field = take(&in)).data)
			VEC_PUSH(target->arena, lists[i], field.data);
	}
	while ((field = take(&in)).data)
		VEC_PUSH(target->arena, &recipe->glue, field);
	return true;
}

static bool load_or_record(struct diag *diag, const struct target *target, const char *key,
			   struct recipe *recipe, const struct head_start *head_start)
{
	if (load(target, key, recipe))
		return true;
	int lock = cache_lock(target->arena, target->cache, key);
	bool have = load(target, key, recipe);

	if (!have && (have = recipe_record(diag, target, recipe, head_start)))
		store(diag, target, key, recipe);
	cache_unlock(lock);
	return have;
}

const struct recipe *recipe_get(struct diag *diag, const struct target *target,
				const struct head_start *head_start)
{
	if (target->state->recipe)
		return target->state->recipe;
	struct recipe *recipe = ARENA_NEW(target->arena, struct recipe);
	const char *key = recipe_key(diag, target);

	if (!key || !load_or_record(diag, target, key, recipe, head_start))
		return NULL;
	return target->state->recipe = recipe;
}

struct subprocess recipe_command(struct arena *arena, const struct recipe *recipe,
				 const string_vec *words)
{
	struct subprocess command = { .directory = recipe->directory,
				      .input = SUBPROCESS_NULL,
				      .dies_with_parent = true };

	kbuild_clean_environment(arena, &command);
	VEC_EACH(setting, &recipe->environment)
		VEC_PUSH(arena, &command.environment, *setting);
	VEC_EACH(word, words)
		VEC_PUSH(arena, &command.arguments, *word);
	return command;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* A unit's key follows the text that it is made from, and nothing else. */
#include "testsuite/unit/scratch.h"

#include "backend/module/build/unit.h"
#include "common/text.h"

static void write_runtime(struct scratch *s, const char *top)
{
	static const char *const files[][2] = {
		{ "core/a.c", "#include <linux/module.h>\n#include \"own.h\"\n" },
		{ "core/own.h", "#include \"../core/own.h\"\n" },
		{ "data/map.c", "// needs: data/text\n # include <tap/map.h>\n" },
		{ "data/text.c", "// needs: data/map\n#ifdef TAP_EXPORTED_strscpy\n#endif" },
		{ "data/unused.c", "" },
		{ "include/tap/map.h", "#include \"tap/types.h\"\n" },
		{ "include/tap/types.h", "" },
	};

	for (size_t i = 0; i < ARRAY_LENGTH(files); i++)
		scratch_write(s, arena_printf(s->arena, "%s/runtime/%s", top, files[i][0]),
			      files[i][1]);
}

static unit_vec collect(struct scratch *s, const char *top, const char *wanted)
{
	struct installation installation = { .data = path_join(s->arena, s->directory, top) };
	struct target target = { .arena = s->arena, .installation = &installation };
	struct build_request request = { .script_c = "#include \"tap/types.h\"\n",
					 .units = text_split(s->arena, wanted, " ") };
	unit_vec units = { 0 };

	return units_collect(&s->diag, &target, &request, &units) ? units : (unit_vec){ 0 };
}

static const char *changed_units(struct scratch *s, const char *edited)
{
	string_vec names = { 0 };

	write_runtime(s, "one");
	write_runtime(s, "two");
	scratch_write(s, path_join(s->arena, "two/runtime", edited),
		      "// needs: data/text\n/* edited */");
	unit_vec before = collect(s, "one", "data/map"), after = collect(s, "two", "data/map");

	assert_int_equal(before.count, after.count);
	for (size_t i = 0; i < before.count; i++) {
		if (!text_equal(before.items[i].key, after.items[i].key))
			VEC_PUSH(s->arena, &names, before.items[i].name);
	}
	return text_join(s->arena, &names, " ");
}

static void an_edit_changes_only_the_units_that_see_it(void **state)
{
	assert_string_equal(changed_units(*state, "data/unused.c"), "");
	assert_string_equal(changed_units(*state, "data/text.c"), "data/text");
	assert_string_equal(changed_units(*state, "core/own.h"), "core");
	assert_string_equal(changed_units(*state, "include/tap/types.h"), "data/map script");
	assert_string_equal(changed_units(*state, "core/new.c"), "core");
}

static void only_what_is_needed_is_linked(void **state)
{
	struct scratch *s = *state;

	write_runtime(s, "one");
	assert_int_equal(collect(s, "one", "").count, 2);
	unit_vec units = collect(s, "one", "data/map");

	assert_int_equal(units.count, 4);
	assert_string_equal(units.items[2].name, "data/text");
	assert_string_equal(units.items[2].features.items[0], "strscpy");
	assert_int_equal(collect(s, "one", "data/absent").count, 0);
	scratch_expect_message(s, "no unit 'data/absent'");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(an_edit_changes_only_the_units_that_see_it),
		SCRATCH_TEST(only_what_is_needed_is_linked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

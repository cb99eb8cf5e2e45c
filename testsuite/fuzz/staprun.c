// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A libFuzzer target for all that staprun reads: module files, descriptions, records and the text
 * of -c. The first byte of an input chooses among them, and among the output formats. It writes its
 * output to ./fuzz-output.
 */
#include "staprun/base/report.h"
#include "staprun/output/presenter.h"
#include "staprun/process/command.h"
#include "staprun/source/module/file.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
	FORMAT_MASK = 3,
	BIG_ENDIAN_BIT = 4,
	OWN_DESCRIPTION_BIT = 8,
	PREFIX_BIT = 16
};

/* Lets the fuzzer get at records without first having to discover a description. */
static const char usual_entries[] = "format\0%d %s\n\0ds\0"
				    "format\0%*.*m%#c%4b\0**mcb\0"
				    "format\0%.*M %p\0*Mp\0"
				    "site\0f(\"a\").call\0a\0a\0"
				    "site\0f(\"a\").return\0a\0a\0"
				    "site\0syscall.b\0b\0\0"
				    "site\0syscall.b.return\0b\0";

static void ignore_report(void *context, enum report_level level, const char *text)
{
	(void)context, (void)level, (void)text;
}

static void fuzz_module(const uint8_t *data, size_t size)
{
	/* The exact size lets the sanitizer see a read past the end. */
	struct module module = { .path = "x", .image = { NULL, allocate(size, 1), size, size } };
	memcpy(module.image.data, data, size);
	if (module_parse(&module))
		module_rename(&module, "base", 2);
	module_free(&module);
}

static void fuzz_records(uint8_t mode, const uint8_t *data, size_t size)
{
	struct options options = { .format = mode & FORMAT_MASK,
				   .prefix = mode & PREFIX_BIT ? "0: " : NULL };
	struct buffer description = { 0 };
	struct presenter presenter;
	options.output = options.format == OUTPUT_CTF ? "fuzz-output" : "/dev/null";
	buffer_printf(&description, "module%cx%c%s%c5%c", 0, 0,
		      mode & BIG_ENDIAN_BIT ? "big" : "little", 0, 0);
	size_t own = mode & OWN_DESCRIPTION_BIT && size && size > *data ? *data + 1u : 0;
	if (own)
		buffer_add(&description, data + 1, own - 1);
	else
		buffer_add(&description, usual_entries, sizeof usual_entries);
	if (presenter_open(&presenter, &options)) {
		presenter_accept(&presenter, FRAME_DESCRIPTION, description.data,
				 description.length);
		presenter_accept(&presenter, FRAME_EVENTS, data + own, size - own);
		presenter_close(&presenter);
	}
	buffer_free(&description);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	reporting.forward = ignore_report;
	if (!size)
		return 0;
	if (*data == 0x7f) {
		fuzz_module(data, size);
	} else if (*data == '!') {
		char *text = strndup((const char *)data + 1, size - 1);
		struct arena *arena = arena_new();
		command_words(arena, text);
		arena_free(arena);
		free(text);
	} else {
		fuzz_records(*data, data + 1, size - 1);
	}
	return 0;
}

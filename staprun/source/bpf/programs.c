// SPDX-License-Identifier: GPL-2.0-or-later
/* Completes programs with what only this machine knows, and loads each when it is first wanted. */
#include "staprun/base/report.h"
#include "staprun/source/bpf/script.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

struct instruction {
	uint8_t code, registers; /* the source is the upper half */
	int16_t offset;
	int32_t constant;
};

enum {
	CLASS_BITS = 7,
	CLASS_ARITHMETIC = 7,
	HAS_SOURCE = 8,
	WIDE_LOAD = 0x18,
	CALL = 0x85,
	SOURCE_IS_CALLBACK = 4,

	/* The numbers of the types below. */
	TYPE_LONG = 1,
	TYPE_SIGNATURE,
	TYPE_OWN_FUNCTION,
	TYPE_PAGE,

	LOG_SIZE = 16 << 20,
	SHOWN_LOG_SIZE = 2000,
};

/* BTF for `long page(long, long)`. A global function is checked once, whatever its callers. */
static int load_types(void)
{
#define NAMES "\0long\0a\0b\0run\0page"
	static const struct {
		uint32_t header[6], types[17];
		char names[sizeof NAMES];
	} __attribute__((packed)) types = {
		{ 0x0001eb9f, 24, 0, sizeof types.types, sizeof types.types, sizeof NAMES },
		/* clang-format off */
		{ 1, 1 << 24, 8, 1 << 24 | 64,
		  0, 13 << 24 | 2, TYPE_LONG, 6, TYPE_LONG, 8, TYPE_LONG,
		  10, 12 << 24, TYPE_SIGNATURE,
		  14, 12 << 24 | 1, TYPE_SIGNATURE },
		/* clang-format on */
		NAMES,
	};

	return bpf_load_types(&types, sizeof types);
}

/* `types` gets a type for each instruction at which a function starts. */
static void complete(const struct script *script, struct instruction *code, size_t count,
		     uint8_t *types)
{
	types[0] = TYPE_OWN_FUNCTION;
	for (size_t i = 0; i < count; i++) {
		struct instruction *at = &code[i];
		unsigned source = at->registers >> 4;

		if ((at->code & (CLASS_BITS | HAS_SOURCE)) == CLASS_ARITHMETIC && source) {
			at->constant = (int32_t)script->patches[source % TAP_BPF_PATCHES];
			at->registers &= 15;
		} else if (at->code == WIDE_LOAD && source && source != SOURCE_IS_CALLBACK) {
			at->constant = script->maps[(unsigned)at->constant % TAP_BPF_MAPS];
		} else if ((at->code == WIDE_LOAD || at->code == CALL) && source) {
			types[(i + 1 + at->constant) % count] =
				at->code == CALL ? TYPE_PAGE : TYPE_OWN_FUNCTION;
		}
	}
}

/* That the verifier refuses a program is a defect of tap's, so its log is for -v alone. */
static void show_log(struct program_request request)
{
	int error = errno;

	request.log = allocate(request.log_size = LOG_SIZE, 1);
	bpf_load_program(&request);

	size_t length = strlen(request.log);

	report_verbose("%s", request.log + length - smaller(length, SHOWN_LOG_SIZE));
	free(request.log);
	errno = error;
}

static int load(struct script *script, const struct entry *entry, uint32_t shared_attach_type)
{
	size_t count = entry->size / sizeof(struct instruction);
	struct instruction *code = arena_copy(script->arena, entry->data, entry->size);
	uint8_t *types = arena_alloc(script->arena, count + 1);
	VEC(uint32_t) functions = { 0 };

	if (script->types <= 0 && (script->types = load_types()) < 0)
		return -1;
	complete(script, code, count, types);
	for (size_t i = 0; i < count; i++) {
		if (types[i]) {
			VEC_PUSH(script->arena, &functions, i);
			VEC_PUSH(script->arena, &functions, types[i]);
		}
	}

	const struct program_request request = {
		.type = entry->numbers[0],
		.attach_type = shared_attach_type ?: entry->numbers[1],
		.attach_btf_id = entry->numbers[2],
		.instructions = code,
		.instruction_count = count,
		.btf = script->types,
		.functions = functions.items,
		.function_count = functions.count / 2,
	};
	int descriptor = bpf_load_program(&request);

	if (descriptor < 0 && reporting.verbose)
		show_log(request);
	return descriptor;
}

int program_try(struct script *script, uint64_t number, uint32_t shared_attach_type)
{
	const entry_vec *entries = &script->entries[TAP_BPF_PROGRAM];
	size_t index = (number - 1) % entries->count;

	if (!script->programs)
		script->programs = ARENA_ARRAY(script->arena, struct program, entries->count);

	int *descriptor = &script->programs[index].descriptors[shared_attach_type != 0];

	if (!*descriptor)
		*descriptor = load(script, entries->items[index], shared_attach_type);
	return *descriptor;
}

bool explain_refusal(const char *action)
{
	int error = errno;

	return report_error(
		"cannot %s (%s): %s", action, strerror(error),
		error == EPERM
			? "BPF needs the capabilities CAP_BPF and CAP_PERFMON, and no policy against it; in a container, grant them or run on the host"
		: error == ENOSYS ? "the kernel was built without CONFIG_BPF_SYSCALL"
		: error == ENOMEM ? "the kernel is short of memory"
		: error == EMFILE
			? "raise the limit on open files with ulimit -n, or probe fewer places"
			: "lockdown=confidentiality forbids tracing; if that is off, report this, and use --runtime=kernel");
}

int program_of(struct script *script, const struct entry *hook)
{
	uint64_t number = hook->numbers[TAP_BPF_HOOK_PROGRAM];
	int descriptor = program_try(script, number, 0);

	if (descriptor < 0)
		explain_refusal(arena_printf(script->arena, "load the program for %s",
					     *hook_point(script, hook) ? hook_point(script, hook)
								       : "the runtime"));
	return descriptor;
}

void programs_close(struct script *script)
{
	for (size_t i = 0; script->programs && i < script->entries[TAP_BPF_PROGRAM].count; i++)
		for (size_t way = 0; way < ARRAY_LENGTH(script->programs->descriptors); way++)
			if (script->programs[i].descriptors[way] > 0)
				close(script->programs[i].descriptors[way]);
	if (script->types > 0)
		close(script->types);
}

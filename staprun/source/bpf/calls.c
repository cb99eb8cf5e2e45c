// SPDX-License-Identifier: GPL-2.0-or-later
/* Fills in the argument of each command, which is laid out alike for every word size. */
#include "staprun/source/bpf/calls.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

enum command {
	CREATE_MAP = 0,
	UPDATE_ELEMENT = 2,
	LOAD_PROGRAM = 5,
	RUN_ONCE = 10,
	GET_INFORMATION = 15,
	OPEN_TRACEPOINT = 17,
	LOAD_TYPES = 18,
	FREEZE_MAP = 22,
	CREATE_LINK = 28,
};

#define OWNER "tap"
#define CALL(command, argument) call(command, &(argument), sizeof(argument))

static int call(enum command command, void *argument, size_t size)
{
	int result;

	/* The verifier gives up with EAGAIN when a signal comes. */
	do
		result = (int)syscall(SYS_bpf, command, argument, size);
	while (result < 0 && (errno == EINTR || (errno == EAGAIN && command == LOAD_PROGRAM)));
	return result;
}

int bpf_create_map(uint32_t type, uint32_t value_size, uint32_t count, uint32_t flags)
{
	struct {
		uint32_t type, key_size, value_size, count, flags, inner_map, node;
		char name[16];
	} argument = { type, value_size ? 4 : 0, value_size, count, flags, .name = OWNER };

	return CALL(CREATE_MAP, argument);
}

int bpf_fill_and_freeze(int map, const void *value)
{
	uint32_t key = 0;
	uint64_t argument[] = { map, (uintptr_t)&key, (uintptr_t)value };

	return CALL(UPDATE_ELEMENT, argument) ?: CALL(FREEZE_MAP, map);
}

int bpf_load_types(const void *types, size_t size)
{
	uint64_t argument[] = { (uintptr_t)types, 0, size };

	return CALL(LOAD_TYPES, argument);
}

int bpf_load_program(const struct program_request *request)
{
	struct {
		uint32_t type, instruction_count;
		uint64_t instructions, licence;
		uint32_t log_level, log_size;
		uint64_t log;
		uint32_t kernel_version, flags;
		char name[16];
		uint32_t interface, attach_type, btf, function_size;
		uint64_t functions;
		uint32_t function_count, line_size;
		uint64_t lines;
		uint32_t line_count, attach_btf_id;
	} argument = {
		.type = request->type,
		.instruction_count = request->instruction_count,
		.instructions = (uintptr_t)request->instructions,
		.licence = (uintptr_t) "GPL",
		.log_level = request->log != NULL,
		.log_size = request->log_size,
		.log = (uintptr_t)request->log,
		.name = OWNER,
		.attach_type = request->attach_type,
		.btf = request->btf,
		.function_size = 2 * sizeof(uint32_t),
		.functions = (uintptr_t)request->functions,
		.function_count = request->function_count,
		.attach_btf_id = request->attach_btf_id,
	};

	return CALL(LOAD_PROGRAM, argument);
}

int bpf_run_once(int program)
{
	uint32_t argument[12] = { program };

	return CALL(RUN_ONCE, argument);
}

int bpf_attach_tracepoint(int program, const char *name)
{
	uint64_t argument[] = { (uintptr_t)name, program };

	return CALL(OPEN_TRACEPOINT, argument);
}

int bpf_attach_event(int program, int event, uint64_t cookie)
{
	struct {
		uint32_t program, event, attach_type, flags;
		uint64_t cookie;
	} argument = { program, event, ATTACH_PERF_EVENT, 0, cookie };

	return CALL(CREATE_LINK, argument);
}

int bpf_attach_many(int program, const struct places *places)
{
	struct {
		uint32_t program, target, attach_type, flags, at_return, count;
		uint64_t symbols, addresses, cookies;
	} in_kernel = { program,
			.attach_type = ATTACH_MANY_KPROBES,
			.at_return = places->at_return,
			.count = places->count,
			.addresses = (uintptr_t)places->addresses,
			.cookies = (uintptr_t)places->cookies };
	struct {
		uint32_t program, target, attach_type, flags;
		uint64_t path, offsets, semaphores, cookies;
		uint32_t count, at_return, pid;
	} in_file = { program,
		      .attach_type = ATTACH_MANY_UPROBES,
		      .path = (uintptr_t)places->path,
		      .offsets = (uintptr_t)places->addresses,
		      .semaphores = (uintptr_t)places->semaphores,
		      .cookies = (uintptr_t)places->cookies,
		      .count = places->count,
		      .at_return = places->at_return,
		      .pid = places->pid };

	/* The kernel wants zeros in whatever follows the last member, and padding may hold any. */
	return places->path ? call(CREATE_LINK, &in_file, offsetof(typeof(in_file), pid) + 4)
			    : CALL(CREATE_LINK, in_kernel);
}

uint64_t bpf_missed_runs(int program)
{
	struct {
		char others[208];
		uint64_t missed_runs;
	} information = { 0 };
	struct {
		uint32_t program, size;
		uint64_t information;
	} argument = { program, sizeof information, (uintptr_t)&information };

	return CALL(GET_INFORMATION, argument) ? 0 : information.missed_runs;
}

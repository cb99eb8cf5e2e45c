// SPDX-License-Identifier: GPL-2.0-or-later
/* The names by which the runtime's functions know constants, and the members of records. */
#include <stdlib.h>

#include "backend/bpf/object.h"
#include "backend/bpf/records.h"
#include "common/text.h"
#include "tap/context.h"
#include "tap/protocol.h"
#include "tap/regex.h"
#include "tap/stat.h"
#include "tap/syscall/positions.h"
#include "tap/user_tables.h"

#define WORD(name) #name " "

static int offset_in(const char *members, const char *name)
{
	size_t length = strlen(name);

	for (int offset = 0; *members; members = strchr(members, ' ') + 1, offset += 8)
		if (strncmp(members, name, length) == 0 && members[length] == ' ')
			return offset;
	return -1;
}

int context_member_offset(const char *name)
{
	return offset_in(TAP_BPF_CONTEXT(WORD), name);
}

int run_member_offset(const char *name)
{
	return offset_in(TAP_BPF_RUN(WORD), name);
}

int record_member_offset(const char *name)
{
	static const char *const records[] = {
		TAP_BPF_SITE(WORD),   TAP_BPF_LISTENER(WORD), TAP_BPF_FILTER(WORD),
		TAP_BPF_TIMER(WORD),  TAP_BPF_FILE(WORD),     MAP_RECORD(WORD),
		STATE_RECORD(WORD),   CURSOR_RECORD(WORD),    SHAPE_RECORD(WORD),
		STAT_RECORD(WORD),    REGEX_RECORD(WORD),     CALL_RECORD(WORD),
		ABI_RECORD(WORD),     ROUTE_RECORD(WORD),     CONSTANT_SET_RECORD(WORD),
		SECTION_RECORD(WORD),
	};
	int offset = -1;

	for (size_t i = 0; offset < 0 && i < ARRAY_LENGTH(records); i++)
		offset = offset_in(records[i], name);
	return offset;
}

/* clang-format off */
#define OWN(name) { #name, name },
#define SHARED(name) { #name, TAP_##name },
#define HELPER(name, helper) { #name, BPF_FUNC_##helper },

static const struct {
	const char *name;
	int64_t value;
} fixed_names[] = {
	ROLES(OWN) QUIRKS(OWN)
	OWN(STYLE_LEFT) OWN(STYLE_ZERO) OWN(STYLE_ALTERNATE) OWN(STYLE_SIGN_SHIFT) OWN(CALL_WAYS)
	OWN(KERNEL_STACK_FRAMES) OWN(STEPS_PER_METERING) OWN(ENTRY_VALUE_BITS) OWN(CALLER_MARK_COUNT) OWN(SHORTCUT_BYTES)
	{ "STRING_VALUE", TYPE_STRING }, { "STAT_VALUE", TYPE_STATS },
	{ "ENTRY_VALUE", sizeof(struct entry_record) }, { "STAT_BUCKETS", sizeof(struct stat_record) },
	{ "CALL_VALUES", sizeof(struct call_record) },
	{ "SET_BYTES", sizeof(struct constant_set_record) },
	{ "LEVELS", TAP_BPF_LEVELS }, { "RING_RESERVE", TAP_BPF_RING_RESERVE },
	{ "LARGEST_COPY", TAP_BPF_LARGEST_COPY }, { "RECORD_FAILURE", TAP_BPF_RECORD_FAILURE },
	{ "BATCH_BYTES", sizeof(struct tap_batch) }, { "ORIGIN_BYTES", sizeof(struct tap_origin) },

	SHARED(KERNEL) SHARED(USER) SHARED(SHORTEST_PERIOD) SHARED(SCRATCH_SIZE) SHARED(WOKEN)
	SHARED(BATCH_IS_CUT) SHARED(BATCH_HAS_COMMANDS) SHARED(RECORD_ORIGIN) SHARED(RECORD_LOSS)
	SHARED(RECORD_TEXT) SHARED(RECORD_HISTOGRAM) SHARED(RECORD_WARNING) SHARED(RECORD_SYSTEM)
	SHARED(RECORD_SWITCH_FILE) SHARED(HISTOGRAM_LOG_ZERO)
	SHARED(FRAME_KERNEL) SHARED(FRAME_KERNEL_ENTRY) SHARED(FRAME_KERNEL_RETURN) SHARED(FRAME_USER)
	SHARED(FRAME_USER_ENTRY) SHARED(FRAME_USER_RETURN)
	SHARED(COUNT) SHARED(SUM) SHARED(MIN) SHARED(MAX) SHARED(AVG)
	SHARED(REGEX_BYTE) SHARED(REGEX_SET) SHARED(REGEX_ACCEPT) SHARED(REGEX_FORK)
	SHARED(REGEX_JUMP) SHARED(REGEX_OPEN) SHARED(REGEX_CLOSE) SHARED(REGEX_AT_START)
	SHARED(REGEX_AT_END) SHARED(REGEX_NOWHERE)
	SHARED(WIDTH_S32) SHARED(WIDTH_U32) SHARED(WIDTH_SLONG) SHARED(WIDTH_POINTER) SHARED(WIDTH_ID)
	SHARED(KIND_NAMED) SHARED(ROLE_OUT) SHARED(RESULT_ADDRESS) SHARED(RESULT_OCTAL)
	SHARED(FORM_TIME64) SHARED(FORM_ID16) SHARED(FORM_PAGE_OFFSET) SHARED(FORM_IN_MEMORY)
	SHARED(SYSCALL_NUMBERS) SHARED(SYSCALL_PRIVATE_NUMBERS) SHARED(SYSCALL_SLOTS) SHARED(SUBCALLS)
	SHARED(ONE_REGISTER) SHARED(PART_FAMILY) SHARED(PART_HOST) SHARED(PART_PORT) SHARED(PART_FLOW)

	SHARED(PART_SEGMENTS) SHARED(PART_UNWIND_ROWS) SHARED(PART_UNWIND_RULES) SHARED(PART_SYMBOLS)
	SHARED(PART_NAMES) SHARED(UNWIND_UNCLEAR) SHARED(UNWIND_OUTERMOST) SHARED(UNWIND_FIRST_RULE)
	SHARED(UNWIND_FROM_BASE) SHARED(UNWIND_LOADS) SHARED(UNWIND_IN_REGISTER) SHARED(UNWIND_SIGNAL)
	SHARED(UNWIND_UNCHANGED) SHARED(FOLLOW_RETURN) SHARED(FOLLOW_FRAME) SHARED(FOLLOW_OTHER_FRAME)
	SHARED(CUT_NO_TABLES) SHARED(CUT_NO_RULE) SHARED(CUT_UNREADABLE) SHARED(CUT_DEEP)
	SHARED(CUT_STRING) SHARED(CUT_KINDS) SHARED(DEEPEST_USER_STACK)
	{ "RULE_BYTES", sizeof(struct tap_unwind_rule) }, { "FILE_BYTES", sizeof(struct tap_bpf_file) },
	{ "FILE_BITS", TAP_BPF_FILE_BITS }, { "FILE_TRIES", TAP_BPF_FILE_TRIES },
	{ "KEY_FACTOR", (int64_t)TAP_BPF_KEY_FACTOR }, { "VDSO_KEY", TAP_BPF_VDSO_KEY },
	HELPER(KTIME, ktime_get_ns) HELPER(TAI_TIME, ktime_get_tai_ns) HELPER(JIFFIES, jiffies64)
	HELPER(RANDOM, get_prandom_u32) HELPER(PROCESSOR, get_smp_processor_id)
	HELPER(PID_AND_TID, get_current_pid_tgid) HELPER(UID_AND_GID, get_current_uid_gid)
	HELPER(TASK, get_current_task) HELPER(TASK_NAME, get_current_comm)
	HELPER(CGROUP_ID, get_current_cgroup_id)
	HELPER(READ_KERNEL, probe_read_kernel) HELPER(READ_USER, probe_read_user)
	HELPER(READ_KERNEL_STRING, probe_read_kernel_str) HELPER(READ_USER_STRING, probe_read_user_str)
	HELPER(RING_OUTPUT, ringbuf_output) HELPER(FORMAT, snprintf)
	{ "FORCE_WAKE_UP", BPF_RB_FORCE_WAKEUP },

#define TYPE(name, width, kind) SHARED(TYPE_##name)
#include "tap/syscall/types.def"
#undef TYPE
};
/* clang-format on */

void name_define(struct object *object, const char *name, int64_t value)
{
	map_put(object->arena, &object->names, name,
		arena_copy(object->arena, &value, sizeof(value)));
}

static void define_limits(struct object *object)
{
	const struct backend_options *options = object->options;
	const struct limits *limits = object->limits;
	int64_t threshold = limits->overload_threshold ?: 750000000;
	int64_t interval = limits->overload_interval ?: 1000000000;

	name_define(object, "MAXSTRINGLEN", limits->string_size);
	name_define(object, "MAXACTION", limits->max_action);
	name_define(object, "MAXACTION_INTERRUPTIBLE", limits->max_action_interruptible);
	name_define(object, "MAXERRORS", limits->max_errors);
	name_define(object, "MAXSKIPPED", limits->max_skipped);
	name_define(object, "LOCK_PATIENCE",
		    (int64_t)smaller(limits->lock_tries * limits->lock_delay, INT32_MAX) * 1000);
	name_define(object, "OVERLOAD_THRESHOLD", threshold);
	name_define(object, "OVERLOAD_INTERVAL", interval);
	name_define(object, "CHECKS_OVERLOAD",
		    !limits->no_overload && !options->suppress_time_limits && threshold < interval);
	name_define(object, "SUPPRESSES_ERRORS", options->suppress_handler_errors);
	name_define(object, "TIMING", options->timing);
	name_define(object, "HZ",
		    strtoll(target_config(options->target, "CONFIG_HZ") ?: "0", NULL, 10));
}

static bool look_up_form(const char *name, int64_t *value)
{
	for (*value = 0; *value < TAP_FORM_COUNT; ++*value)
		if (strcasecmp(tap_forms[*value].name, name) == 0)
			return true;
	return false;
}

bool name_look_up(struct object *object, const char *name, int64_t *value)
{
	if (!map_get(&object->names, "MAXSTRINGLEN")) {
		for (size_t i = 0; i < ARRAY_LENGTH(fixed_names); i++)
			name_define(object, fixed_names[i].name, fixed_names[i].value);
		define_limits(object);
	}
	if (text_starts_with(name, "CONFIG_")) {
		*value = target_config(object->options->target, name) != NULL;
		return true;
	}
	if (text_starts_with(name, "SYS_"))
		return look_up_form(name + strlen("SYS_"), value);
	if (!map_get(&object->names, name) && text_equal(name, "ENTRY_VALUES"))
		name_define(object, "ENTRY_VALUES",
			    (int64_t)memory_zeros(&object->memory, 16 << ENTRY_VALUE_BITS));
	if (!map_get(&object->names, name) &&
	    (text_starts_with(name, "STACK_") || text_equal(name, "MAXSTACKFRAMES")))
		place_stack_nodes(object);
	if (!map_get(&object->names, name) && text_equal(name, "SYSCALL_NAMES"))
		define_syscall_names(object);
	if (!map_get(&object->names, name))
		define_kernel_constants(object, text_equal(name, "CONSTANT_SETS"));

	const int64_t *known = map_get(&object->names, name);

	*value = known ? *known : 0;
	return known;
}

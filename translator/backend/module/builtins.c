// SPDX-License-Identifier: GPL-2.0-or-later
/* The runtime's unit for each intrinsic, and for each built-in of the tapsets. */
#include "backend/module/builtins.h"

#include "common/text.h"

static const struct builtin_home intrinsic_homes[INTRINSIC_COUNT] = {
	[INTRINSIC_LOAD] = { "core", "tap/context.h" },
	[INTRINSIC_LOAD_OR_ZERO] = { "builtins/lenient_load", NULL },
	[INTRINSIC_STORE] = { "core", "tap/context.h" },
	[INTRINSIC_KERNEL_ADDRESS] = { "services/images", "tap/images.h" },
	[INTRINSIC_READ_REGISTER] = { "builtins/frame", "tap/quick.h" },
	[INTRINSIC_WRITE_REGISTER] = { "builtins/frame", NULL },
	[INTRINSIC_WRITE_REGISTER_PAIR] = { "builtins/frame", NULL },
	[INTRINSIC_READ_FLOAT] = { "builtins/float_registers", NULL },
	[INTRINSIC_THIS_CPU_ADDRESS] = { "builtins/this_cpu", NULL },
	[INTRINSIC_ENTRY_VALUE_KEEP] = { "builtins/entry_value", NULL },
	[INTRINSIC_ENTRY_VALUE] = { "builtins/entry_value", NULL },
	[INTRINSIC_UPROBE_BIAS] = { NULL, "tap/user.h" },
	[INTRINSIC_USER_BIAS] = { "services/user_maps", "tap/user.h" },
	[INTRINSIC_USER_THREAD_POINTER] = { "builtins/user_registers", "tap/user.h" },
	[INTRINSIC_USER_REGISTER] = { "builtins/user_registers", "tap/user.h" },
	[INTRINSIC_TRACEPOINT_WORD] = { NULL, "tap/tracepoint.h" },
	[INTRINSIC_PERF_READ] = { "builtins/perf_counter", "tap/perf.h" },
	[INTRINSIC_PROCFS_VALUE] = { "builtins/procfs_value", "tap/procfs.h" },
	[INTRINSIC_PROCFS_SET_VALUE] = { "builtins/procfs_value", "tap/procfs.h" },
	[INTRINSIC_NETFILTER_VARIABLE] = { "builtins/packet", "tap/netfilter.h" },
	[INTRINSIC_NETFILTER_SET_VERDICT] = { "builtins/packet", "tap/netfilter.h" },
	[INTRINSIC_SYSCALL_ARGUMENT] = { "services/syscall_event", NULL },
	[INTRINSIC_SYSCALL_REGISTER] = { "services/syscall_event", NULL },
	[INTRINSIC_SYSCALL_NAME] = { "services/syscall_event", NULL },
	[INTRINSIC_SYSCALL_KERNEL_NAME] = { "services/syscall_event", NULL },
	[INTRINSIC_SYSCALL_NUMBER] = { "services/syscall_event", NULL },
	[INTRINSIC_SYSCALL_RESULT] = { "services/syscall_event", NULL },
	[INTRINSIC_SYSCALL_REGS] = { "services/syscall_event", NULL },
	[INTRINSIC_SYSCALL_TEXT] = { "decode/arguments", NULL },
	[INTRINSIC_SYSCALL_UNQUOTED] = { "decode/arguments", NULL },
	[INTRINSIC_SYSCALL_ADDRESS_PART] = { "decode/arguments", NULL },
	[INTRINSIC_SYSCALL_INT_ELEMENT] = { "decode/arguments", NULL },
	[INTRINSIC_SYSCALL_TIME_ELEMENT] = { "decode/arguments", NULL },
	[INTRINSIC_SYSCALL_ARGUMENTS_TEXT] = { "decode/arguments", NULL },
	[INTRINSIC_SYSCALL_RESULT_TEXT] = { "builtins/errno", NULL },
	[INTRINSIC_SYSCALL_SET_ARGUMENT] = { "builtins/syscall", NULL },
	[INTRINSIC_SYSCALL_SET_REGISTER] = { "builtins/syscall", NULL },
	[INTRINSIC_SYSCALL_SET_RESULT] = { "builtins/syscall", NULL },
	[INTRINSIC_SYSCALL_SET_CHANGED_ARGUMENT] = { "builtins/syscall", NULL },
	[INTRINSIC_SYSCALL_SET_CHANGED_STRING] = { "builtins/syscall", NULL },
};

static const struct {
	const char *unit, *names;
} tapset_homes[] = {
	{ "builtins/allocation", "__cache_object_size __gfp_flag_str" },
	{ "builtins/arguments",
	  "asmlinkage fastcall int_arg long_arg longlong_arg pointer_arg regparm s32_arg "
	  "s64_arg set_int_arg set_long_arg set_longlong_arg set_pointer_arg set_s32_arg "
	  "set_s64_arg set_u32_arg set_u64_arg set_uint_arg set_ulong_arg "
	  "set_ulonglong_arg u32_arg u64_arg uint_arg ulong_arg ulonglong_arg" },
	{ "builtins/cgroup",
	  "__cgroup_is_known __is_in_cgroup cgroup_id cgroup_path container_id" },
	{ "builtins/constant_names", "__constant_str __constant_value" },
	{ "builtins/context",
	  "HZ __current_task cpu cpu_clock_ns egid euid execname get_cycles "
	  "gettimeofday_ms gettimeofday_ns gettimeofday_s gettimeofday_us gid jiffies "
	  "ktime_get_ns local_clock_ns mem_page_size pid tid uid" },
	{ "builtins/errno", "errno_str return_str" },
	{ "builtins/float",
	  "fp32_to_fp64 fp_add fp_div fp_eq fp_lt fp_mul fp_rem fp_sqrt fp_to_long "
	  "fp_to_string long_to_fp string_to_fp" },
	{ "builtins/folded_stack", "print_folded_stack stack_id" },
	{ "builtins/frame", "addr is_return registers_valid stack_size stack_unused user_mode" },
	{ "builtins/guru", "dump_stack ftrace mdelay panic printk udelay" },
	{ "builtins/json", "__json_string" },
	{ "builtins/kernel_lines", "print_backtrace_fileline symfile symfileline symline" },
	{ "builtins/kernel_symbols",
	  "callers modname print_backtrace print_syms probefunc probemod sprint_backtrace"
	  " sprint_syms stack symdata symname task_backtrace" },
	{ "builtins/memory",
	  "__load __load_string __load_wide_string __store __store_string __word_size "
	  "kernel_string user_string" },
	{ "builtins/name_list", "__bit_names __name_or __word_at __word_position" },
	{ "builtins/named_registers", "print_regs register u_register" },
	{ "builtins/packet",
	  "packet_address packet_device packet_header packet_length packet_number "
	  "packet_protocol packet_text" },
	{ "builtins/path", "__inode_dentry __inode_mount __real_mount d_name fullpath_struct_file "
			   "fullpath_struct_path reverse_path_walk task_dentry_path" },
	{ "builtins/process", "__task_pages cmdline_args env_var" },
	{ "builtins/quote", "__quote_memory text_strn" },
	{ "builtins/raise", "raise" },
	{ "builtins/regex", "matched ngroups" },
	{ "builtins/return_value", "returnval" },
	{ "builtins/signal_state", "get_sa_flags get_sa_handler is_sig_blocked" },
	{ "builtins/socket_address",
	  "_struct_sockaddr_u _struct_sockaddr_u_ip_addr _struct_sockaddr_u_tcp_port" },
	{ "builtins/string",
	  "isdigit isinstr str_replace stringat strlen strpos strtol substr tokenize" },
	{ "builtins/syscall", "_stp_syscall_nr probing_32bit_app syscall_name syscall_num" },
	{ "builtins/system", "__load_average addr_to_node ctime num_online_cpus randint" },
	{ "builtins/target_set", "target_set_pid target_set_report" },
	{ "builtins/task",
	  "__descriptor_file __executable_file __find_task __kernel_thread_data __namespace_owner "
	  "__parent_task __start_time __system_time __task_id __task_rlimit __user_time "
	  "__working_path task_cpu task_egid task_euid task_execname task_gid "
	  "task_max_file_handles task_nice task_open_file_handles task_pid task_prio "
	  "task_state task_tid task_uid" },
	{ "builtins/user_lines", "_usym_file _usym_line print_ubacktrace_fileline" },
	{ "builtins/user_registers", "uaddr" },
	{ "builtins/user_stack", "ucallers ustack" },
	{ "builtins/user_symbols",
	  "print_ubacktrace print_ubacktrace_brief print_usyms sprint_usyms umodname usymdata usymname" },
	{ "core", "abort error exit module_name module_size pn pp ppfunc remote_id remote_uri "
		  "stp_pid switch_file system target tz_gmtoff tz_name warn" },
};

static const char quick_names[] = "pid tid";

bool builtin_find_home(const struct builtin *builtin, struct builtin_home *home)
{
	*home = intrinsic_homes[builtin->intrinsic];
	for (size_t i = 0; !builtin->intrinsic && i < ARRAY_LENGTH(tapset_homes); i++)
		if (text_has_word(tapset_homes[i].names, builtin->name, strlen(builtin->name)))
			home->unit = tapset_homes[i].unit;
	if (!builtin->intrinsic && text_has_word(quick_names, builtin->name, strlen(builtin->name)))
		home->header = "tap/quick.h";
	return home->unit || home->header;
}

const char *builtin_symbol(struct arena *arena, const struct builtin *builtin)
{
	return arena_printf(arena, builtin->intrinsic ? "tap_%s" : "tap_fn_%s", builtin->name);
}

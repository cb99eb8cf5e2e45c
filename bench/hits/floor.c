// SPDX-License-Identifier: GPL-2.0-or-later
/* Empty handlers on the kernel's own hooks: what a hit costs before any tracer does anything. */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/tracepoint.h>

static char *hook = "entry";
module_param(hook, charp, 0);

static int on_entry(struct kprobe *probe, struct pt_regs *regs)
{
	return 0;
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	return 0;
}

static void on_syscall(void *data, struct pt_regs *regs, long number)
{
}

static struct kprobe entry_probe = { .symbol_name = "vfs_read", .pre_handler = on_entry };
static struct kretprobe return_probe = { .kp.symbol_name = "vfs_read", .handler = on_return };
static struct tracepoint *sys_enter;

static void find_sys_enter(struct tracepoint *tracepoint, void *data)
{
	if (strcmp(tracepoint->name, "sys_enter") == 0)
		sys_enter = tracepoint;
}

static int __init floor_init(void)
{
	int error;

	if (strcmp(hook, "syscall") == 0) {
		for_each_kernel_tracepoint(find_sys_enter, NULL);
		return sys_enter ? tracepoint_probe_register(sys_enter, on_syscall, NULL) : -ENOENT;
	}
	error = register_kprobe(&entry_probe);
	if (!error && strcmp(hook, "return") == 0 && (error = register_kretprobe(&return_probe)))
		unregister_kprobe(&entry_probe);
	return error;
}

static void __exit floor_exit(void)
{
	if (sys_enter) {
		tracepoint_probe_unregister(sys_enter, on_syscall, NULL);
		tracepoint_synchronize_unregister();
		return;
	}
	if (strcmp(hook, "return") == 0)
		unregister_kretprobe(&return_probe);
	unregister_kprobe(&entry_probe);
}

module_init(floor_init);
module_exit(floor_exit);
MODULE_LICENSE("GPL");

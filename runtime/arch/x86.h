// SPDX-License-Identifier: GPL-2.0-or-later
/* x86_64 and i386, whose programs also run on x86_64. See arch.h. */
#pragma once

#include <asm/desc.h>
#include <asm/unwind.h>

#define TAP_AT(field) offsetof(struct pt_regs, field)

static inline unsigned long *tap_arch_register(struct pt_regs *regs, bool is_compat,
					       unsigned number)
{
	static const unsigned char narrow[] = { TAP_AT(ax), TAP_AT(cx), TAP_AT(dx),
						TAP_AT(bx), TAP_AT(sp), TAP_AT(bp),
						TAP_AT(si), TAP_AT(di), TAP_AT(ip) };
#ifdef CONFIG_X86_64
	static const unsigned char wide[] = { TAP_AT(ax),  TAP_AT(dx),	TAP_AT(cx),  TAP_AT(bx),
					      TAP_AT(si),  TAP_AT(di),	TAP_AT(bp),  TAP_AT(sp),
					      TAP_AT(r8),  TAP_AT(r9),	TAP_AT(r10), TAP_AT(r11),
					      TAP_AT(r12), TAP_AT(r13), TAP_AT(r14), TAP_AT(r15),
					      TAP_AT(ip) };

	if (!is_compat)
		return number < ARRAY_SIZE(wide) ? (void *)regs + wide[number] : NULL;
#endif
	return number < ARRAY_SIZE(narrow) ? (void *)regs + narrow[number] : NULL;
}

#define TAP_ARCH_LINK_REGISTER (-1)

static inline bool tap_arch_is_compat(struct pt_regs *regs)
{
	return IS_ENABLED(CONFIG_X86_64) && !user_64bit_mode(regs);
}

static inline const struct tap_convention *tap_arch_convention(bool is_user, bool is_compat)
{
	static const struct tap_convention wide = {
		.word_size = 8,
		.register_count = 6,
		.registers = { 5, 4, 1, 2, 8, 9 },
		.stack_pointer = 7,
		.stack_offset = 8,
	};
#define TAP_NARROW_CONVENTION(count)                                                            \
	{                                                                                       \
		.word_size = 4, .register_count = count, .registers = { 0, 2, 1 },              \
		.stack_pointer = 4, .stack_offset = 4, .result_second = 2, .has_regparm = true, \
	}
	static const struct tap_convention narrow_kernel = TAP_NARROW_CONVENTION(3);
	static const struct tap_convention narrow_user = TAP_NARROW_CONVENTION(0);

	if (IS_ENABLED(CONFIG_X86_64) && !is_compat)
		return &wide;
	return is_user ? &narrow_user : &narrow_kernel;
}

#ifdef CONFIG_X86_64
#define TAP_GENERAL(name)                              \
	TAP_REGISTER("r" #name, #name, name),          \
	{                                              \
		"e" #name, NULL, TAP_AT(name), 4, true \
	}
#else
#define TAP_GENERAL(name) TAP_REGISTER("e" #name, #name, name)
#endif

static const struct tap_named_register tap_arch_named_registers[] = {
	TAP_GENERAL(ip),
	TAP_GENERAL(sp),
	TAP_GENERAL(ax),
	TAP_GENERAL(bx),
	TAP_GENERAL(cx),
	TAP_GENERAL(dx),
	TAP_GENERAL(si),
	TAP_GENERAL(di),
	TAP_GENERAL(bp),
#ifdef CONFIG_X86_64
	TAP_REGISTER("r8", NULL, r8),
	TAP_REGISTER("r9", NULL, r9),
	TAP_REGISTER("r10", NULL, r10),
	TAP_REGISTER("r11", NULL, r11),
	TAP_REGISTER("r12", NULL, r12),
	TAP_REGISTER("r13", NULL, r13),
	TAP_REGISTER("r14", NULL, r14),
	TAP_REGISTER("r15", NULL, r15),
	TAP_REGISTER("orig_rax", "orig_ax", orig_ax),
	{ "orig_eax", NULL, TAP_AT(orig_ax), 4, true },
#else
	TAP_REGISTER("orig_eax", "orig_ax", orig_ax),
	TAP_REGISTER("ds", "xds", ds),
	TAP_REGISTER("es", "xes", es),
	TAP_REGISTER("fs", "xfs", fs),
#endif
	{ "flags", "eflags", TAP_AT(flags), 4 },
	{ "cs", "xcs", TAP_AT(cs), 2 },
	{ "ss", "xss", TAP_AT(ss), 2 },
};

static inline void tap_arch_walk_stack(struct tap_stack_walk *walk, struct pt_regs *regs,
				       enum tap_frame_kind kind)
{
	struct pt_regs start = *regs;
	struct unwind_state state;

	/* ftrace does not save it, and the unwinder takes it for the processor's mode. */
	start.cs = __KERNEL_CS;
	start.flags = 0;
	/* Frame pointers know nothing of a function that has not yet made its frame. */
	if (kind == TAP_FRAME_KERNEL_ENTRY && !IS_ENABLED(CONFIG_UNWINDER_ORC))
		tap_stack_add(walk, tap_stack_word(regs->sp));
	for (unwind_start(&state, current, &start, NULL); !unwind_done(&state);
	     unwind_next_frame(&state)) {
		unsigned long address = tap_stack_add(walk, unwind_get_return_address(&state));

		if (!address)
			break;
#ifdef CONFIG_UNWINDER_ORC
		state.ip = address; /* the true one, if it was a trampoline's */
#endif
	}
}

#if defined(CONFIG_X86_64) && defined(CONFIG_HAVE_FENTRY) && \
	defined(CONFIG_HAVE_DYNAMIC_FTRACE_WITH_ARGS) && defined(CONFIG_DYNAMIC_FTRACE)
#define TAP_ARCH_FTRACE_AT_ENTRY 1
#define TAP_FTRACE_CATCHES_RETURNS IS_ENABLED(CONFIG_KRETPROBE_ON_RETHOOK)
#define TAP_FTRACE_NEEDS_SPARE 0
#define tap_arch_ftrace_registers(saved, spare, prologue) ((void)(spare), (struct pt_regs *)(saved))
#endif

#ifdef CONFIG_X86_64
#define TAP_ARCH_BUILT_IN_STACK 1280
#define TAP_ARCH_TRAP_STACK 640

#ifdef CONFIG_VMAP_STACK
/* These stacks have no alignment, and their bounds are not exported, but a hole lies below each. */
static inline unsigned long tap_x86_stack_floor(unsigned long pointer, unsigned long *remembered)
{
	unsigned long floor = pointer & PAGE_MASK;
	unsigned level;

	if (pointer - *remembered < THREAD_SIZE)
		return *remembered;
	while (pointer - floor < THREAD_SIZE - PAGE_SIZE) {
		pte_t *below = lookup_address(floor - PAGE_SIZE, &level);

		if (!below || !pte_present(*below))
			break;
		floor -= PAGE_SIZE;
	}
	/* The exceptions' stacks, which lie elsewhere, are smaller. */
	if (floor >= VMALLOC_START && floor < VMALLOC_END)
		*remembered = floor;
	return floor;
}

#define tap_arch_stack_floor tap_x86_stack_floor
#else
#define tap_arch_stack_floor TAP_UNKNOWN_STACK_FLOOR
#endif

#define TAP_ARCH_ABIS &tap_abi_x86_64, &tap_abi_i386, &tap_abi_x32
#define tap_x86_wide_abi(number) \
	(unlikely((unsigned long)(number) >> 30 == 1) ? &tap_abi_x32 : &tap_abi_x86_64)
#define tap_arch_call_abi(number) \
	(unlikely(in_ia32_syscall()) ? &tap_abi_i386 : tap_x86_wide_abi(number))
#define tap_arch_task_is_32bit() (in_ia32_syscall() || test_thread_flag(TIF_ADDR32))

#else
#define TAP_ARCH_BUILT_IN_STACK 1088
#define TAP_ARCH_TRAP_STACK 512

#define TAP_ARCH_ABIS &tap_abi_i386
#define tap_arch_call_abi(number) (&tap_abi_i386)
#define tap_arch_task_is_32bit() true
#endif

static inline void tap_arch_set_syscall_register(struct pt_regs *regs, unsigned register_size,
						 unsigned index, unsigned long value)
{
	unsigned long *narrow[] = {
		&regs->bx, &regs->cx, &regs->dx, &regs->si, &regs->di, &regs->bp
	};
	unsigned long *saved = narrow[index];

#ifdef CONFIG_X86_64
	unsigned long *wide[] = {
		&regs->di, &regs->si, &regs->dx, &regs->r10, &regs->r8, &regs->r9
	};

	if (register_size == 8)
		saved = wide[index];
#endif
	*saved = value;
}

static inline unsigned long tap_arch_thread_pointer(struct task_struct *task)
{
#ifdef CONFIG_X86_64
	if (user_64bit_mode(task_pt_regs(task)))
		return task->thread.fsbase;
#endif
	/* C libraries take the first free descriptor. */
	return get_desc_base(&task->thread.tls_array[0]);
}

/* The kernel takes no uprobe on the long nop with a segment prefix that aligns a loop. */
static inline unsigned long tap_x86_skip_padding(unsigned long address)
{
	static const u8 nop[] = { 0x2e, 0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0 };
	u8 code[sizeof(nop) + 6];

	while (!get_user(code[0], (u8 __user *)address) && (code[0] == 0x66 || code[0] == nop[0]) &&
	       !copy_from_user(code, (void __user *)address, sizeof(code))) {
		unsigned prefixes = 0;

		while (prefixes < sizeof(code) - sizeof(nop) && code[prefixes] == 0x66)
			prefixes++;
		if (memcmp(code + prefixes, nop, sizeof(nop)) != 0)
			break;
		address += prefixes + sizeof(nop);
	}
	return address;
}
#define tap_arch_return_destination tap_x86_skip_padding

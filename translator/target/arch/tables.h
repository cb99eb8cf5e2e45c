// SPDX-License-Identifier: GPL-2.0-or-later
/* The architectures' tables, and what they share. */
#pragma once

#include <elf.h>

#include "target/arch/arch.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

#define ARGUMENT_REGISTERS(...)                             \
	.argument_registers = (const int[]){ __VA_ARGS__ }, \
	.argument_register_count = sizeof((const int[]){ __VA_ARGS__ }) / sizeof(int)

#define FLOAT_BANKS(...) ((const struct float_bank[]){ __VA_ARGS__, { 0 } })

#define SIGNAL_RETURNS(...) ((const struct signal_return[]){ __VA_ARGS__, { 0 } })
#define CODE(bytes) .code = (bytes), .length = sizeof(bytes) - 1

#define X86_FLOW                                                                                  \
	.returns = NAMES("ret *", "rep* ret *", "bnd ret *"),                                     \
	.stops = NAMES("hlt *", "ud2* *", "int3 *"),                                              \
	.unclear = NAMES("*ret*", "ljmp *", "sysenter *"), .calls = NAMES("*call *"),             \
	.jumps = NAMES("*jmp *"), .branches = NAMES("j*", "bnd j*", "loop*", "xbegin *"),         \
	.padding = NAMES("nop *", "lea e?i, [[]e?i]", "mov esi, esi"),                            \
	.makes_frame = NAMES("push *", "sub ?sp, *", "endbr*"),                                   \
	.reads_first =                                                                            \
		NAMES("test *", "cmp *", "*comis? *", "bt *", "add*", "sub*", "inc *", "dec *",   \
		      "neg *", "not *", "s[ah][lr] *", "and *", "xor *", "muls? *", "divs? *"),   \
	.writes_more = NAMES("push *", "c[dqw][qod] *", "*mul e??", "*mul r??", "*mul ?word*",    \
			     "*div *", "rdtsc*", "cpuid *", "syscall *", "int *", "*cmpxchg*",    \
			     "*lods*", "xgetbv *"),                                               \
	.widens_result = NAMES("cdq*", "cwde *", "cqo *"), .doubtful_prefix = 0x62, /* AVX-512 */ \
		.leaves_return_address = true

extern const char *const x86_denied_functions[];

extern const struct arch arch_x86_64, arch_arm, arch_arm64, arch_i386, arch_ppc64le, arch_s390x,
	arch_riscv64, arch_mipsel;

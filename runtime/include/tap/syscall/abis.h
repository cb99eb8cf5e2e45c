// SPDX-License-Identifier: GPL-2.0-or-later
/* Every system-call ABI. The compiler keeps only those that an includer names. */
#pragma once

#include "tap/syscall/tables.h"

#define NUMBER(number, form) [number] = TAP_SYS_##form,
#define PRIVATE(number, form) [TAP_SYSCALL_NUMBERS + number] = TAP_SYS_##form,
#define ABI(name) static const struct tap_abi __attribute__((unused)) tap_abi_##name
#define SIZES(pointer, register_, time) \
	.pointer_size = pointer, .register_size = register_, .time_size = time

ABI(x86_64) = {
	.name = "x86_64",
	SIZES(8, 8, 8),
	.packs_epoll_event = true,
	.forms = {
#include "tap/syscall/numbers/x86_64.def"
	},
};

ABI(i386) = {
	.name = "i386",
	SIZES(4, 4, 4),
	.packs_epoll_event = true,
	.forms = {
#include "tap/syscall/numbers/i386.def"
	},
};

ABI(x32) = {
	.name = "x32",
	SIZES(4, 8, 8),
	.base = 0x40000000,
	.packs_epoll_event = true,
	.forms = {
#include "tap/syscall/numbers/x32.def"
	},
};

ABI(arm) = {
	.name = "arm",
	SIZES(4, 4, 4),
	.private_base = 0xf0000,
	.aligns_pairs = true,
	.forms = {
#include "tap/syscall/numbers/arm.def"
	},
};

ABI(arm64) = {
	.name = "arm64",
	SIZES(8, 8, 8),
	.forms = {
#include "tap/syscall/numbers/arm64.def"
	},
};

ABI(riscv64) = {
	.name = "riscv64",
	SIZES(8, 8, 8),
	.forms = {
#include "tap/syscall/numbers/riscv64.def"
	},
};

ABI(riscv32) = {
	.name = "riscv32",
	SIZES(4, 4, 8),
	.forms = {
#include "tap/syscall/numbers/riscv32.def"
	},
};

ABI(ppc64) = {
	.name = "ppc64",
	SIZES(8, 8, 8),
	.forms = {
#include "tap/syscall/numbers/ppc64.def"
	},
};

ABI(ppc32) = {
	.name = "ppc32",
	SIZES(4, 4, 4),
	.aligns_pairs = true,
	.forms = {
#include "tap/syscall/numbers/ppc32.def"
	},
};

ABI(s390x) = {
	.name = "s390x",
	SIZES(8, 8, 8),
	.forms = {
#include "tap/syscall/numbers/s390x.def"
	},
};

ABI(s390) = {
	.name = "s390",
	SIZES(4, 4, 4),
	.forms = {
#include "tap/syscall/numbers/s390.def"
	},
};

ABI(mips_o32) = {
	.name = "mips_o32",
	SIZES(4, 4, 4),
	.base = 4000,
	.aligns_pairs = true,
	.forms = {
#include "tap/syscall/numbers/mips_o32.def"
	},
};

ABI(mips_n64) = {
	.name = "mips_n64",
	SIZES(8, 8, 8),
	.base = 5000,
	.forms = {
#include "tap/syscall/numbers/mips_n64.def"
	},
};

ABI(mips_n32) = {
	.name = "mips_n32",
	SIZES(4, 8, 4),
	.base = 6000,
	.forms = {
#include "tap/syscall/numbers/mips_n32.def"
	},
};

/* NULL if there is none. A user of this keeps every table. */
static inline const struct tap_abi *tap_abi_named(const char *name)
{
	static const struct tap_abi *const all[] = {
		&tap_abi_x86_64,   &tap_abi_i386,     &tap_abi_x32,	&tap_abi_arm,
		&tap_abi_arm64,	   &tap_abi_riscv64,  &tap_abi_riscv32, &tap_abi_ppc64,
		&tap_abi_ppc32,	   &tap_abi_s390x,    &tap_abi_s390,	&tap_abi_mips_o32,
		&tap_abi_mips_n64, &tap_abi_mips_n32,
	};

	for (unsigned i = 0; i < sizeof(all) / sizeof(all[0]); i++)
		if (__builtin_strcmp(all[i]->name, name) == 0)
			return all[i];
	return NULL;
}

#undef NUMBER
#undef PRIVATE
#undef ABI
#undef SIZES

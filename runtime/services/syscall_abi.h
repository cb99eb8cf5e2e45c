// SPDX-License-Identifier: GPL-2.0-or-later
/* All that the architecture's macros for system calls refer to. */
#pragma once

#include <linux/compat.h>

#include <asm/syscall.h>

#include "arch/arch.h"
#include "tap/syscall/abis.h"

// SPDX-License-Identifier: GPL-2.0-or-later
/* Borrowing the floating-point unit. Newer arm64 kernels want room to save it in meanwhile. */
#pragma once

#include <asm/neon.h>

#if defined(CONFIG_ARM64) && defined(TAP_HAS_NEON_BUFFER)
typedef struct user_fpsimd_state tap_neon_room;
#define tap_neon_begin(room) kernel_neon_begin(room)
#define tap_neon_end(room) kernel_neon_end(room)
#else
typedef char tap_neon_room;
#define tap_neon_begin(room) ((void)(room), kernel_neon_begin())
#define tap_neon_end(room) kernel_neon_end()
#endif

// SPDX-License-Identifier: GPL-2.0-or-later
/* A guarded store to kernel memory, which older ports make by widening the user's address space. */
#pragma once

#include <linux/uaccess.h>

#ifndef TASK_SIZE_MAX
#define TASK_SIZE_MAX TASK_SIZE
#endif

#ifndef __put_kernel_nofault
#define __put_kernel_nofault(to, from, type, label)                             \
	do {                                                                    \
		mm_segment_t limit = get_fs();                                  \
		int error;                                                      \
                                                                                \
		set_fs(KERNEL_DS);                                              \
		error = __put_user(*(const type *)(from), (type __user *)(to)); \
		set_fs(limit);                                                  \
		if (error)                                                      \
			goto label;                                             \
	} while (0)
#endif

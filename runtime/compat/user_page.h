// SPDX-License-Identifier: GPL-2.0-or-later
/* One page of another process, whose mappings the caller has locked. Returns 1 or an error. */
#pragma once

#include <linux/mm.h>

#ifdef TAP_HAS_PAGES_WITHOUT_VMAS
#define tap_get_user_page(mm, address, flags, page) \
	get_user_pages_remote(mm, address, 1, flags, page, NULL)
#else
#define tap_get_user_page(mm, address, flags, page) \
	get_user_pages_remote(mm, address, 1, flags, page, NULL, NULL)
#endif

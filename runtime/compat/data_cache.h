// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What it takes for two mappings of a page to see each other's writes. A data cache that is indexed
 * by virtual address can hold a separate copy of the page for each.
 *
 * If its tags are physical (ARMv6, MIPS), addresses of the same colour share a copy: those that are
 * a multiple of TAP_COLOUR_SPAN apart. mmap() starts each shared mapping of a file on such a
 * multiple. If its tags are virtual too (ARMv5), no two addresses do, and the page must not be
 * cached at all, which is also how the kernel treats a file that one process maps twice.
 */
#pragma once

#include <linux/mm.h>

#if defined(TAP_EXPORTED_cacheid)
#include <asm/cachetype.h>
#include <asm/shmparam.h>

#define TAP_COLOUR_SPAN (cache_is_vipt_aliasing() ? SHMLBA : PAGE_SIZE)
#define tap_shared_protection(usual) (cache_is_vivt() ? pgprot_noncached(usual) : (usual))
#elif defined(TAP_EXPORTED_shm_align_mask)
#define TAP_COLOUR_SPAN (shm_align_mask + 1)
#define tap_shared_protection(usual) (usual)
#else
#define TAP_COLOUR_SPAN PAGE_SIZE
#define tap_shared_protection(usual) (usual)
#endif

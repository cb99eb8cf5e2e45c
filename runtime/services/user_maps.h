// SPDX-License-Identifier: GPL-2.0-or-later
/* The current process's mappings, from a handler. The unit is services/user_maps. */
#pragma once

#include "tap/context.h"

struct vm_area_struct;

/*
 * False if there are none, or if they are being changed. Otherwise they stay until the handler
 * ends.
 */
bool tap_user_can_look(struct tap_context *c);

/*
 * The mapping that holds an address, or else the next above it. NULL if there is none to be seen.
 */
struct vm_area_struct *tap_user_mapping_from(struct tap_context *c, unsigned long address);

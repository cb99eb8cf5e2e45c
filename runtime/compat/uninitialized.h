// SPDX-License-Identifier: GPL-2.0-or-later
/* Spares a large local on a hot path the zeroing that CONFIG_INIT_STACK_ALL_ZERO would give it. */
#pragma once

#if __has_attribute(__uninitialized__)
#define TAP_UNINITIALIZED __attribute__((__uninitialized__))
#else
#define TAP_UNINITIALIZED
#endif

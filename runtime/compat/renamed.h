// SPDX-License-Identifier: GPL-2.0-or-later
/* Calls that changed their name, their header or a parameter. */
#pragma once

#include <linux/kernel.h>
#include <linux/string.h>
#if __has_include(<linux/hex.h>)
#include <linux/hex.h>
#endif

/* The macro printk() needs a constant format. */
#ifndef printk
#define _printk printk
#endif

#ifndef TAP_HAS_PDE_DATA
#define pde_data PDE_DATA
#endif

#ifdef TAP_HAS_BARE_TRACE_PUTS
#define tap_trace_puts(text) __trace_puts(_THIS_IP_, text)
#else
#define tap_trace_puts(text) __trace_puts(_THIS_IP_, text, strlen(text))
#endif

// SPDX-License-Identifier: GPL-2.0-or-later
/* Generated C to a kernel module. */
#pragma once

#include "common/buffer.h"
#include "target/target.h"

struct build_request {
	const char *module_name;
	const char *script_c; /* compiled with TAP_FREESTANDING, and sees only runtime/include */
	bool is_compact; /* that C is to be only lightly optimized */
	const char *embedded_c; /* uses the kernel's headers; or NULL */
	string_vec units; /* beside "core", and those that these need */
	struct buffer tables; /* for TAP_TABLES_SECTION; may be empty */
	string_vec defines; /* -D, for the embedded C */
	const char *directory; /* private to this run; removed afterwards unless -k */
	const char *sign_key, *sign_certificate;
	bool use_kbuild; /* instead of the fast path */
	bool ignore_cached_module; /* --disable-cache, --poison-cache */
};

/* The path of the module, which the caller must not change. NULL after an error. */
const char *build_module(struct diag *diag, const struct target *target,
			 const struct build_request *request);

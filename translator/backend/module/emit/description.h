// SPDX-License-Identifier: GPL-2.0-or-later
/* The part of a module that staprun reads before loading it. */
#pragma once

#include "backend/module/emit/emit.h"
#include "common/buffer.h"

/* Adds a definition at file scope. */
void emit_description(struct buffer *out, const struct backend_options *options);

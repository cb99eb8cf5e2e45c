// SPDX-License-Identifier: GPL-2.0-or-later
/* The part of a module that staprun reads before loading it. */
#pragma once

#include "common/buffer.h"
#include "emit/emit.h"

/* Adds a definition at file scope. */
void emit_description(struct buffer *out, const struct emit_options *options);

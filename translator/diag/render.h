// SPDX-License-Identifier: GPL-2.0-or-later
/* How one message looks. */
#pragma once

#include "diag/diag.h"

void diagnostic_print(const struct diag *diag, const struct diagnostic *message);

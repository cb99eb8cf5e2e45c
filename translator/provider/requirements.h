// SPDX-License-Identifier: GPL-2.0-or-later
/* Questions that providers ask about the command line and the kernel's configuration. */
#pragma once

#include "provider/provider.h"

/* The value of -DNAME=VALUE, "1" for a bare -DNAME, or NULL. */
const char *provider_define(const struct probe_environment *environment, const char *name);

/* Reports a point that the kernel was built without the means for. A listing needs none. */
bool provider_require_config(const struct probe_environment *environment, struct diag *diag,
			     const struct probe_point *point, const char *option);

// SPDX-License-Identifier: GPL-2.0-or-later
/* Shortening grace periods. A kernel for one CPU has none to speak of, and exports no way. */
#pragma once

#ifdef TAP_EXPORTED_rcu_expedite_gp
/* They nest. No header of the kernel's declares them. */
void rcu_expedite_gp(void);
void rcu_unexpedite_gp(void);

#define tap_expedite_grace_periods(is_starting) \
	((is_starting) ? rcu_expedite_gp() : rcu_unexpedite_gp())
#else
#define tap_expedite_grace_periods(is_starting) ((void)(is_starting))
#endif

// SPDX-License-Identifier: GPL-2.0-or-later
/* Arming probes only while their conditions hold. The unit is services/conditions. */
#pragma once

#include "tap/script.h"

/* Defined by the script. It takes no lock, so the answer may be wrong while a handler writes. */
bool tap_condition_holds(unsigned condition);

/* For the end of a handler that may have made a condition true. */
void tap_review_conditions(void);

/* Sleeps until the probes that such a handler has asked for are armed. */
void tap_await_arming(void);

/* They have no sites, and come before and after all other mechanisms. */
extern const struct tap_mechanism tap_conditions_first, tap_conditions_last;

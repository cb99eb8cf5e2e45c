// SPDX-License-Identifier: GPL-2.0-or-later
/* Whether something holds of a function or of any that it calls, found on demand. */
#pragma once

#include "common/vec.h"

/* One function's answer. */
struct reach {
	unsigned round; /* in which `holds` was settled */
	bool holds;
	VEC(struct reach *) callers; /* that wait for the answer */
};

struct reach_search;

struct reach_question {
	struct arena *arena;
	unsigned round; /* not 0; answers from other rounds are out of date */
	/* Whether it holds of the function itself. If not, this names each callee to the search. */
	bool (*examine)(struct reach_search *search, void *function, const void *data);
	const void *data;
};

/* A function is examined at most once in a round, and calls may go to any depth. */
bool reach_holds(const struct reach_question *question, void *function, struct reach *answer);
void reach_add_callee(struct reach_search *search, void *function, struct reach *answer);

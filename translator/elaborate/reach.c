// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Goes down the calls with a work list, and hands each "yes" back up to the callers. Whatever is
 * left when the list runs out is a "no", so cycles need no care of their own.
 */
#include "elaborate/reach.h"

struct unexamined {
	void *function;
	struct reach *answer;
};

struct reach_search {
	const struct reach_question *question;
	VEC(struct unexamined) waiting;
	struct reach *current;
};

static void enlist(struct reach_search *search, void *function, struct reach *answer)
{
	if (answer->round == search->question->round)
		return;
	answer->round = search->question->round;
	answer->holds = false;
	answer->callers.count = 0;
	VEC_PUSH(search->question->arena, &search->waiting,
		 (struct unexamined){ function, answer });
}

void reach_add_callee(struct reach_search *search, void *function, struct reach *answer)
{
	enlist(search, function, answer);
	if (answer->holds)
		search->current->holds = true;
	else
		VEC_PUSH(search->question->arena, &answer->callers, search->current);
}

static void tell_callers(struct arena *arena, struct reach *answer)
{
	/* Its own list serves as the work list. */
	while (answer->callers.count) {
		struct reach *caller = answer->callers.items[--answer->callers.count];

		caller->holds = true;
		while (caller != answer && caller->callers.count)
			VEC_PUSH(arena, &answer->callers,
				 caller->callers.items[--caller->callers.count]);
	}
}

bool reach_holds(const struct reach_question *question, void *function, struct reach *answer)
{
	struct reach_search search = { .question = question };

	enlist(&search, function, answer);
	while (search.waiting.count) {
		struct unexamined next = search.waiting.items[--search.waiting.count];

		search.current = next.answer;
		if (question->examine(&search, next.function, question->data))
			next.answer->holds = true;
		if (next.answer->holds)
			tell_callers(question->arena, next.answer);
	}
	return answer->holds;
}

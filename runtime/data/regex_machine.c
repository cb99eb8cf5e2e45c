// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Runs a compiled pattern over a string. No step is visited twice at one position, so the time is
 * at most steps times length, and nothing recurses. A thread follows only one group, which keeps
 * the memory small: a search follows the whole match, and a group is found by a second run.
 */
#include "tap/regex.h"

struct thread_list {
	struct tap_regex_thread *threads; /* the most preferred first */
	unsigned count;
};

struct machine {
	const struct tap_regex *regex;
	const char *subject;
	unsigned group;
	unsigned position;
	struct thread_list ready, running;
	struct tap_regex_thread *forks;
	uint8_t *visited; /* a bit for each step, at this position */
};

static unsigned operand_of(const struct tap_regex_step *step)
{
	return step->operand_high << 8 | step->operand_low;
}

static bool has_bit(const uint8_t *bits, unsigned number)
{
	return bits[number / 8] >> number % 8 & 1;
}

static void move_to(struct machine *m, unsigned position)
{
	m->position = position;
	__builtin_memset(m->visited, 0, m->regex->step_count / 8 + 1);
}

static void start_machine(struct machine *m, void *memory, unsigned position)
{
	m->ready.threads = memory;
	m->running.threads = m->ready.threads + m->regex->wait_count;
	m->forks = m->running.threads + m->regex->wait_count;
	m->visited = (uint8_t *)(m->forks + m->regex->fork_count + 1);
	move_to(m, position);
}

/* Takes one step that consumes nothing. False when the thread has died or become ready. */
static bool glide(struct machine *m, struct tap_regex_thread *thread, unsigned *fork_count)
{
	const struct tap_regex_step *step = &m->regex->steps[thread->step];
	unsigned operand = operand_of(step);

	if (has_bit(m->visited, thread->step))
		return false;
	m->visited[thread->step / 8] |= 1 << thread->step % 8;
	if (step->op <= TAP_REGEX_ACCEPT) {
		m->ready.threads[m->ready.count++] = *thread;
		return false;
	}
	thread->step = step->op == TAP_REGEX_JUMP ? operand : thread->step + 1u;
	if (step->op == TAP_REGEX_FORK)
		m->forks[(*fork_count)++] = (struct tap_regex_thread){ operand, thread->span };
	if (step->op == TAP_REGEX_OPEN && operand == m->group)
		thread->span.start = m->position;
	if (step->op == TAP_REGEX_CLOSE && operand == m->group)
		thread->span.end = m->position;
	if (step->op == TAP_REGEX_AT_START)
		return m->position == 0;
	return step->op != TAP_REGEX_AT_END || !m->subject[m->position];
}

static void add_thread(struct machine *m, unsigned step, struct tap_regex_span span)
{
	unsigned fork_count = 1;

	m->forks[0] = (struct tap_regex_thread){ step, span };
	while (fork_count) {
		struct tap_regex_thread thread = m->forks[--fork_count];

		while (glide(m, &thread, &fork_count))
			;
	}
}

static bool takes(const struct tap_regex *regex, const struct tap_regex_step *step, uint8_t byte)
{
	if (step->op == TAP_REGEX_SET)
		return has_bit(regex->sets + 32 * operand_of(step), byte);
	return step->op == TAP_REGEX_BYTE && step->operand_low == byte;
}

/* Feeds one byte to the ready threads, but not to those that started after `latest_start`. */
static void advance(struct machine *m, unsigned latest_start)
{
	struct thread_list list = m->ready;
	uint8_t byte = m->subject[m->position];

	m->ready = (struct thread_list){ m->running.threads, 0 };
	m->running = list;
	move_to(m, m->position + 1);
	for (const struct tap_regex_thread *t = list.threads; t < list.threads + list.count; t++)
		if (t->span.start <= latest_start &&
		    takes(m->regex, &m->regex->steps[t->step], byte))
			add_thread(m, t->step + 1, t->span);
}

static bool find_accepted(const struct machine *m, struct tap_regex_span *span)
{
	if (!has_bit(m->visited, m->regex->step_count - 1))
		return false;
	for (unsigned i = 0; i < m->ready.count; i++)
		if (m->regex->steps[m->ready.threads[i].step].op == TAP_REGEX_ACCEPT)
			*span = m->ready.threads[i].span;
	return true;
}

static const struct tap_regex_span nowhere = { TAP_REGEX_NOWHERE, TAP_REGEX_NOWHERE };

bool tap_regex_search(struct tap_context *c, const struct tap_regex *regex, const char *subject,
		      struct tap_regex_span *match)
{
	struct machine m = { .regex = regex, .subject = subject };
	bool found = false;

	*match = nowhere;
	for (start_machine(&m, c->scratch, 0);; advance(&m, match->start)) {
		if (!tap_count_work(c, regex->step_count))
			return false;
		if (!found)
			add_thread(&m, 0, nowhere);
		found |= find_accepted(&m, match);
		if (!m.subject[m.position] || m.position == TAP_REGEX_NOWHERE - 1 ||
		    (found && !m.ready.count))
			return found;
	}
}

struct tap_regex_span tap_regex_group(struct tap_context *c, const struct tap_regex *regex,
				      const char *subject, struct tap_regex_span match,
				      unsigned group)
{
	struct machine m = { .regex = regex, .subject = subject, .group = group };
	struct tap_regex_span span = nowhere;

	start_machine(&m, c->scratch, match.start);
	add_thread(&m, 0, nowhere);
	while (m.position < match.end && tap_count_work(c, regex->step_count))
		advance(&m, TAP_REGEX_NOWHERE);
	find_accepted(&m, &span);
	return span;
}

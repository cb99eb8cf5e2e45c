// SPDX-License-Identifier: GPL-2.0-or-later
/* A process's address space: its command line, its environment and its size. */
// needs: data/string
#include <linux/mm.h>
#include <linux/sched.h>

#include "builtins/guarded.h"
#include "compat/task_memory.h"
#include "tap/string.h"

/* The block of NUL-terminated words that holds the arguments or the environment. */
struct tap_words {
	unsigned long next, end;
};

/* Bounds the time spent in a huge block. */
enum {
	TAP_MOST_WORD_BYTES = 128 * 1024
};

static struct tap_words tap_words(unsigned long start, unsigned long end)
{
	return (struct tap_words){ start, min(end, start + TAP_MOST_WORD_BYTES) };
}

/* Leaves the start of the next word in the scratch space. */
static bool tap_next_word(struct tap_context *c, struct tap_words *words)
{
	enum {
		SIZE = TAP_SCRATCH_SIZE / 2
	};
	char *into = c->scratch;
	long length;

	if (words->next >= words->end)
		return false;
	do {
		length = tap_peek_string(TAP_USER, into, words->next,
					 min_t(unsigned long, words->end - words->next + 1, SIZE));
		words->next += length;
		tap_count_work(c, 32 + length / 8);
		into = c->scratch + SIZE;
	} while (length == SIZE - 1);
	words->next++;
	return length >= 0;
}

const char *tap_fn_cmdline_args(struct tap_context *c, char *out, int64_t first, int64_t last,
				const char *delimiter)
{
	struct mm_struct *mm = current->mm;
	struct tap_words words;

	*out = '\0';
	if (!mm || first < 0)
		return out;
	words = tap_words(mm->arg_start, mm->arg_end);
	for (int64_t i = 0; (last < first || i <= last) && tap_next_word(c, &words); i++) {
		if (i < first)
			continue;
		tap_string_append(c, out, i > first ? delimiter : "");
		tap_string_append(c, out, c->scratch);
		if (tap_string_length(out) == tap_string_size - 1)
			break;
	}
	return out;
}

const char *tap_fn_env_var(struct tap_context *c, char *out, const char *name)
{
	struct mm_struct *mm = current->mm;
	size_t length = strlen(name);
	struct tap_words words;

	if (!mm || !length)
		return "";
	words = tap_words(mm->env_start, mm->env_end);
	while (tap_next_word(c, &words))
		if (strncmp(c->scratch, name, length) == 0 && c->scratch[length] == '=')
			return tap_string_copy(c, out, c->scratch + length + 1);
	return "";
}

/* Counters kept per CPU can dip below zero. */
static int64_t tap_resident(struct mm_struct *mm, int member)
{
	int64_t pages = TAP_FETCH(NULL, TAP_MM_COUNTER(mm, member));
#ifdef TAP_MM_CPU_SHARES
	s32 __percpu *shares = TAP_FETCH(NULL, TAP_MM_CPU_SHARES(mm, member));
	int cpu;

	for_each_online_cpu(cpu)
		pages += TAP_FETCH(NULL, *per_cpu_ptr(shares, cpu));
#endif
	return max_t(int64_t, pages, 0);
}

/* `field` counts the columns of /proc/PID/statm, from 0. A missing task has no pages. */
int64_t tap_fn___task_pages(struct tap_context *c, int64_t address, int64_t field)
{
	struct task_struct *task = tap_pointer(address);
	struct mm_struct *mm = task ? TAP_FETCH(NULL, task->mm) : NULL;
	int64_t shared;

	if (!mm)
		return 0;
	shared = tap_resident(mm, MM_FILEPAGES) + tap_resident(mm, MM_SHMEMPAGES);
	switch (field) {
	case 0:
		return TAP_FETCH(NULL, mm->total_vm);
	case 1:
		return shared + tap_resident(mm, MM_ANONPAGES);
	case 2:
		return shared;
	case 3:
		return (PAGE_ALIGN(TAP_FETCH(NULL, mm->end_code)) -
			(TAP_FETCH(NULL, mm->start_code) & PAGE_MASK)) >>
		       PAGE_SHIFT;
	default:
		return TAP_FETCH(NULL, mm->data_vm) + TAP_FETCH(NULL, mm->stack_vm);
	}
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* "Did you mean": the known names that are a few keystrokes from an unknown one. */
#include <ctype.h>

#include "common/buffer.h"
#include "common/text.h"
#include "diag/diag.h"

enum {
	MAX_SUGGESTIONS = 4,
	MAX_NAME = 128
};

static unsigned least(unsigned a, unsigned b)
{
	return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static unsigned edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	unsigned rows[3][MAX_NAME + 1];

	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		unsigned *row = rows[i % 3], *above = rows[(i + 2) % 3];

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			bool differs = tolower((unsigned char)a[i - 1]) !=
				       tolower((unsigned char)b[j - 1]);

			row[j] = least(above[j - 1] + differs, least(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = least(row[j], rows[(i + 1) % 3][j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

/* More than `limit` for a candidate that is not worth naming. */
static unsigned remoteness(const char *name, const char *candidate, unsigned limit)
{
	size_t length = strlen(name), other = strlen(candidate);
	unsigned distance = limit + 1;

	if (length > MAX_NAME || other > MAX_NAME || text_equal(name, candidate))
		return distance;
	if (other <= length + limit && length <= other + limit)
		distance = edit_distance(name, length, candidate, other);
	if (distance >= length)
		return limit + 1;
	return distance > limit && length >= 4 && strstr(candidate, name) ? limit : distance;
}

void diag_suggest(struct diag *diag, const char *name, const string_vec *candidates)
{
	unsigned best = (strlen(name) + 2) / 3;
	struct buffer list = { .arena = diag->arena };
	string_vec nearest = { 0 };

	if (text_equal(name, DIAG_CURSOR))
		VEC_PUSH(diag->arena, &diag->messages,
			 (struct diagnostic){ .message = "",
					      .choices = arena_copy(diag->arena, candidates,
								    sizeof(*candidates)) });
	for (unsigned i = 0, limit = best; i < candidates->count; i++) {
		const char *candidate = candidates->items[i];
		unsigned distance = remoteness(name, candidate, limit);

		if (distance < best) {
			best = distance;
			nearest.count = 0;
		}
		if (distance == best && nearest.count < MAX_SUGGESTIONS &&
		    !string_vec_contains(&nearest, candidate))
			VEC_PUSH(diag->arena, &nearest, candidate);
	}
	for (size_t i = 0; i < nearest.count; i++) {
		if (i)
			buffer_add_text(&list, i + 1 < nearest.count ? ", " : " or ");
		buffer_printf(&list, "'%s'", nearest.items[i]);
	}
	if (nearest.count)
		diag_note(diag, NULL, "did you mean %s?", buffer_text(&list));
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* begin, end and error probes: in rising order of their numbers, and in script order within one. */
#include "tap/script.h"

static const struct tap_lifecycle_site *lifecycle_of(const struct tap_site *site)
{
	return site->data;
}

/* The first site with the lowest number above that of `previous`, which may be NULL. */
static const struct tap_site *next_number(const struct tap_site *sites, unsigned count,
					  enum tap_moment moment, const struct tap_site *previous)
{
	const struct tap_site *best = NULL;

	for (const struct tap_site *site = sites; site < sites + count; site++) {
		int64_t order = lifecycle_of(site)->order;

		if (lifecycle_of(site)->moment != moment ||
		    (previous && order <= lifecycle_of(previous)->order))
			continue;
		if (!best || order < lifecycle_of(best)->order)
			best = site;
	}
	return best;
}

static void run_in_order(const struct tap_site *sites, unsigned count, enum tap_moment moment,
			 bool (*run)(const struct tap_site *site))
{
	const struct tap_site *first = NULL;

	while ((first = next_number(sites, count, moment, first))) {
		for (const struct tap_site *site = first; site < sites + count; site++) {
			const struct tap_lifecycle_site *data = lifecycle_of(site);

			if (data->moment == moment && data->order == lifecycle_of(first)->order &&
			    !run(site))
				return;
		}
	}
}

const struct tap_mechanism tap_lifecycle_mechanism = { .run_alone = run_in_order };

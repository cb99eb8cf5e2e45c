// SPDX-License-Identifier: GPL-2.0-or-later
/* A program's sites, images and patterns as the records that the runtime reads. */
#pragma once

#include "analyse/limits.h"
#include "ast/program.h"
#include "backend/module/records/datum.h"
#include "common/buffer.h"
#include "target/target.h"

/* The part of the runtime that arms one kind of site: see struct tap_mechanism. */
struct mechanism {
	const char *symbol;
	const char *unit;
};

/* A record that a unit of the runtime refers to as `extern const TYPE symbol`. */
struct table {
	const char *symbol;
	const struct datum *record;
};

struct records {
	struct arena *arena;
	struct diag *diag;
	const struct target *target;
	const struct program *program;
	const struct limits *limits;

	VEC(struct table) tables;
	string_vec units; /* that the records call for, beside the mechanisms' */
	struct map definitions; /* its keys are the C that the records need, in order */
	struct map callbacks; /* the names of tracepoints' callbacks, by their parameters */
	struct map shared; /* records that several others point to, by their source's address */
};

const struct mechanism *mechanism_of(enum site_kind kind);
const struct datum *describe_site(struct records *records, const struct site *site);
const struct datum *describe_regex(struct records *records, const struct regex *regex);

/* Adds the tables that the program's needs ask for. */
void describe_tables(struct records *records);

// SPDX-License-Identifier: GPL-2.0-or-later
/* Puts the tables of programs and libraries into a script's memory, before and during its run. */
#pragma once

#include "staprun/source/bpf/script.h"
#include "staprun/source/tables.h"

#include <pthread.h>
#include <stdatomic.h>

struct supplied {
	struct elf_identity identity;
	uint64_t address;
};

struct bpf_supplier {
	struct script *script;
	const uint64_t *numbers; /* of the entry for tables; NULL if the script wants none */
	struct table_finder finder;
	struct buffer supplied; /* of struct supplied */
	uint64_t used;
	unsigned crowded_out;
	int bell;
	atomic_bool is_ending;
	bool is_running;
	pthread_t thread;
};

bool bpf_supplier_open(struct bpf_supplier *supplier, struct script *script);
/* Supplies those that the script is sure to meet, and then goes on in a thread. */
bool bpf_supplier_start(struct bpf_supplier *supplier);
/* For the reader, whom alone the programs can wake. */
void bpf_supplier_notice(struct bpf_supplier *supplier);
void bpf_supplier_stop(struct bpf_supplier *supplier);
void bpf_supplier_close(struct bpf_supplier *supplier);

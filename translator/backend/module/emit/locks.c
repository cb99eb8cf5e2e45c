// SPDX-License-Identifier: GPL-2.0-or-later
/* The C for the locks that the analysis has planned. */
#include "backend/module/emit/emitter.h"

const char *lock_arguments(const struct emitter *emitter, const struct lock_use *use)
{
	static const char *const modes[] = {
		[LOCK_READ] = "TAP_LOCK_READ",
		[LOCK_ADD] = "TAP_LOCK_ADD",
		[LOCK_WRITE] = "TAP_LOCK_WRITE",
		[LOCK_COLLECT] = "TAP_LOCK_COLLECT",
	};

	return arena_printf(emitter->arena, "&%s, %s", emitter->lock_names[use->lock->index],
			    modes[use->mode]);
}

void write_locks(struct emitter *emitter)
{
	VEC_EACH(lock, &emitter->analysis->locks) {
		const char *name = emitter->lock_names[(*lock)->index];

		need_data(emitter, "lock");
		buffer_printf(&emitter->data, "static struct tap_lock %s", name);
		if ((*lock)->has_adders) {
			buffer_printf(&emitter->cpu_members, "\tuint32_t %s;\n", name);
			buffer_printf(&emitter->data, " = { .adder_offset = CPU_OFFSET(%s) }",
				      name);
		}
		buffer_add_text(&emitter->data, ";\n");
	}
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Drives a loaded module through its channel, and reads its rings. */
#include "staprun/source/module/source.h"

#include "staprun/base/report.h"
#include "staprun/source/module/channel.h"
#include "staprun/source/module/loader.h"
#include "staprun/source/module/merge.h"
#include "staprun/source/module/supplier.h"
#include "staprun/source/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct module_source {
	struct source source;
	const struct options *options;
	struct claim claim;
	struct buffer description;
	struct merge merge;
	struct supplier supplier;
	size_t mapping_size;
	struct tap_loss overwritten; /* while it was detached; the next poll reports it */
};

static struct module_source *module_of(struct source *source)
{
	return (struct module_source *)source;
}

static int request(struct source *source, enum tap_request what, void *argument)
{
	return channel_request(module_of(source)->claim.channel, what, argument);
}

static const struct buffer *describe(struct source *source)
{
	return &module_of(source)->description;
}

static bool start(struct source *source)
{
	return module_of(source)->options->action == ACTION_ATTACH ||
	       !request(source, TAP_START, NULL);
}

static void finish(struct source *source)
{
	request(source, TAP_FINISH, NULL);
}

static void add_overwritten(struct buffer *out, struct tap_loss *loss)
{
	struct {
		struct tap_batch batch;
		struct tap_record record;
		struct tap_loss loss;
	} all = { { .size = sizeof all },
		  { sizeof all - sizeof all.batch, TAP_RECORD_LOSS },
		  *loss };

	buffer_add(out, &all, sizeof all);
	*loss = (struct tap_loss){ 0 };
}

static struct polled poll_rings(struct source *source, struct buffer *out, size_t enough)
{
	struct module_source *module = module_of(source);

	if (module->overwritten.prints || module->overwritten.messages)
		add_overwritten(out, &module->overwritten);
	bool has_more = merge_collect(&module->merge, out, enough);

	return (struct polled){ has_more, module->merge.seen_flags & TAP_BATCH_HAS_COMMANDS };
}

static int watch(struct source *source, bool is_eager)
{
	struct module_source *module = module_of(source);

	__atomic_store_n(&module->merge.shared->wake_at,
			 is_eager ? TAP_WAKE_AT_ONCE : TAP_WAKE_AT_QUARTER, __ATOMIC_SEQ_CST);
	return module->claim.channel;
}

static bool stop(struct source *source)
{
	return !request(source, TAP_STOP, NULL);
}

static void detach(struct source *source)
{
	request(source, TAP_DETACH, NULL);
}

static struct tap_status status_of(struct source *source)
{
	struct tap_status status = { 0 };

	request(source, TAP_GET_STATUS, &status);
	return status;
}

static bool has_failed(struct source *source)
{
	return status_of(source).has_failed;
}

static void unmap(struct module_source *module)
{
	if (!module->mapping_size)
		return;
	munmap(module->merge.shared, module->mapping_size);
	merge_close(&module->merge);
	module->mapping_size = 0;
}

static bool attach(struct source *source)
{
	struct module_source *module = module_of(source);
	struct tap_attachment attachment = { .flags = settings_flags(module->options) };

	unmap(module);
	if (request(source, TAP_ATTACH, &attachment))
		return report_error("cannot attach to %s: %s", source->name, strerror(errno));
	void *mapping = mmap(NULL, attachment.mapping_size, PROT_READ | PROT_WRITE, MAP_SHARED,
			     module->claim.channel, 0);

	if (mapping == MAP_FAILED)
		return report_error(
			"cannot map the output buffers: %s; make them smaller with tap -s",
			strerror(errno));
	module->mapping_size = attachment.mapping_size;
	merge_open(&module->merge, mapping, &attachment);
	module->overwritten = attachment.overwritten;
	return true;
}

static struct source *discard(struct module_source *module)
{
	buffer_free(&module->description);
	free(module);
	return NULL;
}

static bool close_module(struct source *source)
{
	struct module_source *module = module_of(source);
	bool good = !has_failed(source);

	supplier_stop(&module->supplier);
	unmap(module);
	if (module->options->keeps_module)
		close(module->claim.channel);
	else
		good &= loader_remove(&module->claim);
	discard(module);
	return good;
}

static void leave(struct source *source)
{
	struct module_source *module = module_of(source);

	supplier_stop(&module->supplier);
	unmap(module);
	close(module->claim.channel);
	report_note("Detached from %s, which goes on running. To attach again: staprun -A %s",
		    source->name, source->name);
	discard(module);
}

static const struct source_operations operations = {
	.describe = describe,
	.start = start,
	.finish = finish,
	.poll = poll_rings,
	.watch = watch,
	.stop = stop,
	.close = close_module,
	.detach = detach,
	.has_failed = has_failed,
	.attach = attach,
	.leave = leave,
};

static struct module_source *new_source(const struct options *options)
{
	struct module_source *module = allocate(1, sizeof *module);

	module->source = (struct source){ &operations, module->claim.name };
	module->options = options;
	return module;
}

static bool read_description(struct source *source, struct buffer *text)
{
	struct tap_span span;
	int size = 64 << 10;

	do {
		span = (struct tap_span){ (uintptr_t)buffer_room(text, size), size };
		size = request(source, TAP_DESCRIBE, &span);
	} while (size > (int)span.size);
	if (size < 0)
		return report_error("cannot query %s: %s", source->name, strerror(errno));
	text->length = size;
	return true;
}

static int set_global(void *source, const struct tap_assignment *assignment)
{
	return request(source, TAP_SET_GLOBAL, (void *)assignment) ? errno : 0;
}

static bool connect_to(struct module_source *module)
{
	return attach(&module->source) && read_description(&module->source, &module->description) &&
	       settings_assign(&module->description, module->options->assignments, set_global,
			       &module->source);
}

/* This makes the module allocate its memory. */
static bool set_up(struct module_source *module, int target_pid)
{
	struct tap_set_up settings = settings_of(module->options, target_pid);

	if (!request(&module->source, TAP_SET_UP, &settings))
		return true;
	if (settings.failure[0])
		return report_error("%s", settings.failure);
	return report_error("cannot set the module up: %s", strerror(errno));
}

struct source *module_source_load(struct module *file, const struct options *options,
				  int target_pid)
{
	struct module_source *module = new_source(options);

	if (!loader_insert(file, &module->claim))
		return discard(module);
	if (set_up(module, target_pid) && connect_to(module) &&
	    supplier_start(&module->supplier, module->claim.channel, file, options->table_link))
		return &module->source;
	close_module(&module->source);
	return NULL;
}

static bool can_attach(struct source *source)
{
	struct tap_status status = status_of(source);

	if (status.version != TAP_PROTOCOL_VERSION)
		return report_error("%s speaks protocol version %u, but this staprun speaks %d",
				    source->name, status.version, TAP_PROTOCOL_VERSION);
	if (status.phase < TAP_STARTED)
		return report_error("%s was never started; remove it with staprun -d %s",
				    source->name, source->name);
	return true;
}

struct source *module_source_attach(const struct options *options)
{
	struct module_source *module = new_source(options);

	if (!loader_claim(options->module, &module->claim) || !can_attach(&module->source))
		return discard(module);
	if (connect_to(module))
		return &module->source;
	/* A mistake on the command line must not cost the recording. */
	detach(&module->source);
	leave(&module->source);
	return NULL;
}

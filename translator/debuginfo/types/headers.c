// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Types from C headers, for a kernel with neither DWARF nor BTF and for @cast's "<x.h>". The
 * headers are compiled with -g, and the object file is read like any other.
 */
#include <unistd.h>

#include "common/digest.h"
#include "common/file.h"
#include "common/subprocess.h"
#include "common/text.h"
#include "debuginfo/types/reader.h"
#include "kbuild/kbuild.h"

static const char core_headers[] =
	"linux/module.h linux/sched.h linux/sched/signal.h linux/sched/mm.h linux/cred.h linux/mm.h "
	"linux/fs.h linux/fs_struct.h linux/file.h linux/fdtable.h linux/mount.h linux/net.h "
	"linux/netdevice.h linux/skbuff.h linux/blkdev.h linux/interrupt.h net/sock.h";

static const char more_headers[] =
	"linux/binfmts.h linux/nsproxy.h linux/pid_namespace.h linux/user_namespace.h linux/utsname.h "
	"linux/kthread.h linux/workqueue.h linux/hrtimer.h linux/irq.h linux/irqdesc.h linux/cpufreq.h "
	"linux/mman.h linux/swap.h linux/vmalloc.h linux/pagemap.h linux/slab.h linux/writeback.h "
	"linux/backing-dev.h linux/namei.h linux/statfs.h linux/poll.h linux/uio.h linux/seq_file.h "
	"linux/pipe_fs_i.h linux/buffer_head.h linux/fs_context.h linux/filelock.h linux/bio.h linux/blk-mq.h "
	"linux/cdev.h linux/miscdevice.h linux/platform_device.h linux/pci.h linux/usb.h linux/i2c.h "
	"linux/spi/spi.h linux/input.h linux/mmc/host.h linux/mmc/card.h linux/of.h "
	"linux/tty.h linux/tty_driver.h linux/tty_ldisc.h linux/serial_core.h "
	"linux/if_ether.h linux/if_arp.h linux/inetdevice.h linux/ip.h linux/ipv6.h linux/icmp.h linux/tcp.h "
	"linux/udp.h linux/un.h linux/netfilter.h net/inet_sock.h net/ip.h net/tcp.h net/udp.h net/af_unix.h "
	"scsi/scsi_cmnd.h scsi/scsi_device.h scsi/scsi_host.h "
	"linux/sunrpc/clnt.h linux/sunrpc/sched.h linux/sunrpc/svc.h linux/nfs_fs.h linux/nfs_page.h";

static struct image_state *open_object(struct debuginfo *debuginfo, struct diag *diag,
				       const char *path, bool for_kernel)
{
	struct elf_file *file = elf_file_open(diag, path);

	if (!file)
		return NULL;

	struct image_state *image =
		image_new(debuginfo, for_kernel ? IMAGE_MODULE : IMAGE_USER, "headers", file);

	image->debug_file = file;
	image->sought_debug_file = true;
	image->opened_btf = true;
	image->told_type_source[TYPES_FROM_DWARF] = true;
	if (image_dwarf(image))
		return image;
	diag_error(diag, NULL, "the headers define no types");
	return NULL;
}

static bool compile_for_user(struct diag *diag, const struct target *target, const char *c_text,
			     const char *object)
{
	struct arena *arena = target->arena;
	const char *source = arena_printf(arena, "%s.c", object);
	struct buffer messages = { .arena = arena };
	struct subprocess compiler = { .input = SUBPROCESS_NULL };
	const struct toolchain *toolchain = kbuild_toolchain(diag, target);

	if (!toolchain)
		return false;
	if (!file_write(source, c_text, strlen(c_text)))
		return diag_error(diag, NULL, "cannot write %s: %m", source);
	subprocess_add(arena, &compiler, toolchain->compiler, "-g",
		       "-fno-eliminate-unused-debug-types", "-w", "-D_GNU_SOURCE", "-I.", "-c",
		       source, "-o", object, NULL);
	if (*target->sysroot)
		subprocess_add(
			arena, &compiler, "-idirafter",
			target_confine(target, path_join(arena, target->sysroot, "usr/include")),
			NULL);

	int status = subprocess_capture(arena, &compiler, &messages);

	if (status < 0)
		diag_error(diag, NULL, "cannot run %s: %m", compiler.arguments.items[0]);
	unlink(source);
	if (status > 0) {
		const char *first =
			strstr(buffer_text(&messages), "error: ") ?: buffer_text(&messages);

		diag_error(diag, NULL, "the header does not compile: %.*s",
			   (int)strcspn(first, "\n"), first);
	}
	return status == 0;
}

/* A kernel's headers are named by its identity. A program's may change, so they are not kept. */
static struct image_state *compile(struct debuginfo *debuginfo, struct diag *diag,
				   const char *c_text, bool for_kernel)
{
	const struct target *target = debuginfo->target;
	struct arena *arena = debuginfo->arena;
	const char *directory = cache_directory(diag, target->cache, "types", target->identity);
	struct digest digest;

	if (!directory)
		return NULL;
	digest_start(&digest);
	digest_add_text(&digest, c_text);

	const char *kept = arena_printf(arena, "%s/%s.o", directory, digest_finish(&digest, arena));
	const char *fresh = arena_printf(arena, "%s.%d.o", kept, getpid());
	struct diag ignored = { .arena = arena };
	struct image_state *image =
		for_kernel ? open_object(debuginfo, &ignored, kept, true) : NULL;

	if (image)
		return image;
	diag_verbose(debuginfo->log, 1, "compiling headers for their types");
	if ((for_kernel ? kbuild_compile_types : compile_for_user)(diag, target, c_text, fresh))
		image = open_object(debuginfo, diag, fresh, for_kernel);
	if (!image || !for_kernel || rename(fresh, kept) != 0)
		unlink(fresh);
	return image;
}

struct compilation {
	struct image_state *image;
	struct diag messages;
};

struct image_state *headers_compile(struct debuginfo *debuginfo, struct diag *diag,
				    const char *c_text, bool for_kernel)
{
	const char *key = arena_printf(debuginfo->arena, "%d%s", for_kernel, c_text);
	struct compilation *done = map_get(&debuginfo->header_images, key);

	if (!done) {
		done = ARENA_NEW(debuginfo->arena, struct compilation);
		done->messages.arena = debuginfo->arena;
		done->image = compile(debuginfo, &done->messages, c_text, for_kernel);
		map_put(debuginfo->arena, &debuginfo->header_images, key, done);
	}
	if (!done->image)
		diag_replay(diag, &done->messages, NULL);
	return done->image;
}

static void include_if_present(struct buffer *text, const char *list)
{
	string_vec names = text_split(text->arena, list, " ");

	VEC_EACH(name, &names)
		buffer_printf(text, "#if __has_include(<%s>)\n#include <%s>\n#endif\n", *name,
			      *name);
}

/* Some configuration may break one of the many, and then the few will have to do. */
struct image_state *headers_default(struct debuginfo *debuginfo)
{
	struct buffer few = { .arena = debuginfo->arena }, many = { .arena = debuginfo->arena };
	struct diag ignored = { .arena = debuginfo->arena }, held = { .arena = debuginfo->arena };

	if (debuginfo->sought_default_headers)
		return debuginfo->default_headers;
	debuginfo->sought_default_headers = true;
	include_if_present(&few, core_headers);
	buffer_add_text(&many, few.data);
	include_if_present(&many, more_headers);
	debuginfo->default_headers = headers_compile(debuginfo, &ignored, many.data, true)
					     ?: headers_compile(debuginfo, &held, few.data, true);
	debuginfo_warn_of(debuginfo, &held);
	return debuginfo->default_headers;
}

/* "<a.h><b.h>" or "kernel<a.h>". A name goes into C text, so it must be nothing but a path. */
struct image_state *headers_named(struct debuginfo *debuginfo, struct diag *diag,
				  const char *specification)
{
	static const char path_characters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./";
	bool for_kernel = text_starts_with(specification, "kernel<");
	const char *at = specification + (for_kernel ? strlen("kernel") : 0);
	struct buffer text = { .arena = debuginfo->arena };

	if (for_kernel)
		buffer_add_text(&text, "#include <linux/kernel.h>\n");
	while (*at) {
		size_t length = at[0] == '<' ? strspn(at + 1, path_characters) : 0;

		if (!length || at[length + 1] != '>') {
			diag_error(
				diag, NULL,
				"'%s' does not name a header: write \"<x.h>\" or \"kernel<x.h>\"",
				specification);
			return NULL;
		}

		/* A kernel's header may be named from the top of its source tree. */
		size_t skipped =
			for_kernel && text_starts_with(at, "<include/") ? strlen("include/") : 0;

		buffer_printf(&text, "#include <%.*s>\n", (int)(length - skipped),
			      at + 1 + skipped);
		at += length + 2;
	}
	return headers_compile(debuginfo, diag, text.data, for_kernel);
}

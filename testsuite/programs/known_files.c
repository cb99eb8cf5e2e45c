// SPDX-License-Identifier: GPL-2.0-or-later
/* Opens files of many kinds, and says what /proc calls them. */
#include "known.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>

static const char *link_text(const char *path)
{
	static char text[MESSAGE_SIZE];
	ssize_t length = readlink(path, text, sizeof(text) - 1);

	MUST(length > 0);
	text[length] = '\0';
	return text;
}

static void descriptor(const char *kind, int fd)
{
	const char *stage = text_of("descriptor of %s", kind);

	MUST(fd >= 0);
	look(stage, fd);
	expect(stage, "%s", link_text(text_of("/proc/self/fd/%d", fd)));
}

static void enter_directory(const char *name, const char *file_system)
{
	MUST(!mkdir(name, 0777) && !(file_system && mount("none", name, file_system, 0, NULL)));
	MUST(!chdir(name));
}

int main(int count, char **arguments)
{
	int ends[2], fd;

	MUST(!unshare(CLONE_NEWNS) && !mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	MUST(!mount("none", "/tmp", "tmpfs", 0, NULL) && !chdir("/tmp"));
	enter_directory("outer", "tmpfs");
	enter_directory("inner", NULL);
	look("opening", 0);
	fd = creat("file", 0666);
	look("file", fd);
	expect("path", "%s", link_text(text_of("/proc/self/fd/%d", fd)));
	expect("name", "file");
	expect("within its file system", "inner/file");
	expect("mount point", "outer");
	expect("directory", "%s", link_text("/proc/self/cwd"));
	expect("program", "%s", link_text("/proc/self/exe"));
	expect("parent's program", "%s", link_text(text_of("/proc/%d/exe", getppid())));
	expect("error", "error");

	MUST(!pipe(ends) && !mkdir("bound", 0777) &&
	     !mount("/proc/sys", "bound", NULL, MS_BIND, NULL));
	descriptor("the root", open("/", O_RDONLY));
	descriptor("a mount point", open("/tmp/outer", O_RDONLY));
	descriptor("a file in a bind mount", open("bound/kernel/ostype", O_RDONLY));
	descriptor("a pipe", ends[0]);
	descriptor("a socket", socket(AF_UNIX, SOCK_STREAM, 0));
	descriptor("an event", eventfd(0, 0));
	descriptor("a process", (int)syscall(SYS_pidfd_open, getpid(), 0));
	descriptor("a namespace", open("/proc/self/ns/uts", O_RDONLY));

	MUST(!chroot("/tmp/outer"));
	look("changed root", fd);
	expect("changed root", "/inner/file");

	MUST(count == 4);
	expect("command", "%s %s %s %s", arguments[0], arguments[1], arguments[2], arguments[3]);
	expect("argument 2", "%s", arguments[2]);
	expect("arguments 1 and 2", "%s+%s", arguments[1], arguments[2]);
	expect("variable", "%s", getenv("COLOUR"));
	return finish();
}

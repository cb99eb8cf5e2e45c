// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Run in a PID namespace, under the /proc of the first one. It enters a user namespace, and starts
 * a thread in a grandchild so that every id differs from the others.
 */
#include "known.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <sys/wait.h>

enum {
	UID_SHIFT = 1000,
	GID_SHIFT = 70000
};

static long long target, parent;

static long long outside(const char *key)
{
	return number_in("/proc/thread-self/status", key, 0);
}

static void await_child(void)
{
	int status;

	MUST(wait(&status) > 0 && status == 0);
}

static void write_map(const char *name, int shift)
{
	int fd = open(text_of("/proc/%lld/%s", target, name), O_WRONLY);

	MUST(fd >= 0 && dprintf(fd, "0 %d 100\n", shift) > 0 && !close(fd));
}

/* Only a process that stays outside may write the maps. */
static void enter_user_namespace(void)
{
	int ends[2];
	char byte;

	MUST(!pipe(ends));
	if (!fork()) {
		MUST(read(ends[0], &byte, 1) == 1);
		write_map("uid_map", UID_SHIFT);
		write_map("gid_map", GID_SHIFT);
		_exit(0);
	}
	MUST(!unshare(CLONE_NEWUSER) && write(ends[1], "", 1) == 1);
	await_child();
}

static void *describe(void *unused)
{
	long long own = outside("Tgid:");

	prctl(PR_SET_NAME, "worker");
	look("thread", 0);
	expect("ids", "%lld %lld %lld %lld %lld", own, outside("Pid:"), outside("PPid:"),
	       outside("NSpgid:"), outside("NSsid:"));
	expect("ids inside", "%d %d %d %d %d", getpid(), gettid(), getppid(), getpgrp(), getsid(0));
	expect("task's ids", "%lld %lld %lld", own, outside("Pid:"), outside("PPid:"));
	expect("task's ids inside", "%d %d 0", getpid(), gettid());
	expect("owners", "%u %u %u %u", getuid() + UID_SHIFT, geteuid() + UID_SHIFT,
	       getgid() + GID_SHIFT, getegid() + GID_SHIFT);
	expect("owners inside", "%u %u %u %u", getuid(), geteuid(), getgid(), getegid());
	expect("name", "worker");
	expect("process's name", "grandchild");
	expect("parent's name", "child");
	expect("descent", " worker(%lld) child(%lld) prog(%lld)", own, parent, target);
	expect("members", "1 1 1 0 0");
	expect("is mine", "1 0");
	printf("%lld begat %lld\n%lld begat %lld\n", target, parent, parent, own);
	fflush(stdout);
	return unused;
}

/* Only the child returns. */
static void descend(const char *name)
{
	if (fork()) {
		await_child();
		_exit(0);
	}
	prctl(PR_SET_NAME, name);
}

/* Only a kernel for several CPUs numbers it. */
static const char *idle_task_name(void)
{
	struct utsname kernel;

	uname(&kernel);
	return strstr(kernel.version, "SMP") ? "swapper/0" : "swapper";
}

/* Writes the line of descent, and returns the length of its text. */
static int ancestry(char *text, long long process)
{
	long long above = number_in(text_of("/proc/%lld/status", process), "PPid:", 0);
	int length = above ? ancestry(text, above) : sprintf(text, "%s", idle_task_name());
	FILE *file = fopen(text_of("/proc/%lld/comm", process), "r");
	char name[32];

	MUST(file && fscanf(file, "%31[^\n]", name) == 1 && !fclose(file));
	return length + sprintf(text + length, "=>%s", name);
}

int main(void)
{
	char line[MESSAGE_SIZE];
	pthread_t thread;
	long long tick = 1000000000 / sysconf(_SC_CLK_TCK);
	long long start = number_in("/proc/self/stat", "", 21) * tick;

	target = outside("Pid:");
	look("target", 0);
	expect_number("target", target);
	expect_number("staprun", outside("PPid:"));
	ancestry(line, target);
	expect("ancestry", "%s", line);
	expect_between("start", start, start + tick - 1);
	printf("%lld begat %lld\n", outside("PPid:"), target);
	fflush(stdout);
	enter_user_namespace();
	MUST(!setresgid(21, 22, 0) && !setresuid(11, 12, 0) && setsid() > 0);
	descend("child");
	parent = outside("Pid:");
	MUST(!setpgid(0, 0));
	descend("grandchild");
	MUST(!pthread_create(&thread, NULL, describe, NULL) && !pthread_join(thread, NULL));
	return finish();
}

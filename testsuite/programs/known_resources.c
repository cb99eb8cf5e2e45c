// SPDX-License-Identifier: GPL-2.0-or-later
/* What /proc and the system calls say of this process and of a stopped child. */
#include "known.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

#define RESOURCE(name)      \
	{                   \
#name, name \
	}

/* Each gets a different limit, which is too high to bind. */
static void limits(pid_t child)
{
	static const struct {
		const char *name;
		int number;
	} resources[] = {
		RESOURCE(RLIMIT_CPU),	   RESOURCE(RLIMIT_FSIZE),  RESOURCE(RLIMIT_DATA),
		RESOURCE(RLIMIT_STACK),	   RESOURCE(RLIMIT_CORE),   RESOURCE(RLIMIT_RSS),
		RESOURCE(RLIMIT_NPROC),	   RESOURCE(RLIMIT_NOFILE), RESOURCE(RLIMIT_MEMLOCK),
		RESOURCE(RLIMIT_AS),	   RESOURCE(RLIMIT_LOCKS),  RESOURCE(RLIMIT_SIGPENDING),
		RESOURCE(RLIMIT_MSGQUEUE), RESOURCE(RLIMIT_NICE),   RESOURCE(RLIMIT_RTPRIO),
		RESOURCE(RLIMIT_RTTIME),
	};

	for (unsigned i = 0; i < COUNT(resources); i++) {
		const char *name = resources[i].name;
		rlim_t soft = (resources[i].number == RLIMIT_NOFILE ? 900 : 3000000000) + i;

		MUST(!prlimit(child, resources[i].number, &(struct rlimit){ soft, soft + 100 },
			      NULL));
		look(name, child);
		expect_number(name, (long long)soft);
		expect_number(text_of("number of %s", name), resources[i].number);
	}
	look("limits", child);
	MUST(!prlimit(child, RLIMIT_CPU, &(struct rlimit){ RLIM_INFINITY, RLIM_INFINITY }, NULL));
	look("unlimited", child);
	expect_number("unlimited", -1);
}

/* For sizes from 100K to 999M, in the five characters of bytes_to_string(). */
static const char *size_text(long long pages)
{
	long long kib = pages * (getpagesize() / 1024);

	if (kib < 1024 || kib >= 100 * 1024)
		return text_of("%4lld%c", kib < 1024 ? kib : kib / 1024, kib < 1024 ? 'K' : 'M');
	return text_of("%.4sM", text_of("%.10f", (double)kib / 1024));
}

static void sizes(pid_t child)
{
	static const char *const columns[] = { "size", "rss", "shr", "txt", NULL, "data" };
	char summary[MESSAGE_SIZE] = "";

	look("sizes", child);
	for (unsigned i = 0; i < COUNT(columns); i++) {
		long long pages = number_in(text_of("/proc/%d/statm", child), "", (int)i);

		if (!columns[i])
			continue;
		expect_number(columns[i], pages);
		snprintf(summary + strlen(summary), sizeof(summary) - strlen(summary), "%s%s: %s",
			 i ? ", " : "", columns[i], size_text(pages));
	}
	expect("summary", "%s", summary);
	expect_number("page size", getpagesize());
	expect("1000 pages", "%s", size_text(1000));
}

/* The kernel's clocks of a process: 0 counts the ticks of both modes, and 1 those of user mode. */
static long long ticked(pid_t process, int clock)
{
	struct timespec time;

	MUST(!clock_gettime((clockid_t)(~(unsigned)process << 3) | clock, &time));
	return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static const char *duration(long long nanoseconds)
{
	long long milliseconds = nanoseconds / 1000000;

	return text_of("%lldm%lld.%03llds", milliseconds / 60000, milliseconds / 1000 % 60,
		       milliseconds % 1000);
}

static void times(pid_t child)
{
	long long user = ticked(child, 1), system = ticked(child, 0) - user;
	long long tick = 1000000000 / sysconf(_SC_CLK_TCK);
	long long start = number_in(text_of("/proc/%d/stat", child), "", 21) * tick;

	look("times", child);
	expect_number("user", user);
	expect_number("system", system);
	expect_number("user ms", user / 1000000);
	expect_number("user us", user / 1000);
	expect("user text", "%s", duration(user));
	expect("times", "usr: %s, sys: %s", duration(user), duration(system));
	expect_between("start", start, start + tick - 1);
}

static int descriptors(pid_t process)
{
	DIR *directory = opendir(text_of("/proc/%d/fd", process));
	int count = 0;

	MUST(directory);
	for (struct dirent *entry; (entry = readdir(directory));)
		count += entry->d_name[0] != '.';
	closedir(directory);
	return count;
}

static void scheduling(pid_t child)
{
	enum {
		TASK_RUNNING = 0,
		TASK_STOPPED = 0x104 /* with TASK_WAKEKILL */
	};
	char stat[32];

	snprintf(stat, sizeof(stat), "/proc/%d/stat", child);
	MUST(!setpriority(PRIO_PROCESS, child, -7));
	look("scheduling", child);
	expect_number("priority", number_in(stat, "", 17));
	expect_number("nice", number_in(stat, "", 18));
	expect_number("last CPU", number_in(stat, "", 38));
	expect("states", "%d %d", TASK_RUNNING, TASK_STOPPED);
	expect_number("open", descriptors(child));
	expect_number("table", number_in(text_of("/proc/%d/status", child), "FDSize:", 0));
	expect("blocked", "%d %d ", SIGUSR2, SIGRTMAX - 1);
	MUST(!sched_setscheduler(child, SCHED_FIFO, &(struct sched_param){ 12 }));
	look("real time", child);
	expect_number("real time", number_in(stat, "", 17));
}

static void visit(int cpu)
{
	look(text_of("CPU %d", cpu), 0);
	expect_number(text_of("CPU %d", cpu), cpu);
	expect_number("online", sysconf(_SC_NPROCESSORS_ONLN));
}

static void use_time(void)
{
	while (ticked(0, 1) < 30000000)
		for (volatile int i = 0; i < 100000; i++)
			continue;
	while (ticked(0, 0) - ticked(0, 1) < 10000000)
		continue;
}

static void be_child(void)
{
	size_t size = 5 << 20;
	sigset_t blocked;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR2);
	sigaddset(&blocked, SIGRTMAX - 1);
	MUST(!sigprocmask(SIG_SETMASK, &blocked, NULL) && dup2(1, 70) > 0 && dup2(1, 300) > 0);
	MUST(mmap(NULL, size, PROT_WRITE, MAP_ANONYMOUS | MAP_PRIVATE | MAP_POPULATE, -1, 0) !=
	     MAP_FAILED);
	MUST(mmap(NULL, size / 4, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | MAP_SHARED | MAP_POPULATE,
		  -1, 0) != MAP_FAILED);
	MUST(mmap(NULL, size, PROT_NONE, MAP_ANONYMOUS | MAP_PRIVATE, -1, 0) != MAP_FAILED);
	on_each_processor(visit);
	use_time();
	look("own", 0);
	raise(SIGSTOP);
	_exit(0);
}

int main(void)
{
	pid_t child = fork();
	int status;

	if (!child)
		be_child();
	MUST(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
	/* Reading this waits until the child has left its processor. */
	number_in(text_of("/proc/%d/syscall", child), "", 0);
	sizes(child);
	times(child);
	scheduling(child);
	limits(child);
	kill(child, SIGKILL);
	expect("own", "1");
	expect("error", "error");
	return finish();
}

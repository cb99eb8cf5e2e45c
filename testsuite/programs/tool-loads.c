// SPDX-License-Identifier: GPL-2.0-or-later
/* Workloads with known figures, for the tests of the examples. The argument names one. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "pin.h"

static void must(long holds, const char *what)
{
	if (holds)
		return;
	perror(what);
	exit(1);
}

static long milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void spin(long duration)
{
	for (long end = milliseconds() + duration; milliseconds() < end;)
		for (volatile int i = 0; i < 100000; i++)
			continue;
}

static void wait_for_children(void)
{
	while (wait(NULL) > 0)
		continue;
}

static __attribute__((noinline)) void take_naps(void)
{
	for (int i = 0; i < 3; i++)
		must(!nanosleep(&(struct timespec){ 0, 50000000 }, NULL), "nanosleep");
}

static void *do_nothing(void *unused)
{
	return unused;
}

static void multiply(void)
{
	pthread_t thread;

	for (int i = 0; i < 7; i++)
		if (!fork())
			_exit(0);
	wait_for_children();
	for (int i = 0; i < 5; i++)
		must(!pthread_create(&thread, NULL, do_nothing, NULL) &&
			     !pthread_join(thread, NULL),
		     "thread");
}

static char *touch_pages(size_t count)
{
	size_t page = getpagesize();
	char *memory = mmap(NULL, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);

	must(memory != MAP_FAILED, "mmap");
	madvise(memory, count * page, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < count; i++)
		memory[i * page] = 1;
	return memory;
}

static void fault(void)
{
	touch_pages(2000);
}

static void swap(void)
{
	enum {
		PAGES = 200
	};
	size_t page = getpagesize();

	pin(0);

	volatile char *memory = touch_pages(PAGES);

	must(!madvise((char *)memory, PAGES * page, MADV_PAGEOUT), "madvise");
	for (size_t i = 0; i < PAGES; i++)
		must(memory[i * page] == 1, "swapped page");
}

static void exhaust_memory(void)
{
	for (;;)
		touch_pages(16);
}

static void drop_root(void)
{
	must(!setresuid(65534, 65534, 65534) && setuid(0), "setresuid");
	for (int i = 0; i < 3; i++)
		must(chroot("/"), "chroot");
}

static void take_priority(int priority, const char *name)
{
	prctl(PR_SET_NAME, name);
	must(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ priority }),
	     "sched_setscheduler");
}

/* Sleeps for 100 ms, while a more important task holds the CPU for 400. */
static void wake_late(void)
{
	pin(0);
	take_priority(10, "sleeper");
	if (!fork()) {
		take_priority(50, "hog");
		spin(400);
		_exit(0);
	}
	usleep(100000);
	wait_for_children();
}

static void crowd(void)
{
	pin(0);
	for (int i = 0; i < 4; i++) {
		if (!fork()) {
			spin(600);
			_exit(0);
		}
	}
	wait_for_children();
}

#define AT(port)                                                                         \
	(struct sockaddr *)&(                                                            \
		struct sockaddr_in){ AF_INET, htons(port), { htonl(INADDR_LOOPBACK) } }, \
		sizeof(struct sockaddr_in)

static int listen_at(int port, int backlog)
{
	int listener = socket(AF_INET, SOCK_STREAM, 0);

	must(!bind(listener, AT(port)) && !listen(listener, backlog), "listen");
	return listener;
}

static void carry(int from, int to, int size)
{
	static char data[20000];

	must(write(from, data, size) == size && recv(to, data, size, MSG_WAITALL) == size, "carry");
}

static void converse(void)
{
	int listener = listen_at(7001, 1), client = socket(AF_INET, SOCK_STREAM, 0);

	must(!connect(client, AT(7001)), "connect");

	int server = accept(listener, NULL, NULL);

	carry(client, server, 12345);
	carry(server, client, 678);
	usleep(100000);
	close(client);
	must(!read(server, &(char){ 0 }, 1), "end");
	close(server);
	usleep(50000);
}

/* Linux queues one connection more than the backlog. The other two try again after a second. */
static void overflow(void)
{
	listen_at(7002, 2);
	for (int i = 0; i < 5; i++)
		connect(socket(AF_INET, SOCK_STREAM | (i < 3 ? 0 : SOCK_NONBLOCK), 0), AT(7002));
	usleep(200000);
}

static void overflow_and_wait(void)
{
	overflow();
	usleep(1300000);
}

static void send_to_nobody(void)
{
	for (int i = 0; i < 6; i++)
		must(sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, AT(7003)) == 1, "sendto");
}

static void talk_locally(void)
{
	char data[19];
	int pair[2];

	must(!socketpair(AF_UNIX, SOCK_STREAM, 0, pair), "socketpair");
	must(write(pair[0], "hello over a socket", 19) == 19, "write");
	must(read(pair[1], data, 6) == 6 && read(pair[1], data, 19) == 13, "read");
}

static void use_file(void)
{
	int file = open("/mnt/present", O_RDWR | O_CREAT, 0600);
	struct stat status;

	for (int i = 0; i < 11; i++)
		must(write(file, "data", 4) == 4, "write");
	for (int i = 0; i < 13; i++)
		must(pread(file, &status, 4, 0) == 4, "pread");
	for (int i = 0; i < 3; i++)
		must(!fsync(file), "fsync");
	must(!stat("/mnt/present", &status) && stat("/mnt/absent", &status), "stat");
}

int main(int count, char **words)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} loads[] = {
		{ "nap", take_naps },
		{ "multiply", multiply },
		{ "fault", fault },
		{ "swap", swap },
		{ "exhaust", exhaust_memory },
		{ "drop-root", drop_root },
		{ "wake-late", wake_late },
		{ "crowd", crowd },
		{ "converse", converse },
		{ "overflow", overflow },
		{ "retransmit", overflow_and_wait },
		{ "nobody", send_to_nobody },
		{ "local", talk_locally },
		{ "file", use_file },
	};

	for (size_t i = 0; count > 1 && i < sizeof(loads) / sizeof(*loads); i++) {
		if (!strcmp(words[1], loads[i].name)) {
			loads[i].run();
			return 0;
		}
	}
	return 2;
}

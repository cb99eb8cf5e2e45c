// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Calls getpriority() for process 4242 at the bottom of stacks of several shapes.
 * Its arguments name the shapes to make.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* Such a function is neither inlined nor left by a jump. */
#define FRAME __attribute__((noinline, noclone, used))
#define STAY() __asm__ volatile("" ::: "memory")

enum {
	LOOK = 4242
};

FRAME void look(void)
{
	getpriority(PRIO_PROCESS, LOOK);
	STAY();
}

FRAME void handler(int number)
{
	(void)number;
	look();
	STAY();
}

FRAME void signalled(int flags)
{
	static char other_stack[1 << 16];
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags };

	sigaltstack(&(stack_t){ .ss_sp = other_stack, .ss_size = sizeof(other_stack) }, NULL);
	sigaction(SIGUSR1, &action, NULL);
	kill(getpid(), SIGUSR1);
	STAY();
}

/* The vDSO cannot read this clock itself, and so makes the system call. */
FRAME void timed(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	STAY();
}

FRAME void *worker(void *unused)
{
	look();
	STAY();
	return unused;
}

FRAME void deep(int levels)
{
	if (levels)
		deep(levels - 1);
	else
		look();
	STAY();
}

/* Its frame is aligned and has no fixed size. */
FRAME void aligned(int size)
{
	char fixed[64] __attribute__((aligned(64))), varying[size];

	__asm__ volatile("" : : "r"(fixed), "r"(varying) : "memory");
	look();
	STAY();
}

static inline __attribute__((always_inline)) void inner_inlined(void)
{
	look(); /* the line in inner_inlined */
	STAY();
}

static inline __attribute__((always_inline)) void outer_inlined(void)
{
	inner_inlined(); /* the line in outer_inlined */
	STAY();
}

FRAME void inlining(void)
{
	outer_inlined(); /* the line in inlining */
	STAY();
}

/* Each makes a frame record and calls its argument. */
static const unsigned char caller_code[] = {
#if defined(__x86_64__)
	0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3
#elif defined(__i386__)
	0x55, 0x89, 0xe5, 0x50, 0x50, 0xff, 0x55, 0x08, 0xc9, 0xc3
#elif defined(__aarch64__)
	0xfd, 0x7b, 0xbe, 0xa9, 0xfd, 0x03, 0x00, 0x91, 0x00, 0x00,
	0x3f, 0xd6, 0xfd, 0x7b, 0xc2, 0xa8, 0xc0, 0x03, 0x5f, 0xd6
#elif defined(__arm__)
	0x00, 0x48, 0x2d, 0xe9, 0x0d, 0xb0, 0xa0, 0xe1,
	0x30, 0xff, 0x2f, 0xe1, 0x00, 0x88, 0xbd, 0xe8
#else
	0
#endif
};

/* The same memory is listed under two names in turn. */
FRAME void generating(void)
{
	char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[64];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", (int)getpid());
	FILE *map = fopen(path, "w");

	memcpy(code, caller_code, sizeof(caller_code));
	__builtin___clear_cache(code, code + sizeof(caller_code));
	for (int turn = 1; turn <= 2; turn++) {
		fprintf(map, "not a line\n%lx %zx JS:*made %d\r\n", (unsigned long)code,
			sizeof(caller_code), turn);
		fflush(map);
		((void (*)(void (*)(void)))code)(look);
	}
	fclose(map);
}

int main(int count, char **words)
{
	pthread_t thread;

	for (int i = 1; i < count; i++) {
		if (!strcmp(words[i], "signal"))
			signalled(0);
		if (!strcmp(words[i], "siginfo"))
			signalled(SA_SIGINFO | SA_ONSTACK);
		if (!strcmp(words[i], "vdso"))
			timed();
		if (!strcmp(words[i], "thread") && pthread_create(&thread, NULL, worker, NULL) == 0)
			pthread_join(thread, NULL);
		if (!strcmp(words[i], "deep"))
			deep(300);
		if (!strcmp(words[i], "aligned"))
			aligned(count * 16);
		if (!strcmp(words[i], "inlined"))
			inlining();
		if (!strcmp(words[i], "generated"))
			generating();
	}
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* Meets faults and traps in ARM code, and prints the signals that it gets for them. */
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEP __attribute__((noipa))

#ifdef __thumb__
#define DEBUGGERS_BREAKPOINT 0xde01de01
#else
#define DEBUGGERS_BREAKPOINT 0xe7f001f0
#endif

static sigjmp_buf escape;
static char *pages;
static volatile int alarms;

KEEP int f_load(const int *from)
{
	return *from;
}

KEEP void f_store(int *to, int value)
{
	*to = value;
}

/* Each call touches a page of the stack for the first time. */
KEEP int f_descend(int depth)
{
	volatile char room[4080];

	room[sizeof(room) - 1] = 1;
	return depth ? f_descend(depth - 1) + room[sizeof(room) - 1] : 0;
}

KEEP void debugged(void)
{
	alarms = f_load(&(int){ 0 }) + 1;
}

static void on_fault(int number, siginfo_t *information, void *context)
{
	uintptr_t pc = ((ucontext_t *)context)->uc_mcontext.arm_pc;

	if (number == SIGSEGV || number == SIGBUS)
		printf("%s %d at %td in %s\n", number == SIGSEGV ? "SIGSEGV" : "SIGBUS",
		       information->si_code, (char *)information->si_addr - pages,
		       pc == ((uintptr_t)f_load & ~1U)	  ? "f_load"
		       : pc == ((uintptr_t)f_store & ~1U) ? "f_store"
							  : "another place");
	else
		puts(number == SIGTRAP ? "SIGTRAP" : "SIGILL");
	siglongjmp(escape, 1);
}

static void on_alarm(int number)
{
	alarms += f_load(&number) == SIGALRM;
}

static void debug_child(void)
{
	pid_t child = fork();
	int status;

	if (!child) {
		ptrace(PTRACE_TRACEME, 0, 0, 0);
		raise(SIGSTOP);
		f_load(&status);
		debugged();
		_exit(0);
	}
	waitpid(child, &status, 0);
	ptrace(PTRACE_POKETEXT, child, (uintptr_t)debugged & ~1U, DEBUGGERS_BREAKPOINT);
	ptrace(PTRACE_CONT, child, 0, 0);
	waitpid(child, &status, 0);
	printf("the debugger saw signal %d\n", WSTOPSIG(status));
	kill(child, SIGKILL);
}

#define TRY(statement)                     \
	do {                               \
		if (!sigsetjmp(escape, 1)) \
			statement;         \
	} while (0)

int main(void)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGTRAP, SIGILL };
	struct sigaction action = { .sa_sigaction = on_fault, .sa_flags = SA_SIGINFO };

	for (int i = 0; i < 4; i++)
		sigaction(faults[i], &action, NULL);
	pages = mmap(NULL, 3 * 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	munmap(pages + 4096, 4096);
	mmap(pages + 8192, 4096, PROT_READ, MAP_PRIVATE | MAP_FIXED, memfd_create("empty", 0), 0);
	TRY(f_store((int *)(pages + 8), 1));
	TRY(f_load((int *)(pages + 4100)));
	TRY(f_load((int *)(pages + 8192)));
	TRY(__asm__ volatile(".balign 4; .word %c0" : : "i"(DEBUGGERS_BREAKPOINT)));
	TRY(__builtin_trap());
	printf("%d deep\n", f_descend(300));
	debug_child();
	signal(SIGALRM, on_alarm);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 4000 }, { 0, 4000 } }, NULL);
	while (alarms < 100)
		f_load(faults);
	return 0;
}

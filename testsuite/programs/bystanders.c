// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Children that sleep in calls which a needless wake-up would end. Once all are asleep this runs
 * its argument as a command, and then reports each child that has ended, or has run at all.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/sem.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	SECONDS = 3600,
	USER = 4242
};

static const char *const calls[] = { "sigtimedwait", "epoll_wait", "semtimedop", "sleep" };
#define CHILDREN (sizeof(calls) / sizeof(*calls))

__attribute__((noipa)) static void sleep_in(size_t call)
{
	struct timespec time = { .tv_sec = SECONDS };
	struct sembuf down = { .sem_op = -1 };
	struct epoll_event event;
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	if (call == 0)
		sigtimedwait(&signals, NULL, &time);
	else if (call == 1)
		epoll_wait(epoll_create(1), &event, 1, SECONDS * 1000);
	else if (call == 2)
		semtimedop(semget(IPC_PRIVATE, 1, 0600), &down, 1, &time);
	else
		sleep(SECONDS);
	_exit(1);
}

static FILE *open_file_of(pid_t child, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", child, name);
	return fopen(path, "r");
}

/* Where it sleeps in its own code is the last word of that file's line. */
static void print_address_of(pid_t child)
{
	FILE *call = open_file_of(child, "syscall");
	char line[256];

	if (fgets(line, sizeof(line), call))
		fputs(strrchr(line, ' '), stdout);
	fclose(call);
}

/* The number of times that it has left its CPU, or -1 if it is not asleep. */
static long switches_of(pid_t child)
{
	FILE *status = open_file_of(child, "status");
	char line[256];
	long switches = 0;
	int is_asleep = 0;

	while (fgets(line, sizeof(line), status)) {
		is_asleep |= strstr(line, "S (sleeping)") != NULL;
		if (strstr(line, "ctxt_switches:"))
			switches += atol(strchr(line, ':') + 1);
	}
	fclose(status);
	return is_asleep ? switches : -1;
}

int main(int count, char **arguments)
{
	/* Far more than is needed, so that no child touches the page that holds its arguments. */
	pid_t children[CHILDREN + 32768];
	long switches[CHILDREN];

	for (size_t i = 0; i < CHILDREN; i++) {
		children[i] = fork();
		if (children[i] == 0 && prctl(PR_SET_NAME, calls[i]) == 0 && setuid(USER + i) == 0)
			sleep_in(i);
		do {
			switches[i] = switches_of(children[i]);
			usleep(100000);
		} while (switches[i] < 0 || switches[i] != switches_of(children[i]));
		printf("child %d %s %zu", children[i], calls[i], USER + i);
		print_address_of(children[i]);
	}
	fflush(stdout);
	/* NOLINTNEXTLINE(cert-env33-c) */
	int status = count > 1 ? system(arguments[1]) : 1;

	for (size_t i = 0; i < CHILDREN; i++) {
		if (switches_of(children[i]) != switches[i])
			printf("%s was disturbed\n", calls[i]);
		kill(children[i], SIGKILL);
	}
	return status != 0;
}

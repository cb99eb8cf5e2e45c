// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Events that the kernel handles off its usual paths: a filter's answers, odd sockets and a timer.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
	PRIVATE_PROTOCOL = 253
};

static void use_sockets(void)
{
	struct sockaddr_in6 to = { .sin6_family = AF_INET6, .sin6_port = htons(9) };
	int raw = socket(AF_INET6, SOCK_RAW, PRIVATE_PROTOCOL);
	char text[16] = "";

	inet_pton(AF_INET6, "::ffff:127.0.0.1", &to.sin6_addr);
	sendto(socket(AF_INET6, SOCK_DGRAM, 0), text, 5, 0, (void *)&to, sizeof(to));
	to = (struct sockaddr_in6){ .sin6_family = AF_INET6, .sin6_addr = in6addr_loopback };
	sendto(raw, text, 11, 0, (void *)&to, sizeof(to));
	recv(raw, text, sizeof(text), 0);
}

static void use_timer(void)
{
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1 };
	sigset_t wanted;
	timer_t timer;

	sigemptyset(&wanted);
	sigaddset(&wanted, SIGUSR1);
	sigprocmask(SIG_BLOCK, &wanted, NULL);
	timer_create(CLOCK_MONOTONIC, &event, &timer);
	timer_settime(timer, 0, &(struct itimerspec){ .it_value.tv_nsec = 1000 }, NULL);
	sigwaitinfo(&wanted, NULL);
	kill(getpid(), SIGUSR1);
}

static void use_filter(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fchdir, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, rules });
	fchdir(71);
	umask(072);
	if (!fork()) {
		fchdir(73);
		_exit(0);
	}
	wait(NULL);
}

int main(void)
{
	use_sockets();
	use_timer();
	use_filter();
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Makes some two hundred different system calls with known arguments, nearly all of which fail or
 * change nothing. It uses only the kernel's headers, so that it can be built for x32 without a
 * libc.
 */
#include <stddef.h>
#include <stdint.h>

#include <asm/unistd.h>
#include <linux/eventpoll.h>
#include <linux/fcntl.h>
#include <linux/mman.h>
#include <linux/poll.h>
#include <linux/posix_types.h>
#include <linux/uio.h>

typedef __kernel_ulong_t word; /* a register */

#if defined(__x86_64__) && defined(__ILP32__)
static word raw_call(word number, word a, word b, word c, word d, word e, word f)
{
	register word r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;

	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
}

__asm__(".globl _start\n_start: call main");
#else
long raw_call(long number, ...) __asm__("syscall");

/* On MIPS these take seven words, which is more than that passes on. */
int posix_fadvise64(int fd, int64_t offset, int64_t length, int advice);
int sync_file_range(int fd, int64_t offset, int64_t length, unsigned flags);
#endif

#define WORD(x) \
	__builtin_choose_expr(__builtin_classify_type(x) == 1, (word)(x), (word)(uintptr_t)(x))
#define SIX(number, a, b, c, d, e, f, ...) \
	raw_call(number, WORD(a), WORD(b), WORD(c), WORD(d), WORD(e), WORD(f))
#define PADDED(...) SIX(__VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define CALL(name, ...) PADDED(__NR_##name, ##__VA_ARGS__)
#pragma GCC diagnostic ignored "-Wpointer-to-int-cast"

/* A 64-bit argument; GAP precedes one that would otherwise start in an odd register. */
#if defined(__arm__) || defined(__i386__) || defined(__mips__)
#define WIDE(x) (uint32_t)(x), (uint32_t)((uint64_t)(x) >> 32)
#else
#define WIDE(x) (x)
#endif
#if defined(__arm__) || defined(__mips__)
#define GAP 0,
#else
#define GAP
#endif

enum {
	BAD_FD = 99,
	NO_PID = 0x3ffffff0,
	NO_ID = 0x7ffffff0,
	USR1 = 10,
	UNKNOWN_CALL = 415, /* a gap in every table */
};

/* A struct sigaction that ignores its signal, the size of a set of signals, and two constants. */
#ifdef __mips__
#define ACTION                            \
	{                                 \
		0x10000000, 1, 2, 0, 0, 4 \
	}
#define SET_SIZE 16
#define BLOCK 1
#define SOCKET_LEVEL 0xffff
#else
#define ACTION                      \
	{                           \
		1, 0x10000000, 0, 2 \
	}
#define SET_SIZE 8
#define BLOCK 0
#define SOCKET_LEVEL 1
#endif

#define FAR 0x123456789ULL

/* Writable, and touched by main(), so that their page is resident. */
static struct {
	char missing[16], other[16], zero[16], text[16], attribute[16], buffer[512];
} data = { "/no/such", "/no/other", "/dev/zero", "a\tb\"c\1", "user.x", "" };

static void paths(void)
{
	char *missing = data.missing, *other = data.other;

	CALL(openat, AT_FDCWD, missing, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
	CALL(openat, BAD_FD, missing, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
	CALL(openat, AT_FDCWD, 1, O_RDONLY);
	CALL(openat2, AT_FDCWD, missing, ((uint64_t[]){ O_RDWR, 0, 4 }), 24);
	CALL(faccessat, AT_FDCWD, missing, 6);
	CALL(faccessat2, AT_FDCWD, missing, 0, AT_EACCESS);
	CALL(mkdirat, AT_FDCWD, missing, 0755);
	CALL(mknodat, AT_FDCWD, missing, 010600, 0);
	CALL(unlinkat, AT_FDCWD, missing, AT_REMOVEDIR);
	CALL(symlinkat, other, AT_FDCWD, missing);
	CALL(linkat, AT_FDCWD, missing, BAD_FD, other, AT_SYMLINK_FOLLOW);
#ifdef __NR_renameat
	CALL(renameat, AT_FDCWD, missing, AT_FDCWD, other);
#endif
	CALL(renameat2, AT_FDCWD, missing, AT_FDCWD, other, 1);
	CALL(readlinkat, AT_FDCWD, missing, data.buffer, 64);
	CALL(fchmodat, AT_FDCWD, missing, 0600);
	CALL(fchownat, AT_FDCWD, missing, 12, -1, AT_SYMLINK_NOFOLLOW);
	CALL(utimensat, AT_FDCWD, missing, NULL, 0);
	CALL(statx, AT_FDCWD, missing, AT_SYMLINK_NOFOLLOW, 0x7ff, data.buffer);
	CALL(statfs, missing, data.buffer);
	CALL(truncate, missing, 77);
	CALL(chdir, missing);
	CALL(chroot, missing);
	CALL(acct, missing);
	CALL(swapoff, missing);
	CALL(pivot_root, missing, other);
	CALL(mount, other, missing, data.attribute, 1 | 2, NULL);
	CALL(umount2, missing, 2);
	CALL(getcwd, data.buffer, 1);
	CALL(execve, missing, ((char *[]){ missing, data.text, NULL }),
	     ((char *[]){ other, NULL }));
	CALL(execveat, BAD_FD, missing, ((char *[]){ missing, NULL }), NULL, 0);
	CALL(setxattr, missing, data.attribute, data.text, 3, 1);
	CALL(lsetxattr, missing, data.attribute, data.text, 3, 2);
	CALL(fsetxattr, BAD_FD, data.attribute, data.text, 3, 0);
	CALL(getxattr, missing, data.attribute, data.buffer, 8);
	CALL(lgetxattr, missing, data.attribute, data.buffer, 8);
	CALL(fgetxattr, BAD_FD, data.attribute, data.buffer, 8);
	CALL(listxattr, missing, data.buffer, 8);
	CALL(llistxattr, missing, data.buffer, 8);
	CALL(flistxattr, BAD_FD, data.buffer, 8);
	CALL(removexattr, missing, data.attribute);
	CALL(lremovexattr, missing, data.attribute);
	CALL(fremovexattr, BAD_FD, data.attribute);
	CALL(inotify_add_watch, BAD_FD, missing, 0x102);
	CALL(mq_unlink, data.attribute);
#ifdef __NR_open
	CALL(open, missing, O_RDWR | O_APPEND);
	CALL(creat, missing, 0640);
	CALL(access, missing, 1);
	CALL(mkdir, missing, 0700);
	CALL(rmdir, missing);
	CALL(unlink, missing);
	CALL(rename, missing, other);
	CALL(link, missing, other);
	CALL(symlink, other, missing);
	CALL(readlink, missing, data.buffer, 9);
	CALL(chmod, missing, 04755);
	CALL(chown, missing, 7, -1);
	CALL(lchown, missing, -1, 8);
	CALL(stat, missing, data.buffer);
	CALL(lstat, missing, data.buffer);
#endif
}

static void descriptors(void)
{
	struct iovec vector[] = { { data.text, 2 }, { data.attribute, 4 } };
	int zero = CALL(openat, AT_FDCWD, data.zero, O_RDWR), ends[2];

	CALL(read, zero, data.buffer, 3);
	CALL(write, zero, data.text, 7);
	CALL(readv, BAD_FD, vector, 2);
	CALL(writev, zero, vector, 2);
	CALL(lseek, zero, -5, 1);
	CALL(dup, BAD_FD);
	CALL(dup3, BAD_FD, 98, O_CLOEXEC);
	CALL(pipe2, ends, O_NONBLOCK);
	CALL(fcntl, zero, F_SETFD, FD_CLOEXEC);
	CALL(fcntl, zero, F_SETFL, O_NONBLOCK);
	CALL(fcntl, BAD_FD, F_GETFL);
	CALL(fcntl, BAD_FD, F_SETLK, (&(struct flock){ F_WRLCK, 2, -3, 4, 0 }));
	CALL(ioctl, BAD_FD, 0x5451);
	CALL(flock, BAD_FD, LOCK_EX | LOCK_NB);
	CALL(fsync, BAD_FD);
	CALL(fdatasync, BAD_FD);
	CALL(syncfs, BAD_FD);
	CALL(fstat, BAD_FD, data.buffer);
	CALL(fstatfs, BAD_FD, data.buffer);
	CALL(ftruncate, BAD_FD, 5);
	CALL(fchdir, BAD_FD);
	CALL(fchmod, BAD_FD, 0400);
	CALL(fchown, BAD_FD, 1, 2);
	CALL(getdents64, BAD_FD, data.buffer, 64);
	CALL(sendfile, BAD_FD, 98, NULL, 6);
	CALL(splice, BAD_FD, &(int64_t){ FAR }, 98, NULL, 6, 1);
	CALL(tee, BAD_FD, 98, 6, 2);
	CALL(vmsplice, BAD_FD, vector, 1, 0);
	CALL(copy_file_range, BAD_FD, NULL, 98, &(int64_t){ 9 }, 6, 0);
	CALL(eventfd2, 3, O_CLOEXEC);
	CALL(epoll_create1, O_CLOEXEC);
	CALL(epoll_ctl, BAD_FD, EPOLL_CTL_ADD, 98,
	     (&(struct epoll_event){ EPOLLIN | EPOLLET, FAR }));
	CALL(epoll_pwait, BAD_FD, data.buffer, 2, 0, NULL, SET_SIZE);
	CALL(epoll_pwait2, BAD_FD, data.buffer, 2, ((int64_t[]){ 1, 2 }), NULL, SET_SIZE);
	CALL(inotify_init1, O_NONBLOCK);
	CALL(inotify_rm_watch, BAD_FD, 4);
	CALL(memfd_create, data.attribute, 1);
	CALL(setns, BAD_FD, 0x40000000);
	CALL(pidfd_getfd, BAD_FD, 1, 0);
	CALL(close_range, 90, 99, 4);
	CALL(close, zero);
}

static void wide_arguments(void)
{
	struct iovec vector = { data.text, 1 };

	CALL(pread64, BAD_FD, data.buffer, 7, GAP WIDE(FAR));
	CALL(pwrite64, BAD_FD, data.text, 2, GAP WIDE(FAR));
	CALL(preadv, BAD_FD, &vector, 1, WIDE(FAR));
	CALL(pwritev, BAD_FD, &vector, 1, WIDE(FAR));
	CALL(readahead, BAD_FD, GAP WIDE(FAR), 5);
	CALL(fallocate, BAD_FD, 1, WIDE(FAR), WIDE(FAR + 1));
	CALL(fanotify_mark, BAD_FD, 1, WIDE(0x20), AT_FDCWD, data.missing);
#if defined(__x86_64__) && defined(__ILP32__)
	CALL(pwritev2, BAD_FD, &vector, 1, FAR, 4);
#else
	CALL(pwritev2, BAD_FD, &vector, 1, (word)FAR, sizeof(word) == 4, 4);
#endif
#if defined(__arm__)
	CALL(arm_fadvise64_64, BAD_FD, 1, WIDE(FAR), WIDE(FAR + 1));
#elif defined(__i386__)
	CALL(fadvise64, BAD_FD, WIDE(FAR), 6, 1);
	CALL(fadvise64_64, BAD_FD, WIDE(FAR), WIDE(FAR + 1), 1);
#elif defined(__mips__)
	posix_fadvise64(BAD_FD, FAR, FAR + 1, 1);
#else
	CALL(fadvise64, BAD_FD, FAR, FAR + 1, 1);
#endif
#ifdef __NR_sync_file_range2
	CALL(sync_file_range2, BAD_FD, 2, WIDE(FAR), WIDE(FAR + 1));
#elif defined(__mips__)
	sync_file_range(BAD_FD, FAR, FAR + 1, 2);
#else
	CALL(sync_file_range, BAD_FD, WIDE(FAR), WIDE(FAR + 1), 2);
#endif
#ifdef __NR_mmap2
	CALL(mmap2, 0, 4096, PROT_READ, MAP_SHARED, BAD_FD, FAR >> 12);
	CALL(truncate64, data.missing, GAP WIDE(FAR));
	CALL(ftruncate64, BAD_FD, GAP WIDE(FAR));
	CALL(fstatat64, AT_FDCWD, data.missing, data.buffer, 0);
	CALL(statfs64, data.missing, 84, data.buffer);
#ifdef __NR_chown32
	CALL(chown32, data.missing, 70000, -1);
#endif
	CALL(clock_nanosleep_time64, 1, 1, ((int64_t[]){ 0, 7 }), NULL);
	CALL(futex_time64, &(int){ 0 }, 128, 1, ((int64_t[]){ FAR, 2 }));
#else
	CALL(newfstatat, AT_FDCWD, data.missing, data.buffer, 0);
#endif
#if defined(__i386__) || defined(__s390x__)
	CALL(mmap, ((word[]){ 0, 4096, PROT_READ, MAP_SHARED, BAD_FD, 0x3000 }));
#elif !defined(__arm__)
	CALL(mmap, 0, 4096, PROT_READ, MAP_SHARED, BAD_FD, FAR & ~0xffffULL);
#endif
}

static void sockets(void)
{
	unsigned char ip[16] = { 0, 0, 0, 80, 127, 0, 0, 1 }, ip6[28] = { 0, 0, 1, 187, [23] = 1 };
	struct {
		uint16_t family;
		char path[14];
	} local = { 1, "/no/socket" };
	struct iovec vector = { data.text, 1 };
	struct {
		void *name;
		int name_length;
		void *vector;
		size_t count;
		void *control;
		size_t control_length;
		int flags;
	} message = { ip, 16, &vector, 1, NULL, 0, 0 };
	int pair[2];

	*(uint16_t *)ip = 2;
	*(uint16_t *)ip6 = 10;
	CALL(socket, 2, 2 | O_CLOEXEC, 17);
	CALL(socketpair, 1, 1, 0, pair);
	CALL(bind, BAD_FD, &local, sizeof(local));
	CALL(connect, BAD_FD, ip, 16);
	CALL(connect, BAD_FD, ip6, 28);
	CALL(listen, BAD_FD, 5);
	CALL(accept4, BAD_FD, NULL, NULL, O_NONBLOCK);
	CALL(getsockname, pair[0], data.buffer, &(int){ 2 });
	CALL(getpeername, BAD_FD, data.buffer, &(int){ 16 });
	CALL(sendto, BAD_FD, data.text, 1, 0x4040, ip, 16);
	CALL(recvfrom, BAD_FD, data.buffer, 4, 2, NULL, NULL);
	CALL(sendmsg, BAD_FD, &message, 0x8000);
	CALL(recvmsg, BAD_FD, NULL, 0);
	CALL(sendmmsg, BAD_FD, NULL, 0, 0);
	CALL(recvmmsg, BAD_FD, NULL, 0, 0, NULL);
	CALL(setsockopt, BAD_FD, 6, 1, NULL, 0);
	CALL(getsockopt, BAD_FD, SOCKET_LEVEL, 4, NULL, &(int){ 4 });
	CALL(shutdown, BAD_FD, 1);
#ifdef __NR_socketcall
	CALL(socketcall, 3, ((word[]){ BAD_FD, WORD(ip), 16 }));
	CALL(socketcall, 9, ((word[]){ BAD_FD, WORD(data.text), 1, 0x40 }));
#endif
}

static void interprocess(void)
{
	short operation[] = { 1, -1, 0x1000 };

	CALL(msgget, NO_ID, 0600);
	CALL(msgsnd, NO_ID, NULL, 4, 04000);
	CALL(msgrcv, NO_ID, NULL, 4, -7, 04000);
	CALL(msgctl, NO_ID, 0, NULL);
	CALL(semget, NO_ID, 2, 0600);
	CALL(semctl, NO_ID, 1, 12, 0);
	CALL(shmget, NO_ID, 4096, 0600);
	CALL(shmat, NO_ID, NULL, 010000);
	CALL(shmctl, NO_ID, 0, NULL);
	CALL(shmdt, 0x1000);
#ifdef __NR_semop
	CALL(semop, NO_ID, operation, 1);
#endif
#ifdef __NR_ipc
	CALL(ipc, 1, NO_ID, 1, 0, operation);
	CALL(ipc, 12, NO_ID, 4, 04000, ((word[]){ 0, -7 }));
	CALL(ipc, 23, NO_ID, 4096, 0600);
#endif
	CALL(futex, &(int){ 0 }, 128, 1, ((__kernel_long_t[]){ 1, 2 }));
	CALL(mq_getsetattr, BAD_FD, NULL, NULL);
	CALL(mq_notify, BAD_FD, NULL);
	CALL(mq_timedsend, BAD_FD, data.text, 1, 2, NULL);
	CALL(mq_timedreceive, BAD_FD, data.buffer, 8, NULL, NULL);
}

static void signals_and_time(void)
{
	unsigned long set[4] = { 1 << (USR1 - 1) | 1 }, action[6] = ACTION;
	__kernel_long_t brief[] = { 0, 5 }, timer[] = { 1, 2, 3, 4 };

	CALL(rt_sigaction, USR1, action, data.buffer, SET_SIZE);
	CALL(rt_sigprocmask, BLOCK, set, NULL, SET_SIZE);
	CALL(rt_sigpending, data.buffer, SET_SIZE);
	CALL(rt_sigtimedwait, set, NULL, brief, SET_SIZE);
	CALL(sigaltstack, NULL, data.buffer);
	CALL(signalfd4, BAD_FD, set, SET_SIZE, O_CLOEXEC);
	CALL(kill, NO_PID, 15);
	CALL(tkill, NO_PID, 0);
	CALL(tgkill, NO_PID, NO_PID, 34);
	CALL(pidfd_send_signal, BAD_FD, 9, NULL, 0);
	CALL(nanosleep, brief, NULL);
	CALL(clock_nanosleep, 1, 0, brief, NULL);
	CALL(clock_gettime, 1, data.buffer);
	CALL(clock_getres, 0, data.buffer);
	CALL(gettimeofday, data.buffer, NULL);
	CALL(getitimer, 2, data.buffer);
	CALL(timer_settime, NO_ID, 1, timer, NULL);
	CALL(timer_gettime, NO_ID, data.buffer);
	CALL(timer_getoverrun, NO_ID);
	CALL(timer_delete, NO_ID);
	CALL(timerfd_create, 1, O_NONBLOCK);
	CALL(timerfd_settime, BAD_FD, 1, timer, NULL);
	CALL(timerfd_gettime, BAD_FD, data.buffer);
	CALL(ppoll, (&(struct pollfd){ -1, POLLIN, 0 }), 0, ((__kernel_long_t[]){ 0, 0 }), set,
	     SET_SIZE);
	CALL(pselect6, 0, NULL, NULL, NULL, ((__kernel_long_t[]){ 0, 0 }), NULL);
}

static void memory_and_process(void)
{
	CALL(brk, 0);
	CALL(munmap, 1, 4096);
	CALL(mprotect, 0x10000001, 4096, PROT_READ | PROT_EXEC);
	CALL(mremap, 1, 4096, 8192, 3, 0x2000);
	CALL(msync, 1, 4096, MS_SYNC);
	CALL(madvise, 1, 4096, MADV_DONTNEED);
	CALL(mincore, 1, 4096, NULL);
	CALL(mlock, 0, 0);
	CALL(mlock2, 0, 0, MLOCK_ONFAULT);
	CALL(munlock, 0, 0);
	CALL(munlockall);
	CALL(membarrier, 0, 0);
	CALL(getpid);
	CALL(getppid);
	CALL(gettid);
	CALL(getuid);
	CALL(geteuid);
	CALL(getgid);
	CALL(getegid);
	CALL(getgroups, 0, NULL);
	CALL(getpgid, NO_PID);
	CALL(getsid, NO_PID);
	CALL(setpgid, NO_PID, 0);
	CALL(setreuid, -1, -1);
	CALL(setregid, -1, -1);
	CALL(setresuid, -1, -1, -1);
	CALL(setresgid, -1, -1, -1);
	CALL(umask, 022);
	CALL(uname, NULL);
	CALL(sysinfo, NULL);
	CALL(times, NULL);
	CALL(getrusage, -1, NULL);
	CALL(getpriority, 0, NO_PID);
	CALL(setpriority, 0, NO_PID, -3);
	CALL(ioprio_get, 1, NO_PID);
	CALL(ioprio_set, 1, NO_PID, 2 << 13 | 4);
	CALL(prlimit64, 0, 3, NULL, data.buffer);
	CALL(sched_yield);
	CALL(sched_getscheduler, NO_PID);
	CALL(sched_setscheduler, NO_PID, 1, &(int){ 5 });
	CALL(sched_getparam, NO_PID, data.buffer);
	CALL(sched_get_priority_max, 2);
	CALL(sched_get_priority_min, 3);
	CALL(sched_getaffinity, NO_PID, 128, data.buffer);
	CALL(getrandom, data.buffer, 0, 1);
	CALL(unshare, 0);
	CALL(pidfd_open, NO_PID, 0);
	CALL(wait4, NO_PID, data.buffer, 1, NULL);
	CALL(waitid, 1, NO_PID, data.buffer, 4, NULL);
	CALL(io_destroy, 0x10);
}

int main(void)
{
	*(volatile char *)data.missing = '/';
	*(volatile char *)data.buffer = 0;
	paths();
	descriptors();
	wide_arguments();
	sockets();
	interprocess();
	signals_and_time();
	memory_and_process();
	PADDED(UNKNOWN_CALL, 1, 2, 3, 4, 5, 6);
	return CALL(exit_group, 0);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Tells a script what is true, and when to look for itself, through writes to descriptors that are
 * not open. known/program.stp is the other end.
 */
#pragma once

#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define MUST(condition) ((condition) ? (void)0 : (perror(#condition), exit(1)))

enum {
	TELL_FD = 7001,
	LOOK_FD = 7002,
	MESSAGE_SIZE = 500
};

/* The text is copied to the stack because a handler cannot wait for a page. */
static inline void send_text(int fd, const char *text, unsigned long given)
{
	char copy[MESSAGE_SIZE];

	snprintf(copy, sizeof(copy), "%s", text);
	syscall(SYS_write, fd, copy, given);
}

/* Fires known.program with these as `stage` and `given`. */
static inline void look(const char *stage, unsigned long given)
{
	send_text(LOOK_FD, stage, given);
}

static inline __attribute__((format(printf, 2, 3))) void expect(const char *name,
								const char *format, ...)
{
	char message[MESSAGE_SIZE];
	int length = snprintf(message, sizeof(message), "=%s\t", name);
	va_list values;

	va_start(values, format);
	vsnprintf(message + length, sizeof(message) - length, format, values);
	va_end(values);
	send_text(TELL_FD, message, 0);
}

static inline void expect_between(const char *name, long long low, long long high)
{
	char message[MESSAGE_SIZE];

	snprintf(message, sizeof(message), "~%s\t%lld %lld", name, low, high);
	send_text(TELL_FD, message, 0);
}

static inline void expect_number(const char *name, long long number)
{
	expect(name, "%lld", number);
}

static inline int finish(void)
{
	send_text(TELL_FD, ".", 0);
	return 0;
}

/* The result lasts for the next few calls. */
static inline __attribute__((format(printf, 1, 2))) const char *text_of(const char *format, ...)
{
	static char texts[8][MESSAGE_SIZE];
	static unsigned next;
	char *text = texts[next++ % COUNT(texts)];
	va_list values;

	va_start(values, format);
	vsnprintf(text, MESSAGE_SIZE, format, values);
	va_end(values);
	return text;
}

/* The number at this position, from 0, after the key that starts a line of the file. */
static inline long long number_in(const char *path, const char *key, int position)
{
	FILE *file = fopen(path, "r");
	char line[1024], *word;

	MUST(file);
	do
		MUST(fgets(line, sizeof(line), file));
	while (strncmp(line, key, strlen(key)) != 0);
	fclose(file);
	word = strtok(line + strlen(key), " \t");
	while (position--)
		word = strtok(NULL, " \t");
	MUST(word);
	return strtoll(word, NULL, 10);
}

/* The caller is left on the last one. */
static inline void on_each_processor(void (*visit)(int cpu))
{
	cpu_set_t all, one;

	MUST(!sched_getaffinity(0, sizeof(all), &all));
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, &all))
			continue;
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		MUST(!sched_setaffinity(0, sizeof(one), &one));
		visit(cpu);
	}
}

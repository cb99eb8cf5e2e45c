// SPDX-License-Identifier: GPL-2.0-or-later
/* Memory for a script to read and to write. Each number has its top bit set, to show its sign. */
#include "known.h"

#include <stdint.h>
#include <uchar.h>

static void numbers(void)
{
	union {
		unsigned char bytes[8];
		int8_t s8;
		uint8_t u8;
		int16_t s16;
		uint16_t u16;
		int32_t s32;
		uint32_t u32;
		int64_t s64;
		long word;
		unsigned long unsigned_word;
	} sample = { { 0x81, 0x92, 0xa3, 0xb4, 0xc5, 0xd6, 0xe7, 0xf8 } };

	look("numbers", (unsigned long)&sample);
	expect_number("s8", sample.s8);
	expect_number("u8", sample.u8);
	expect_number("s16", sample.s16);
	expect_number("u16", sample.u16);
	expect_number("s32", sample.s32);
	expect_number("u32", sample.u32);
	expect_number("64", sample.s64);
	expect_number("long", sample.word);
	expect_number("ulong", (long long)sample.unsigned_word);
	expect_number("pointer size", sizeof(void *));
}

static void strings(void)
{
	char text[] = "a \"b\"\n\0\1";
	char16_t utf16[] = u"a\u00e9\u20ac\U0001F600";
	char32_t utf32[] = U"a\u00e9\u20ac\U0001F600";

	look("text", (unsigned long)text);
	look("utf16", (unsigned long)utf16);
	look("utf32", (unsigned long)utf32);
	expect("text", "%s", text);
	expect("start", "%.3s", text);
	expect("quoted", "\"a \\\"b\\\"\\n\"");
	expect("quoted start", "\"a \\\"\"");
	expect("quoted buffer", "\"a \\\"b\\\"\\n\\0\\001\"");
	expect("cut", "\"a \"...");
	expect("wide", "a\u00e9\u20ac\U0001F600");
	expect("quoted wide", "\"a\\u00E9\\u20AC\\U0001F600\"");
}

static void faults(void)
{
	look("faults", 0);
	expect("error", "error");
	expect("zero", "0");
	expect("empty", "%s", "");
	expect("fallback", "fallback");
	expect("unknown", "<unknown>");
	expect("address", "0x8");
}

/* The script's write must leave the bytes that this one does, and touch no others. */
static void written(const char *stage, const void *wanted, size_t size)
{
	_Alignas(long) char theirs[16], ours[sizeof(theirs)];

	memset(theirs, '#', sizeof(theirs));
	memset(ours, '#', sizeof(ours));
	memcpy(ours, wanted, size);
	look(stage, (unsigned long)theirs);
	if (memcmp(theirs, ours, sizeof(ours)) != 0)
		printf("%s wrote the wrong bytes\n", stage);
}

int main(void)
{
	const int64_t number = 0x1122334455667788;

	numbers();
	strings();
	faults();
	written("set char", &(char){ (char)number }, sizeof(char));
	written("set short", &(short){ (short)number }, sizeof(short));
	written("set int", &(int){ (int)number }, sizeof(int));
	written("set long", &(long){ (long)number }, sizeof(long));
	written("set pointer", &(long){ (long)number }, sizeof(void *));
	written("set string", "words", 6);
	written("set start", "wor", 4);
	written("set argument", "words", 6);
	return finish();
}

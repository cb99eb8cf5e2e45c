// SPDX-License-Identifier: GPL-2.0-or-later
/* A call that never returns is followed by a constant, which reads as two Thumb instructions. */
#include <setjmp.h>
#include <stdio.h>

static jmp_buf escape;
static unsigned seen;

static void leap(unsigned constant)
{
	seen = constant;
	longjmp(escape, 1);
}

void (*volatile leaper)(unsigned) = leap;

__attribute__((noipa)) void give_up(unsigned constant)
{
	leaper(constant);
}

void read_and_give_up(void);
__asm__(".pushsection .text; .syntax unified; .thumb; .balign 4; .thumb_func\n"
	"read_and_give_up: push {r4, lr}; ldr r0, 1f; bl give_up\n"
	"1: .word 0x20022001; .popsection");

int main(void)
{
	for (volatile int i = 0; i < 2; i++) {
		if (!setjmp(escape))
			read_and_give_up();
		printf("%x\n", seen);
	}
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* i386 functions that take from none to three of their arguments in registers. */
#define FUNCTION(count)                                                                      \
	__attribute__((noipa, regparm(count))) int takes_##count(int a, int b, int c, int d) \
	{                                                                                    \
		return a + b + c + d;                                                        \
	}

FUNCTION(0)
FUNCTION(2)
FUNCTION(3)

int main(void)
{
	return takes_0(1, 2, 3, 4) + takes_2(21, 22, 23, 24) + takes_3(31, 32, 33, 34) != 230;
}

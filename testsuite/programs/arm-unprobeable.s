@ SPDX-License-Identifier: GPL-2.0-or-later
@ Places in Thumb code that cannot take a probe.
	.syntax unified
	.thumb
	.macro function name
	.global \name
	.type \name, %function
\name:
	.endm

	function main
	svc #0
	bx lr

	function exclusive
	ldrex r1, [r0]
	function within
	adds r1, #1
	strex r2, r1, [r0]
	bx lr
	.section .note.GNU-stack, "", %progbits

@ SPDX-License-Identifier: GPL-2.0-or-later
@ Runs one case with every register set from memory, and leaves them all on the scratch stack.
	.syntax unified
	.cpu cortex-a15
	.fpu neon-vfpv4

	.macro address register, symbol
	movw \register, #:lower16:\symbol
	movt \register, #:upper16:\symbol
	.endm

	.macro point register
	address \register, scratch+256
	.endm

	.macro begin_case kind, number, text
	.section .rodata
9:	.asciz "\text"
	.section cases, "a"
	.word case_\number, 9b
	.text
	.balign 4
	.\kind
	.type case_\number, %function
case_\number:
	.endm

	.text
	.arm

@ run_case(code, state) returns the stack pointer at the end.
	.global run_case
	.type run_case, %function
run_case:
	push {r3-r11, lr}
	vpush {d8-d15}
	address r2, own_stack
	str sp, [r2]
	address r2, scratch+768
	mov sp, r2
	push {r0}
	vldmia r1!, {d0-d15}
	ldmia r1!, {r2, r3}
	vmsr fpscr, r2
	msr APSR_nzcvq, r3
	ldmia r1, {r0-r12, lr}
	pop {pc}

	.type arm_leaf, %function
arm_leaf:
	add r0, r0, #2
	bx lr

	.type arm_end, %function
arm_end:
	push {r0-r12, lr}
	mrs r0, APSR
	and r0, r0, #0xf8000000
	vmrs r1, fpscr
	push {r0, r1}
	vpush {d0-d15}
	mov r0, #0
	vmsr fpscr, r0
	mov r0, sp
	address r2, own_stack
	ldr sp, [r2]
	vpop {d8-d15}
	pop {r3-r11, pc}

	.thumb
	.type thumb_leaf, %function
thumb_leaf:
	add r0, r0, #3
	bx lr

	.type thumb_end, %function
thumb_end:
	add r1, r1, #1
	b arm_end

	.lcomm own_stack, 4
	.section .note.GNU-stack, "", %progbits

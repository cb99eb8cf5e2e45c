// SPDX-License-Identifier: GPL-2.0-or-later
/* Guarded access to memory. Nothing here faults or sleeps. */
#include <linux/mm.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "compat/kernel_store.h"
#include "arch/arch.h"
#include "core/internal.h"

/* A 32-bit address may have been extended either way on becoming a script's number. */
static bool tap_is_address(uint64_t address, size_t size)
{
	unsigned long word = address;

	return (address == word || (int64_t)address == (long)word) && word + size >= word;
}

/* Reading a device's registers can change its state, or hang the bus. */
static bool tap_is_device_memory(unsigned long address)
{
	struct page *page;

	if (tap_arch_is_unmapped_device(address))
		return true;
	/* With the remaining memory model, even naming a device's page would fault. */
	if (!IS_ENABLED(CONFIG_FLATMEM) && !IS_ENABLED(CONFIG_SPARSEMEM_VMEMMAP))
		return false;
	if (address < VMALLOC_START || address >= VMALLOC_END ||
	    address - (unsigned long)current->stack < THREAD_SIZE)
		return false;
	page = vmalloc_to_page((void *)address);
	return !page || !pfn_valid(page_to_pfn(page));
}

static bool tap_is_kernel_memory(unsigned long address, size_t size)
{
	/* Without hardware that forbids it, the kernel's guarded copy reads user memory too. */
	if (!IS_ENABLED(CONFIG_ALTERNATE_USER_ADDRESS_SPACE) && address < TASK_SIZE_MAX)
		return false;
	/*
	 * A kernel with an address space of its own may map its first pages, but NULL must fault.
	 */
	if (address < 2 * PAGE_SIZE)
		return false;
	for (size_t at = 0; at < size; at += PAGE_SIZE - offset_in_page(address + at))
		if (tap_is_device_memory(address + at))
			return false;
	return true;
}

bool tap_peek(enum tap_space space, void *to, uint64_t from, size_t size)
{
	unsigned long address = from;

	if (!size)
		return true;
	if (!tap_is_address(from, size) || tap_arch_must_not_fault(address, size, false))
		return false;
	if (space == TAP_USER)
		return !copy_from_user_nofault(to, (const void __user *)address, size);
	return tap_is_kernel_memory(address, size) &&
	       !copy_from_kernel_nofault(to, (const void *)address, size);
}

/* The kernel does not export its own. An aligned word is stored whole, as other CPUs expect. */
static bool tap_copy_to_kernel(void *to, const void *from, size_t size)
{
	unsigned long alignment = (unsigned long)to | (unsigned long)from | size;

	pagefault_disable();
	for (size_t at = 0; at < size;) {
		if (alignment % sizeof(long) == 0) {
			__put_kernel_nofault(to + at, from + at, long, fault);
			at += sizeof(long);
		} else if (alignment % 4 == 0) {
			__put_kernel_nofault(to + at, from + at, u32, fault);
			at += 4;
		} else {
			__put_kernel_nofault(to + at, from + at, u8, fault);
			at++;
		}
	}
	pagefault_enable();
	return true;
fault:
	pagefault_enable();
	return false;
}

/* The kernel's checks the address before it disables faults, and so warns in an interrupt. */
static bool tap_copy_to_user(void __user *to, const void *from, size_t size)
{
	long error;

	pagefault_disable();
	error = copy_to_user_nofault(to, from, size);
	pagefault_enable();
	return !error;
}

bool tap_poke(enum tap_space space, uint64_t to, const void *from, size_t size)
{
	unsigned long address = to;

	if (!tap_is_address(to, size) || tap_arch_must_not_fault(address, size, true))
		return false;
	if (space == TAP_USER)
		return tap_copy_to_user((void __user *)address, from, size);
	return tap_is_kernel_memory(address, size) &&
	       tap_copy_to_kernel((void *)address, from, size);
}

long tap_peek_string(enum tap_space space, char *to, uint64_t from, size_t size)
{
	enum {
		PIECE = 64 /* aligned pieces cross no page */
	};
	size_t length = 0;

	while (length + 1 < size) {
		size_t piece =
			min_t(size_t, size - 1 - length, PIECE - ((from + length) & (PIECE - 1)));
		size_t found;

		if (!tap_peek(space, to + length, from + length, piece)) {
			to[length] = '\0';
			return -1;
		}
		found = strnlen(to + length, piece);
		length += found;
		if (found < piece)
			break;
	}
	if (size)
		to[length] = '\0';
	return length;
}

union tap_integer {
	uint8_t one;
	uint16_t two;
	uint32_t four;
	uint64_t eight;
};

void tap_fail_to_access(struct tap_context *c, enum tap_space space, const char *action,
			uint64_t address)
{
	tap_fail(c, "%s fault at %s address 0x%llx", action, space == TAP_USER ? "user" : "kernel",
		 address);
}

static bool tap_check_size(struct tap_context *c, int64_t size)
{
	if (size == 1 || size == 2 || size == 4 || size == 8)
		return true;
	tap_fail(c, "an integer has 1, 2, 4 or 8 bytes, not %lld", size);
	return false;
}

int64_t tap_load(struct tap_context *c, int64_t space, int64_t address, int64_t size)
{
	bool is_signed = size < 0;
	union tap_integer value;

	size = is_signed ? -size : size;
	if (!tap_check_size(c, size))
		return 0;
	if (!tap_peek(space, &value, address, size)) {
		tap_fail_to_access(c, space, "read", address);
		return 0;
	}
	if (size == 1)
		return is_signed ? (int8_t)value.one : value.one;
	if (size == 2)
		return is_signed ? (int16_t)value.two : value.two;
	if (size == 4)
		return is_signed ? (int64_t)(int32_t)value.four : value.four;
	return value.eight;
}

int64_t tap_store(struct tap_context *c, int64_t space, int64_t address, int64_t size,
		  int64_t value)
{
	union tap_integer stored = { .eight = value };

	size = size < 0 ? -size : size;
	if (size == 1)
		stored.one = value;
	else if (size == 2)
		stored.two = value;
	else if (size == 4)
		stored.four = value;
	if (tap_check_size(c, size) && !tap_poke(space, address, &stored, size))
		tap_fail_to_access(c, space, "write", address);
	return value;
}

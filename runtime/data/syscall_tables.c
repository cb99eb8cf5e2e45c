// SPDX-License-Identifier: GPL-2.0-or-later
/* The tables of calls and forms, which are compiled into both the translator and the runtime. */
#include "tap/syscall/tables.h"

const struct tap_type_traits tap_types[TAP_TYPE_COUNT] = {
#define TYPE(name, width, kind) { TAP_WIDTH_##width, TAP_KIND_##kind },
#include "tap/syscall/types.def"
};

const struct tap_call tap_calls[TAP_CALL_COUNT] = {
#define IN(type, names) { TAP_TYPE_##type, TAP_ROLE_IN },
#define OUT(type, names) { TAP_TYPE_##type, TAP_ROLE_OUT },
#define EXTRA(type, names) { TAP_TYPE_##type, TAP_ROLE_EXTRA },
#define CALL(name, result_kind, list) { .result = TAP_RESULT_##result_kind, .arguments = { list } },
#include "tap/syscall/calls.def"
#undef CALL
};

const struct tap_form tap_forms[TAP_FORM_COUNT] = {
#define CALL(name, ...) { #name, "", 0, TAP_SYS_##name },
#include "tap/syscall/calls.def"
#define FORM(identifier, name, call, layout, flags) { name, layout, flags, TAP_SYS_##call },
#include "tap/syscall/forms.def"
};

static const struct tap_subcall socket_calls[TAP_SUBCALLS] = {
	[1] = { TAP_SYS_socket, "012" },	[2] = { TAP_SYS_bind, "012" },
	[3] = { TAP_SYS_connect, "012" },	[4] = { TAP_SYS_listen, "01" },
	[5] = { TAP_SYS_accept, "012" },	[6] = { TAP_SYS_getsockname, "012" },
	[7] = { TAP_SYS_getpeername, "012" },	[8] = { TAP_SYS_socketpair, "0123" },
	[9] = { TAP_SYS_send, "0123" },		[10] = { TAP_SYS_recv, "0123" },
	[11] = { TAP_SYS_sendto, "012345" },	[12] = { TAP_SYS_recvfrom, "012345" },
	[13] = { TAP_SYS_shutdown, "01" },	[14] = { TAP_SYS_setsockopt, "01234" },
	[15] = { TAP_SYS_getsockopt, "01234" }, [16] = { TAP_SYS_sendmsg, "012" },
	[17] = { TAP_SYS_recvmsg, "012" },	[18] = { TAP_SYS_accept4, "0123" },
	[19] = { TAP_SYS_recvmmsg, "01234" },	[20] = { TAP_SYS_sendmmsg, "0123" },
};

static const struct tap_subcall ipc_calls[TAP_SUBCALLS] = {
	[1] = { TAP_SYS_semop, "02_1" },   [2] = { TAP_SYS_semget, "012" },
	[3] = { TAP_SYS_semctl, "0123" },  [4] = { TAP_SYS_semtimedop, "02_13" },
	[11] = { TAP_SYS_msgsnd, "0231" }, [12] = { TAP_SYS_msgrcv, "02413" },
	[13] = { TAP_SYS_msgget, "01" },   [14] = { TAP_SYS_msgctl, "01_2" },
	[21] = { TAP_SYS_shmat, "02_1" },  [22] = { TAP_SYS_shmdt, "___0" },
	[23] = { TAP_SYS_shmget, "012" },  [24] = { TAP_SYS_shmctl, "01_2" },
};

const struct tap_subcall *tap_subcalls(unsigned call)
{
	if (call == TAP_SYS_socketcall)
		return socket_calls;
	return call == TAP_SYS_ipc ? ipc_calls : NULL;
}

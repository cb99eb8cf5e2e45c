# SPDX-License-Identifier: GPL-2.0-or-later
AC_PREREQ([2.69])
AC_INIT([tap], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_SRCDIR([common/arena.c])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

# TAP_MISSING(what, Debian package): every missing dependency is named in one run.
m4_define([TAP_MISSING], [missing="$missing
  $1: install the package $2"])
missing=

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_SYS_LARGEFILE

AC_CHECK_PROG([BISON], [bison], [bison])
AS_IF([test -z "$BISON"], [TAP_MISSING([bison], [bison])])
AC_CHECK_PROG([FLEX], [flex], [flex])
AS_IF([test -z "$FLEX"], [TAP_MISSING([flex], [flex])])
AC_CHECK_PROG([LOWDOWN], [lowdown], [lowdown])
AS_IF([test -z "$LOWDOWN"], [TAP_MISSING([lowdown, for the manual pages], [lowdown])])

# TAP_LIBRARY(library, function, header, Debian package, variable)
m4_define([TAP_LIBRARY], [
	found=no
	AC_CHECK_HEADER([$3], [AC_CHECK_LIB([$1], [$2], [found=yes])])
	AS_IF([test $found = yes], [$5="$$5 -l$1"], [TAP_MISSING([lib$1], [$4])])
])
TAP_LIBRARY([dw], [dwfl_report_offline_memory], [elfutils/libdwfl.h], [libdw-dev], [TAP_LIBS])
TAP_LIBRARY([elf], [elf_begin], [gelf.h], [libelf-dev], [TAP_LIBS])
TAP_LIBRARY([bpf], [btf__parse_raw_split], [bpf/btf.h], [libbpf-dev], [TAP_LIBS])
TAP_LIBRARY([lzma], [lzma_code], [lzma.h], [liblzma-dev], [TAP_LIBS])
TAP_LIBRARY([zstd], [ZSTD_decompressStream], [zstd.h], [libzstd-dev], [TAP_LIBS])
TAP_LIBRARY([z], [inflate], [zlib.h], [zlib1g-dev], [TAP_LIBS])
TAP_LIBRARY([iberty], [cplus_demangle], [libiberty/demangle.h], [libiberty-dev], [TAP_LIBS])
TAP_LIBRARY([capstone], [cs_disasm], [capstone/capstone.h], [libcapstone-dev], [TAP_LOADED_LIBS])
TAP_LIBRARY([md], [SHA256Init], [sha2.h], [libmd-dev], [TAP_LIBS])
TAP_LIBRARY([jansson], [json_pack], [jansson.h], [libjansson-dev], [EDITOR_LIBS])
AC_SUBST([TAP_LIBS])
AC_SUBST([EDITOR_LIBS])

AS_IF([test -n "$missing"], [AC_MSG_ERROR([missing dependencies:$missing])])

AC_CHECK_LIB([cmocka], [_cmocka_run_group_tests], [have_cmocka=yes],
	[AC_MSG_WARN([the unit tests need cmocka: install the package libcmocka-dev])])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_ARG_ENABLE([stap-link],
	[AS_HELP_STRING([--enable-stap-link], [install a link named stap, for programs that run SystemTap])])
AM_CONDITIONAL([STAP_LINK], [test "$enable_stap_link" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNINGS="-Wall -Wextra"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

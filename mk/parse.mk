# SPDX-License-Identifier: GPL-2.0-or-later
# Diagnostics, syntax trees, the parser, the tapset library and regular expressions.

libtap_a_SOURCES += \
	translator/diag/diag.c translator/diag/diag.h \
	translator/diag/render.c translator/diag/render.h \
	translator/diag/suggest.c \
	translator/ast/datum.c translator/ast/datum.h \
	translator/ast/format.c translator/ast/format.h \
	translator/ast/node.c translator/ast/node.h \
	translator/ast/operator.c translator/ast/operator.h \
	translator/ast/print.c \
	translator/ast/program.h \
	translator/ast/script.c translator/ast/script.h

# SPDX-License-Identifier: GPL-2.0-or-later
# Diagnostics, syntax trees, the parser, the tapset library and regular expressions.

libtap_a_SOURCES += \
	translator/diag/diag.c translator/diag/diag.h \
	translator/diag/render.c translator/diag/render.h \
	translator/diag/suggest.c \
	translator/ast/builtin.c translator/ast/builtin.h \
	translator/ast/format.c translator/ast/format.h \
	translator/ast/intrinsics.def \
	translator/ast/node.c translator/ast/node.h \
	translator/ast/operator.c translator/ast/operator.h \
	translator/ast/print.c \
	translator/ast/program.h \
	translator/ast/script.c translator/ast/script.h \
	translator/ast/site.h \
	translator/parse/call.c \
	translator/parse/condition.c \
	translator/parse/declaration.c \
	translator/parse/expression.c \
	translator/parse/foreign.c \
	translator/parse/loop.c \
	translator/parse/macro.c translator/parse/macro.h \
	translator/parse/outline.c translator/parse/outline.h \
	translator/parse/parse.c translator/parse/parse.h \
	translator/parse/parser.h \
	translator/parse/point.c \
	translator/parse/preprocess.c \
	translator/parse/recover.c \
	translator/parse/source.c \
	translator/parse/terminal.c \
	translator/parse/token.c translator/parse/token.h \
	translator/library/arguments.c translator/library/arguments.h \
	translator/library/index.c translator/library/index.h \
	translator/library/library.c translator/library/library.h \
	translator/library/search.c \
	translator/regex/compile.c \
	translator/regex/regex.h \
	translator/regex/syntax.c translator/regex/syntax.h

PARSER_OUTPUTS = \
	translator/parse/grammar.c translator/parse/grammar.h translator/parse/lexer.c
nodist_libtap_a_SOURCES = $(PARSER_OUTPUTS)
BUILT_SOURCES += translator/parse/grammar.h
CLEANFILES += $(PARSER_OUTPUTS)
EXTRA_DIST += translator/parse/grammar.y translator/parse/lexer.l

translator/parse/grammar.c: translator/parse/grammar.y
	$(AM_V_GEN)$(MKDIR_P) translator/parse && $(BISON) -Wall --defines=translator/parse/grammar.h \
		-o $@ $(srcdir)/translator/parse/grammar.y

translator/parse/grammar.h: translator/parse/grammar.c
	@touch $@

translator/parse/lexer.c: translator/parse/lexer.l
	$(AM_V_GEN)$(MKDIR_P) translator/parse && $(FLEX) -o $@ $(srcdir)/translator/parse/lexer.l

check_PROGRAMS += testsuite/unit/float_test testsuite/unit/regex_test
testsuite_unit_float_test_SOURCES = testsuite/unit/float_test.c runtime/data/float.c
testsuite_unit_float_test_LDADD = $(UNIT_TEST_LIBS) -lm
testsuite_unit_regex_test_SOURCES = testsuite/unit/regex_test.c runtime/data/regex_machine.c
testsuite_unit_regex_test_LDADD = $(UNIT_TEST_LIBS)

# SPDX-License-Identifier: GPL-2.0-or-later
# The loader.

libtap_a_SOURCES += translator/emit/description.c translator/emit/description.h

bin_PROGRAMS += staprun/staprun
# Everything but main, so that tests can link it too.
STAPRUN_SOURCES = runtime/data/format.c runtime/data/histogram_text.c \
	staprun/bytes.c staprun/bytes.h staprun/channel.c staprun/channel.h \
	staprun/client.c staprun/client.h staprun/command.c staprun/command.h \
	staprun/ctf.c staprun/daemon.c staprun/daemon.h staprun/description.c \
	staprun/keyboard.c staprun/keyboard.h \
	staprun/description.h staprun/event.c staprun/event.h staprun/json.c \
	staprun/kernel.c staprun/kernel.h staprun/loader.c staprun/loader.h \
	staprun/merge.c staprun/merge.h staprun/module.c staprun/module.h \
	staprun/options.c staprun/options.h staprun/output.c staprun/output.h \
	staprun/perfetto.c staprun/presenter.c staprun/presenter.h staprun/protobuf.c \
	staprun/protobuf.h staprun/relay.c staprun/relay.h staprun/report.c \
	staprun/report.h staprun/run.c staprun/run.h staprun/serve.c \
	staprun/serve.h staprun/settings.c staprun/settings.h staprun/signals.c \
	staprun/signals.h staprun/slices.c staprun/slices.h staprun/stream.c \
	staprun/stream.h staprun/utf8.c staprun/words.c staprun/words.h \
	staprun/writer.h
staprun_staprun_SOURCES = staprun/main.c $(STAPRUN_SOURCES)
staprun_staprun_LDADD = -lpthread
dist_man_MANS += staprun/staprun.8

check_PROGRAMS += testsuite/unit/staprun_test
testsuite_unit_staprun_test_SOURCES = testsuite/unit/staprun_test.c $(STAPRUN_SOURCES)
testsuite_unit_staprun_test_LDADD = -lcmocka -lpthread

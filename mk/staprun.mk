# SPDX-License-Identifier: GPL-2.0-or-later
# The loader.

bin_PROGRAMS += staprun/staprun
# Everything but main, so that tests can link it too.
STAPRUN_SOURCES = \
	runtime/data/format.c \
	runtime/data/histogram_text.c \
	staprun/base/bytes.c staprun/base/bytes.h \
	staprun/base/description.c staprun/base/description.h \
	staprun/base/options.c staprun/base/options.h \
	staprun/base/report.c staprun/base/report.h \
	staprun/client.c staprun/client.h \
	staprun/output/ctf.c \
	staprun/output/event.c staprun/output/event.h \
	staprun/output/flame_graph.c \
	staprun/output/json.c \
	staprun/output/output.c staprun/output/output.h \
	staprun/output/perfetto.c \
	staprun/output/presenter.c staprun/output/presenter.h \
	staprun/output/protobuf.c staprun/output/protobuf.h \
	staprun/output/slices.c staprun/output/slices.h \
	staprun/output/template.c \
	staprun/output/template.h \
	staprun/output/utf8.c \
	staprun/output/writer.h \
	staprun/process/command.c staprun/process/command.h \
	staprun/process/daemon.c staprun/process/daemon.h \
	staprun/process/keyboard.c staprun/process/keyboard.h \
	staprun/process/signals.c staprun/process/signals.h \
	staprun/run.c staprun/run.h \
	staprun/serve.c staprun/serve.h \
	staprun/source/bpf/attach.c \
	staprun/source/bpf/calls.c \
	staprun/source/bpf/calls.h \
	staprun/source/bpf/facts.c \
	staprun/source/bpf/file.c \
	staprun/source/bpf/file.h \
	staprun/source/bpf/kprobes.c \
	staprun/source/bpf/memory.c \
	staprun/source/bpf/messages.c \
	staprun/source/bpf/programs.c \
	staprun/source/bpf/rings.c \
	staprun/source/bpf/script.h \
	staprun/source/bpf/source.c \
	staprun/source/bpf/source.h \
	staprun/source/bpf/supplier.c staprun/source/bpf/supplier.h \
	staprun/source/bpf/uprobes.c \
	staprun/source/module/channel.c staprun/source/module/channel.h \
	staprun/source/module/file.c staprun/source/module/file.h \
	staprun/source/module/kernel.c staprun/source/module/kernel.h \
	staprun/source/module/loader.c staprun/source/module/loader.h \
	staprun/source/module/merge.c staprun/source/module/merge.h \
	staprun/source/module/source.c staprun/source/module/source.h \
	staprun/source/module/supplier.c staprun/source/module/supplier.h \
	staprun/source/settings.c staprun/source/settings.h \
	staprun/source/tables.c staprun/source/tables.h \
	staprun/source/source.h \
	staprun/stream/relay.c staprun/stream/relay.h \
	staprun/stream/stream.c staprun/stream/stream.h \
	staprun/stream/tunnel.h

staprun_staprun_SOURCES = staprun/main.c $(STAPRUN_SOURCES)
staprun_staprun_LDADD = libcommon.a -lpthread
dist_man_MANS += staprun/staprun.8

check_PROGRAMS += testsuite/unit/staprun_test
testsuite_unit_staprun_test_SOURCES = testsuite/unit/staprun_test.c $(STAPRUN_SOURCES)
testsuite_unit_staprun_test_LDADD = libcommon.a -lcmocka -lpthread

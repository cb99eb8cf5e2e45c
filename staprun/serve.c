// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Takes a command line and a module from the stream, runs it, and sends back its raw events. If the
 * stream ends or falls silent, the run ends.
 */
#include "staprun/serve.h"

#include "staprun/base/report.h"
#include "staprun/process/signals.h"
#include "staprun/run.h"
#include "staprun/source/module/kernel.h"
#include "staprun/stream/tunnel.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct server {
	struct stream stream;
	struct relay relay;
	struct buffer arguments, words;
	struct options options;
	struct module module;
	int link_ends[2]; /* the run's and the tunnel's, or zeroes */
	pthread_t tunnel;
	atomic_bool has_lost_client, is_done;
};

static void forward_report(void *context, enum report_level level, const char *text)
{
	struct buffer payload = { 0 };
	bytes_add_little_endian(&payload, level, 1);
	buffer_add_text(&payload, text);
	stream_send(context, FRAME_REPORT, payload.data, payload.length);
	buffer_free(&payload);
}

static bool forward_frame(void *context, enum frame_type type, const void *data, size_t size)
{
	return stream_send(context, type, data, size);
}

static bool client_speaks(const struct stream *stream)
{
	return poll(&(struct pollfd){ stream->in, POLLIN, 0 }, 1, STREAM_SILENCE_SECONDS * 1000) !=
	       0;
}

static void *listen_to_client(void *context)
{
	struct server *server = context;
	struct buffer payload = { 0 };
	enum frame_type type = 0;
	while (client_speaks(&server->stream) &&
	       (type = stream_receive(&server->stream, &payload)) && type != FRAME_GOODBYE) {
		if (type == FRAME_SIGNAL) {
			run_signal(frame_number(&payload));
		} else if (type == FRAME_LINK_DOWN && server->link_ends[1]) {
			tunnel_deliver(server->link_ends[1], &payload);
		} else if (type == FRAME_INPUT) {
			relay_feed(&server->relay, &payload);
			run_wake();
		}
	}
	buffer_free(&payload);
	if (type == FRAME_GOODBYE)
		return NULL;
	server->has_lost_client = true;
	if (server->is_done)
		return NULL;
	/*
	 * The main thread may be stuck in a write. Should it stay so, the next run removes the
	 * module.
	 */
	run_signal(STREAM_TERMINATE);
	sleep(STREAM_SILENCE_SECONDS);
	_exit(1);
}

static bool parse_arguments(struct server *server)
{
	struct fields fields = fields_of(&server->arguments);
	const char *word;
	do {
		word = fields_next(&fields);
		buffer_add(&server->words, &word, sizeof word);
	} while (word);
	int count = server->words.length / sizeof word - 1;
	return count && options_parse(&server->options, count, (char **)server->words.data) &&
	       server->options.action < ACTION_SERVE;
}

static bool receive_request(struct server *server)
{
	struct buffer noise = { 0 };
	bool greeted = stream_greet(&server->stream) &&
		       stream_await_greeting(&server->stream, &noise) == STREAM_VERSION;
	buffer_free(&noise);
	server->stream.room = kernel_memory_to_spare();
	return greeted && stream_receive(&server->stream, &server->arguments) == FRAME_ARGUMENTS &&
	       stream_receive(&server->stream, &server->module.image) == FRAME_MODULE;
}

static void *carry_link(void *context)
{
	struct server *server = context;
	while (tunnel_forward(&server->stream, server->link_ends[1], FRAME_LINK_UP))
		;
	shutdown(server->link_ends[1], SHUT_RDWR);
	return NULL;
}

/* The client's --tables names a socket of its own, which a tunnel brings here. */
static int run_with_link(struct server *server, const struct run_request *request)
{
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, server->link_ends)) {
		report_warning(
			"programs that the script does not name get no tables, for want of a socket: %s",
			strerror(errno));
		server->options.table_link = -1;
		return run_module(request);
	}
	server->options.table_link = server->link_ends[0];
	if (!thread_start(&server->tunnel, carry_link, server))
		return 1;
	int status = run_module(request);
	shutdown(server->link_ends[0], SHUT_RDWR);
	pthread_join(server->tunnel, NULL);
	return status;
}

static int run_request(struct server *server)
{
	struct run_request request = { .options = &server->options,
				       .relay = &server->relay,
				       .deliver = forward_frame,
				       .context = &server->stream };
	if (!parse_arguments(server))
		return 1;
	reporting.verbose = server->options.verbose;
	if (options_load_module(&server->options)) {
		request.module = &server->module;
		server->module.path = server->options.module;
		if (!kernel_has_room(server->module.path, server->stream.passed_over) ||
		    !module_parse(&server->module))
			return 1;
	}
	return server->options.table_link < 0 ? run_module(&request)
					      : run_with_link(server, &request);
}

int serve(void)
{
	static struct server server; /* the listener may outlive this function */
	pthread_t listener;
	signals_hold();
	stream_open(&server.stream, STDIN_FILENO, STDOUT_FILENO);
	if (!receive_request(&server))
		return !report_error(
			"--serve expects `staprun --stream` of the same version on its standard input");
	reporting.context = &server.stream;
	reporting.forward = forward_report;

	bool listens = relay_open(&server.relay, &server.stream) &&
		       thread_start(&listener, listen_to_client, &server);
	int status = listens ? run_request(&server) : 1;
	server.is_done = true;
	/*
	 * Leaving before the client's goodbye could cut off the last frames, or leave its on the
	 * line.
	 */
	if (stream_send_number(&server.stream, FRAME_STATUS, status) && listens &&
	    !server.has_lost_client)
		pthread_join(listener, NULL);
	return status;
}

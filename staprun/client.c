// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Sends a run to a server and presents what comes back. A second thread sends signals and the
 * command's input, so that Ctrl-C gets through even while output is blocked.
 */
#include "staprun/client.h"

#include "staprun/base/report.h"
#include "staprun/process/signals.h"
#include "staprun/stream/tunnel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

/* What the sender can be told, besides an enum stream_signal. */
enum {
	ORDER_READ_INPUT = 16,
	ORDER_QUIT
};

static int orders[2]; /* a pipe */
static int table_link;

static void order(char what)
{
	write_all(orders[1], &what, 1);
}

static void on_signal(int signal)
{
	if (signal != SIGCHLD)
		order(signals_meaning(signal));
}

static void send_input(struct stream *stream)
{
	char buffer[STREAM_INPUT_CHUNK];
	ssize_t size = read(STDIN_FILENO, buffer, sizeof buffer);
	stream_send(stream, FRAME_INPUT, buffer, size > 0 ? size : 0);
}

static void *send_upstream(void *stream)
{
	struct pollfd fds[] = { { orders[0], POLLIN, 0 },
				{ -1, POLLIN, 0 },
				{ table_link, POLLIN, 0 } };
	for (char what = 0; what != ORDER_QUIT;) {
		if (poll(fds, ARRAY_LENGTH(fds), STREAM_PING_SECONDS * 1000) <= 0) {
			stream_send(stream, FRAME_PING, NULL, 0);
		} else if (fds[1].revents) {
			send_input(stream);
			fds[1].fd = -1;
		} else if (!fds[0].revents) {
			if (!tunnel_forward(stream, table_link, FRAME_LINK_DOWN))
				fds[2].fd = -1;
		} else if (read(orders[0], &what, 1) == 1 && what == ORDER_READ_INPUT) {
			fds[1].fd = STDIN_FILENO;
		} else if (what != ORDER_QUIT) {
			stream_send_number(stream, FRAME_SIGNAL, what);
		}
	}
	stream_send(stream, FRAME_GOODBYE, NULL, 0);
	return NULL;
}

static bool greet(struct stream *stream)
{
	struct buffer noise = { 0 };
	int version = stream_await_greeting(stream, &noise);
	if (noise.length && (version < 0 || reporting.verbose))
		report_note("%s", buffer_text(&noise));
	buffer_free(&noise);
	if (version < 0)
		return report_error("staprun did not start on the target");
	if (version != STREAM_VERSION)
		return report_error(
			"the target's staprun speaks stream version %d, but this one speaks %d; install the same release on both",
			version, STREAM_VERSION);
	return true;
}

/* A failure to send shows when the answer is read. */
static void send_request(struct stream *stream, char **words, const struct module *module)
{
	struct buffer arguments = { 0 };
	for (; *words; words++)
		fields_add(&arguments, *words);
	stream_greet(stream);
	stream_send(stream, FRAME_ARGUMENTS, arguments.data, arguments.length);
	stream_send(stream, FRAME_MODULE, module ? module->image.data : NULL,
		    module ? module->image.length : 0);
	buffer_free(&arguments);
}

static int receive_until_status(struct stream *stream, struct presenter *presenter)
{
	struct buffer payload = { 0 };
	bool has_asked_to_stop = false;
	enum frame_type type;
	while ((type = stream_receive(stream, &payload)) && type != FRAME_STATUS) {
		if (type == FRAME_INPUT_WANTED) {
			order(ORDER_READ_INPUT);
		} else if (type == FRAME_LINK_UP) {
			tunnel_deliver(table_link, &payload);
		} else if (type == FRAME_REPORT) {
			if (payload.length && (uint8_t)payload.data[0] <= REPORT_NOTE)
				report_text(payload.data[0], buffer_text(&payload) + 1);
		} else if (!presenter_accept(presenter, type, payload.data, payload.length) &&
			   !has_asked_to_stop) {
			has_asked_to_stop = true;
			order(STREAM_TERMINATE);
		}
	}
	int status =
		type ? frame_number(&payload) != 0
		     : !report_error(
			       "the connection to the target was lost; its probes disarm themselves");
	buffer_free(&payload);
	return status;
}

int client_run(const struct options *options, char **words, const struct module *module,
	       struct presenter *presenter)
{
	struct stream stream;
	pthread_t sender;
	stream_open(&stream, options->stream_in, options->stream_out);
	table_link = options->table_link;
	if (pipe2(orders, O_CLOEXEC))
		return !report_error("cannot make a pipe: %s", strerror(errno));
	/* Until the server answers there is nothing to wind up, so a signal may simply kill. */
	if (!greet(&stream))
		return 1;
	signals_catch(on_signal);
	send_request(&stream, words, module);
	if (!thread_start(&sender, send_upstream, &stream))
		return 1;
	int status = receive_until_status(&stream, presenter);
	order(ORDER_QUIT);
	pthread_join(sender, NULL);
	return status;
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * --language-server: keeps the text of the files that are open, and answers an editor's messages.
 * A changed file is checked only once no further message waits, so fast typing is not held up.
 */
#include "config.h"

#include "common/text.h"
#include "driver/editor/editor.h"

enum {
	SYNC_WHOLE_TEXT = 1,
	PARSE_ERROR = -32700,
	METHOD_NOT_FOUND = -32601,
	INVALID_PARAMETERS = -32602,
	REQUEST_FAILED = -32803,
};

struct server {
	const struct invocation *invocation;
	const struct target_request *target;
	json_t *texts; /* by URI */
	json_t *changed; /* a set of URIs */
	bool is_shut_down;
};

typedef json_t *answer_function(struct question *question);

/* The target is opened anew each time, so a rebuilt module or program is seen. NULL if it fails. */
static json_t *ask(const struct server *server, answer_function *answer, const char *uri,
		   const json_t *position)
{
	struct diag diag = { .arena = arena_new(),
			     .hide_warnings = server->invocation->diag->hide_warnings &&
					      answer == diagnose };
	struct question question = { diag.arena, *server->invocation, .uri = uri };
	const char *text = json_string_value(json_object_get(server->texts, uri));

	question.invocation.diag = &diag;
	question.path = path_of_uri(diag.arena, uri);
	question.text = source_from_text(diag.arena, question.path, text)->text;
	question.cursor = offset_of_position(question.text, position);
	question.target = target_open(&diag, &server->invocation->installation,
				      server->invocation->cache, server->target);

	json_t *result = question.target || answer == diagnose ? answer(&question) : NULL;

	arena_free(diag.arena);
	return result;
}

static void publish(const char *uri, json_t *diagnostics)
{
	message_send(json_pack("{s:s, s:{s:s, s:o}}", "method", "textDocument/publishDiagnostics",
			       "params", "uri", uri, "diagnostics", diagnostics));
}

static void check_changed(struct server *server)
{
	while (json_object_size(server->changed) && !message_is_waiting()) {
		const char *uri = json_object_iter_key(json_object_iter(server->changed));

		publish(uri, ask(server, diagnose, uri, NULL));
		json_object_del(server->changed, uri);
	}
}

static void take_notice(struct server *server, const char *method, const char *uri,
			const json_t *parameters)
{
	const json_t *changes = json_object_get(parameters, "contentChanges");
	json_t *text =
		json_object_get(changes ? json_array_get(changes, json_array_size(changes) - 1)
					: json_object_get(parameters, "textDocument"),
				"text");

	if (text_equal(method, "textDocument/didClose")) {
		json_object_del(server->texts, uri);
		json_object_del(server->changed, uri);
		publish(uri, json_array());
		return;
	}
	if (json_is_string(text))
		json_object_set(server->texts, uri, text);
	if (json_object_get(server->texts, uri))
		json_object_set_new(server->changed, uri, json_true());
}

static json_t *capabilities(void)
{
	return json_pack("{s:{s:{s:b, s:i, s:b}, s:{s:[s, s, s, s, s]}, s:b, s:b}, s:{s:s, s:s}}",
			 "capabilities", "textDocumentSync", "openClose", true, "change",
			 SYNC_WHOLE_TEXT, "save", true, "completionProvider", "triggerCharacters",
			 ".", "\"", "$", "@", ">", "hoverProvider", true, "definitionProvider",
			 true, "serverInfo", "name", "tap", "version", PACKAGE_VERSION);
}

static json_t *success(json_t *result)
{
	return json_pack("{s:o}", "result", result);
}

static json_t *failure(int code, const char *reason)
{
	return json_pack("{s:n, s:{s:i, s:s}}", "id", "error", "code", code, "message", reason);
}

static json_t *respond(struct server *server, const char *method, const char *uri,
		       const json_t *parameters)
{
	answer_function *answer = text_equal(method, "textDocument/completion")	  ? complete
				  : text_equal(method, "textDocument/hover")	  ? hover
				  : text_equal(method, "textDocument/definition") ? find_definition
										  : NULL;

	if (text_equal(method, "initialize"))
		return success(capabilities());
	if (text_equal(method, "shutdown")) {
		server->is_shut_down = true;
		return success(json_null());
	}
	if (!answer)
		return failure(METHOD_NOT_FOUND, "tap does not answer this request");
	if (!uri || !json_object_get(server->texts, uri))
		return failure(INVALID_PARAMETERS, "that file is not open");

	json_t *result = ask(server, answer, uri, json_object_get(parameters, "position"));

	return result ? success(result)
		      : failure(REQUEST_FAILED, "the target cannot be read; try tap --doctor");
}

/* False for "exit". */
static bool take_message(struct server *server, const json_t *message)
{
	const char *method = json_string_value(json_object_get(message, "method"));
	const json_t *parameters = json_object_get(message, "params");
	const char *uri = json_string_value(
		json_object_get(json_object_get(parameters, "textDocument"), "uri"));
	json_t *id = json_object_get(message, "id");

	if (method && id) {
		json_t *response = respond(server, method, uri, parameters);

		json_object_set(response, "id", id);
		message_send(response);
	} else if (method && uri) {
		take_notice(server, method, uri, parameters);
	}
	return !method || !text_equal(method, "exit");
}

bool serve_editor(const struct invocation *invocation, const struct target_request *target)
{
	struct server server = { invocation, target, json_object(), json_object(), false };

	/* Otherwise a message could wait unseen in the buffer. */
	setvbuf(stdin, NULL, _IONBF, 0);
	for (bool goes_on = true; goes_on;) {
		bool is_malformed;

		check_changed(&server);

		json_t *message = message_read(&is_malformed);

		if (is_malformed)
			message_send(failure(PARSE_ERROR, "the message is not JSON"));
		goes_on = is_malformed || (message && take_message(&server, message));
		json_decref(message);
	}
	json_decref(server.texts);
	json_decref(server.changed);
	return server.is_shut_down ||
	       diag_error(
		       invocation->diag, NULL,
		       "the editor left without a shutdown request, or sent something other than LSP");
}

// SPDX-License-Identifier: GPL-2.0-or-later
/* LSP's messages: a header with a Content-Length, an empty line, and that many bytes of JSON. */
#include <poll.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "driver/editor/editor.h"

#define LENGTH_FIELD "Content-Length:"

enum {
	LONGEST_MESSAGE = 64 << 20
};

json_t *message_read(bool *is_malformed)
{
	unsigned long length = 0;
	char line[256];

	*is_malformed = false;
	while (fgets(line, sizeof(line), stdin) && (line[strspn(line, "\r\n")] || !length))
		if (strncasecmp(line, LENGTH_FIELD, strlen(LENGTH_FIELD)) == 0)
			length = strtoul(line + strlen(LENGTH_FIELD), NULL, 10);

	char *body = length && length <= LONGEST_MESSAGE ? malloc(length) : NULL;
	json_t *message = NULL;

	if (body && fread(body, 1, length, stdin) == length) {
		message = json_loadb(body, length, JSON_ALLOW_NUL, NULL);
		*is_malformed = !message;
	}
	free(body);
	return message;
}

void message_send(json_t *message)
{
	json_object_set_new(message, "jsonrpc", json_string("2.0"));

	char *body = json_dumps(message, JSON_COMPACT);

	if (body)
		printf(LENGTH_FIELD " %zu\r\n\r\n%s", strlen(body), body);
	fflush(stdout);
	free(body);
	json_decref(message);
}

bool message_is_waiting(void)
{
	struct pollfd input = { STDIN_FILENO, POLLIN, 0 };

	return poll(&input, 1, 0) > 0 && (input.revents & POLLIN);
}

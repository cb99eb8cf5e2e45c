// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * --format=flamegraph: gathers lines of "outer;inner COUNT", and draws them as SVG when the run
 * ends. The picture holds no script, so whatever a name contains, it is only ever text.
 */
#include "staprun/base/report.h"
#include "staprun/output/writer.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

enum {
	FLAME_GRAPH_VERSION = 1,
	WIDTH = 1200,
	MARGIN = 10,
	HEADING_HEIGHT = 40,
	ROW_HEIGHT = 16,
	DEEPEST = 2048,
	LONGEST_LINE = 1 << 20,
};

#define CHARACTER_WIDTH 6.7
#define NARROWEST 0.1
#define KERNEL_SUFFIX "_[k]"

struct frame {
	const char *name;
	double total;
	void *children; /* a tsearch() tree, by name */
};

struct graph {
	struct arena *arena;
	struct frame root;
	struct buffer text,
		first_stray; /* of the line that is not yet whole; of one that was no stack */
	uint64_t stray_count;
	unsigned depth;
};

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct frame *)left)->name, ((const struct frame *)right)->name);
}

static struct frame *child_of(struct graph *graph, struct frame *parent, const char *name)
{
	struct frame **found = tfind(&(struct frame){ .name = name }, &parent->children, by_name);
	if (found)
		return *found;
	struct frame *child = ARENA_NEW(graph->arena, struct frame);
	child->name = arena_strdup(graph->arena, name);
	require_memory(tsearch(child, &parent->children, by_name));
	return child;
}

/* False if the line is no folded stack. */
static bool add_stack(struct graph *graph, char *line)
{
	char *number = line + strlen(line), *end;
	while (number > line && !strchr(" \t", number[-1]))
		number--;
	double count = strtod(number, &end);
	if (number == line || *end || number[strspn(number, "0123456789.")])
		return false;
	while (number > line && strchr(" \t", number[-1]))
		*--number = '\0';
	if (!*line || !(count <= (double)UINT64_MAX))
		return false;
	struct frame *frame = &graph->root;
	unsigned depth = 0;
	frame->total += count;
	for (char *name; depth < DEEPEST && (name = strsep(&line, ";"));) {
		if (*name) {
			frame = child_of(graph, frame, name);
			frame->total += count;
			depth++;
		}
	}
	graph->depth = larger(graph->depth, depth);
	return true;
}

static void take_line(struct graph *graph, char *line, size_t length)
{
	while (length && strchr(" \t\r", line[length - 1]))
		length--;
	line[length] = '\0';
	if (length && !add_stack(graph, line) && !graph->stray_count++)
		add_as_utf8(&graph->first_stray, line, strnlen(line, 80));
}

static void write_event(void *state, const struct event *event, UNUSED struct buffer *out)
{
	struct graph *graph = state;
	struct buffer *text = &graph->text;
	size_t start = 0, searched = text->length;
	if (event->kind == TAP_RECORD_LOSS) {
		/* The rest of this line is gone, and what follows belongs to another. */
		text->length = 0;
		return;
	}
	event_add_text(event, text);
	for (char *end; text->length > searched &&
			(end = memchr(text->data + searched, '\n', text->length - searched));) {
		take_line(graph, text->data + start, end - text->data - start);
		searched = start = end + 1 - text->data;
	}
	if (start)
		memmove(text->data, text->data + start, text->length -= start);
	if (text->length > LONGEST_LINE) {
		graph->stray_count++;
		text->length = 0;
	}
}

/* Up to `most` characters. XML allows neither control characters nor bytes that are not UTF-8. */
static void add_escaped(struct buffer *out, const char *text, size_t size, size_t most)
{
	for (size_t at = 0, length; at < size && most; at += length ?: 1, most--) {
		uint8_t byte = text[at];
		length = utf8_length(text + at, size - at);
		bool is_no_character = length == 3 && !memcmp(text + at, "\xef\xbf", 2) &&
				       (uint8_t)text[at + 2] >= 0xbe;
		if (!length || byte < ' ' || is_no_character)
			buffer_add_text(out, "&#xfffd;");
		else if (byte == '<' || byte == '>' || byte == '&')
			buffer_add_text(out, byte == '<' ? "&lt;" : byte == '>' ? "&gt;" : "&amp;");
		else
			buffer_add(out, text + at, length);
	}
}

/* Warm for programs, blue for the kernel, and grey for what has no name. A name keeps its shade. */
static void add_colour(struct buffer *out, const char *name, bool is_kernel)
{
	unsigned hash = 0;
	for (const char *at = name; *at; at++)
		hash = hash * 31 + (uint8_t)*at;
	if (is_kernel)
		buffer_printf(out, "#%02x%02xf0", 110 + hash % 50, 170 + hash / 50 % 40);
	else if (*name == '[')
		buffer_printf(out, "#%06x", 0x010101 * (190 + hash % 30));
	else
		buffer_printf(out, "#f5%02x%02x", 130 + hash % 90, 60 + hash / 90 % 50);
}

struct pen {
	struct buffer *out;
	double all, before; /* samples in the graph, and to the left */
	int y;
};

static void draw_box(const struct pen *pen, const struct frame *frame, double width)
{
	struct buffer *out = pen->out;
	double x = MARGIN + pen->before / pen->all * (WIDTH - 2 * MARGIN);
	size_t size = strlen(frame->name), suffix = strlen(KERNEL_SUFFIX);
	bool is_kernel = size > suffix && !strcmp(frame->name + size - suffix, KERNEL_SUFFIX);
	size_t room = width > 4 ? (size_t)((width - 4) / CHARACTER_WIDTH) : 0;

	size -= is_kernel ? suffix : 0;
	buffer_add_text(out, "<g><title>");
	add_escaped(out, frame->name, size, SIZE_MAX);
	buffer_printf(out, " (%.15g sample%s, %.2f%%)</title>", frame->total,
		      frame->total == 1 ? "" : "s", 100 * frame->total / pen->all);
	buffer_printf(out, "<rect x=\"%.2f\" y=\"%d\" width=\"%.2f\" height=\"%d\" fill=\"", x,
		      pen->y, width, ROW_HEIGHT - 1);
	add_colour(out, frame->name, is_kernel);
	buffer_add_text(out, "\"/>");
	if (room >= 3) {
		buffer_printf(out, "<text x=\"%.2f\" y=\"%d\">", x + 2, pen->y + ROW_HEIGHT - 5);
		add_escaped(out, frame->name, size, size <= room ? room : room - 1);
		buffer_add_text(out, size <= room ? "</text>" : "&#x2026;</text>");
	}
	buffer_add_text(out, "</g>\n");
}

static void draw(struct pen *pen, const struct frame *frame);

static void draw_child(const void *node, VISIT visit, void *pen)
{
	if (visit == postorder || visit == leaf)
		draw(pen, *(const struct frame *const *)node);
}

static void draw(struct pen *pen, const struct frame *frame)
{
	double width = frame->total / pen->all * (WIDTH - 2 * MARGIN);
	struct pen above = *pen;

	above.y -= ROW_HEIGHT;
	if (width >= NARROWEST) {
		draw_box(pen, frame, width);
		twalk_r(frame->children, draw_child, &above);
	}
	pen->before += frame->total;
}

static void conclude(void *state, struct buffer *out)
{
	struct graph *graph = state;
	int height = HEADING_HEIGHT + (graph->depth + 1) * ROW_HEIGHT + MARGIN;

	if (graph->text.length)
		take_line(graph, graph->text.data, graph->text.length);
	buffer_printf(
		out,
		"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
		"viewBox=\"0 0 %d %d\" "
		"font-family=\"monospace\" font-size=\"11\" data-tap-version=\"%d\">\n"
		"<style>g:hover rect { stroke: black; stroke-width: 0.5 }</style>\n"
		"<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
		"<text x=\"%d\" y=\"24\" font-size=\"16\" text-anchor=\"middle\">Flame graph of %.15g samples</text>\n",
		WIDTH, height, WIDTH, height, FLAME_GRAPH_VERSION, WIDTH / 2, graph->root.total);
	if (graph->root.total > 0)
		draw(&(struct pen){ out, graph->root.total, 0, height - MARGIN - ROW_HEIGHT },
		     &graph->root);
	else
		report_warning(
			"the flame graph is empty; the script must print lines such as \"main;work 12\"");
	buffer_add_text(out, "</svg>\n");
	if (graph->stray_count)
		report_warning("the flame graph leaves out %" PRIu64
			       " line%s without a stack and a count, such as '%s'",
			       graph->stray_count, graph->stray_count == 1 ? "" : "s",
			       buffer_text(&graph->first_stray));
}

static void *begin(UNUSED const struct description *description,
		   UNUSED const struct options *options)
{
	struct graph *graph = allocate(1, sizeof *graph);
	*graph = (struct graph){ .arena = arena_new(), .root.name = "all" };
	return graph;
}

static void forget_children(void *frame)
{
	tdestroy(((struct frame *)frame)->children, forget_children);
}

static void end(void *state)
{
	struct graph *graph = state;
	forget_children(&graph->root);
	arena_free(graph->arena);
	buffer_free(&graph->text);
	buffer_free(&graph->first_stray);
	free(graph);
}

/* Half a picture is of no use. */
static size_t nothing_whole(UNUSED const char *data, UNUSED size_t size)
{
	return 0;
}

const struct writer flame_graph_writer = { .whole_prefix = nothing_whole,
					   .begin = begin,
					   .end = end,
					   .write = write_event,
					   .conclude = conclude };

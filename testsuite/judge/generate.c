// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Usage: generate c|cc|rs|go SEED FUNCTIONS
 *
 * Writes prog.LANGUAGE, and script.stp and commands.gdb, which print "= NUMBER VALUE" for each
 * value that they can read. tap prints a floating-point number as its bits. `expected` has a line
 * for each value: its number, the number under which gdb reads it, what tap and gdb must print,
 * when and where it is read, and what judges it.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

enum moment {
	ENTRY,
	STATEMENT,
	RETURN,
	SAVED /* with @entry */
};

struct reading {
	const struct function *function;
	enum moment moment;
	int64_t change;
	bool may_be_missing; /* a struct in memory that is never used need not have been filled */
	int next_number, next_gdb_number;
};

static const char *const gdb_prefixes[] = { "", "", "prog::", "main." };
static FILE *script, *commands, *expected;

static FILE *create(const char *path)
{
	FILE *file = fopen(path, "w");

	if (!file) {
		perror(path);
		exit(1);
	}
	return file;
}

static void ask_tap(const struct value *leaf, const char *path, void *data)
{
	static const char *const moments[] = { "entry", "statement", "return", "saved" };
	struct reading *reading = data;
	int number = reading->next_number++;
	union {
		double number;
		int64_t bits;
	} real = { (double)(leaf->number + reading->change) + 0.5 };

	fprintf(script,
		reading->moment == SAVED
			? "\tsee(%d, @entry(@choose_defined($%s, @refused)))\n"
			: "\ttry { see(%d, @choose_defined($%s, @refused)) } catch {}\n",
		number, path);
	fprintf(expected, "%d %d ", number,
		reading->moment == SAVED ? reading->next_gdb_number++ : number);
	if (is_float(leaf->type))
		fprintf(expected, "%" PRId64 " %.1f", real.bits, real.number);
	else
		fprintf(expected, "%1$" PRId64 " %1$" PRId64, leaf->number + reading->change);
	fprintf(expected, " %s f%d:%s %s\n", moments[reading->moment], reading->function->number,
		path, reading->moment == STATEMENT || reading->may_be_missing ? "gdb" : "constant");
}

static void ask_gdb(const struct value *leaf, const char *path, void *number)
{
	fprintf(commands, "printf \"= %d %s\\n\", %s\n", (*(int *)number)++,
		is_float(leaf->type) ? "%.1f" : "%lld", path);
}

static void read_variable(enum language language, struct reading *reading,
			  const struct variable *variable)
{
	bool is_result = reading->moment == RETURN;
	int number = reading->next_number;

	if (variable->is_unnamed)
		return;
	reading->may_be_missing =
		!is_result && !variable->is_used && !is_scalar(variable->value->type);
	reading->change = reading->moment == STATEMENT && variable->is_changed ? CHANGE : 0;
	each_leaf(variable->value, is_result ? "return" : variable->name,
		  &(struct syntax){ "->", "->__", language == GO ? "->len" : "->length" }, ask_tap,
		  reading);
	if (reading->moment != SAVED)
		each_leaf(variable->value, is_result ? "$" : variable->name,
			  &(struct syntax){ ".", ".__", language == GO ? ".len" : ".length" },
			  ask_gdb, &number);
}

static void read_parameters(enum language language, struct reading *reading, enum moment moment)
{
	reading->moment = moment;
	for (int i = 0; i < reading->function->parameter_count; i++)
		read_variable(language, reading, &reading->function->parameters[i]);
}

static void read_function(enum language language, const char *source, struct reading *reading)
{
	const struct function *function = reading->function;
	const char *prefix = language == GO ? "main." : "";

	reading->next_gdb_number = reading->next_number;
	fprintf(script, "probe process.function(\"%sf%d@%s\").call {\n", prefix, function->number,
		source);
	fprintf(commands,
		"set language auto\ndisable 1\ntbreak %sf%d\ncontinue\nenable 1\nset language c\n",
		gdb_prefixes[language], function->number);
	read_parameters(language, reading, ENTRY);

	fprintf(script, "}\nprobe process.statement(\"%sf%d@%s:%d\") {\n", prefix, function->number,
		source, function->statement_line);
	fprintf(commands, "tbreak %s:%d\ncontinue\n", source, function->statement_line);
	read_parameters(language, reading, STATEMENT);
	for (int i = 0; i < LOCALS; i++)
		read_variable(language, reading, &function->locals[i]);

	fprintf(script, "}\nprobe process.function(\"%sf%d@%s\").return {\n", prefix,
		function->number, source);
	fputs("print $nothing\nfinish\n", commands);
	reading->moment = RETURN;
	if (function->has_result)
		read_variable(language, reading, &function->result);
	read_parameters(language, reading, SAVED);
	fputs("}\n", script);
}

int main(int argc, char **argv)
{
	static const char *const endings[] = { "c", "cc", "rs", "go" };
	static struct program program;
	struct reading reading = { 0 };
	char source[16];

	while (argc == 4 && program.language < GO &&
	       strcmp(argv[1], endings[program.language]) != 0)
		program.language++;
	if (argc != 4 || strcmp(argv[1], endings[program.language]) != 0 || atoi(argv[3]) < 1) {
		fputs("usage: generate c|cc|rs|go SEED FUNCTIONS\n", stderr);
		return 1;
	}
	program.function_count = atoi(argv[3]);
	program.functions = calloc((size_t)program.function_count, sizeof(*program.functions));
	if (!program.functions)
		abort();
	invent_program(&program, strtoull(argv[2], NULL, 0));
	snprintf(source, sizeof(source), "prog.%s", endings[program.language]);
	write_source(&program, source);

	script = create("script.stp");
	commands = create("commands.gdb");
	expected = create("expected");
	fputs("@define refused %( 0x5a5a5a5a5a5a5a5a %)\n"
	      "function see(number, value) { if (value != @refused) printf(\"= %d %d\\n\", number, value) }\n",
	      script);

	/* This catches the program where gdb loses its way in a function. */
	fprintf(commands, "break %safter_call\n", gdb_prefixes[program.language]);
	for (int i = 0; i < program.function_count; i++) {
		reading.function = &program.functions[i];
		read_function(program.language, source, &reading);
	}
	fputs("kill\n", commands);
	return fclose(script) | fclose(commands) | fclose(expected);
}

// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Writes the program in its language. Adding the volatile `zero` hides a value from the optimiser.
 */
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

#include "model.h"

static FILE *out;
static enum language language;
static int line = 1;

static const char *const scalar_names[][F64 + 1] = {
	[C] = { "int8_t", "uint8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t",
		"uint64_t", "float", "double" },
	[RUST] = { "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64" },
	[GO] = { "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64",
		 "float32", "float64" },
};

static const char *const preludes[] = {
	[C] = "#include <stdint.h>\n"
	      "volatile int zero; volatile int64_t integers; volatile double floats;\n"
	      "__attribute__((noinline)) void pause_here(void) { integers = 0; }\n"
	      "__attribute__((noinline)) void after_call(void) { integers = 3; }\n",
	[RUST] =
		"#![allow(warnings)]\n"
		"static mut ZERO: i32 = 0; static mut INTEGERS: i64 = 0; static mut FLOATS: f64 = 0.0;\n"
		"macro_rules! zero { () => { unsafe { std::ptr::read_volatile(&ZERO) } } }\n"
		"macro_rules! keep { ($to:ident, $v:expr) => { unsafe { std::ptr::write_volatile(&mut $to, $v as _) } } }\n"
		"#[inline(never)] fn pause_here() { keep!(INTEGERS, 0); }\n"
		"#[inline(never)] fn after_call() { keep!(INTEGERS, 3); }\n",
	[GO] = "package main\n"
	       "var zero int\n"
	       "var integers int64\n"
	       "var floats float64\n"
	       "//go:noinline\n"
	       "func pause_here() { integers = 0 }\n"
	       "//go:noinline\n"
	       "func after_call() { integers = 3 }\n",
};

static bool is_like_c(void)
{
	return language == C || language == CXX;
}

static __attribute__((format(printf, 1, 2))) void say(const char *format, ...)
{
	char text[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	for (const char *at = text; *at; at++)
		line += *at == '\n';
	fputs(text, out);
}

/* C writes an array's length after the name. */
static void write_type(const struct type *type)
{
	if (is_scalar(type)) {
		say("%s", scalar_names[language == CXX ? C : language][type->kind]);
	} else if (type->kind == TEXT) {
		say(language == GO ? "string" : "&'static str");
	} else if (type->kind == TUPLE) {
		say("(");
		for (int i = 0; i < type->count; i++) {
			write_type(type->members[i]);
			say(", ");
		}
		say(")");
	} else {
		say("T%d", type->number);
	}
}

static void declare(const char *name, const struct type *type)
{
	if (!is_like_c())
		say("%s%s ", name, language == RUST ? ":" : "");
	write_type(type);
	if (is_like_c())
		say(" %s", name);
}

static void define_array(const struct type *type)
{
	const char *element = scalar_names[language == CXX ? C : language][type->members[0]->kind];

	if (language == RUST)
		say("type T%d = [%s; %d];\n", type->number, element, type->count);
	else if (language == GO)
		say("type T%d [%d]%s\n", type->number, type->count, element);
	else
		say("typedef %s T%d[%d];\n", element, type->number, type->count);
}

static void define_record(const struct type *type)
{
	int number = type->number, first = type->kind == DERIVED;
	char name[32];

	if (language == GO)
		say("type T%d struct { ", number);
	else if (language == RUST)
		say("#[derive(Clone, Copy)] struct T%d { ", number);
	else if (first)
		say("struct T%d : T%d { ", number, type->members[0]->number);
	else
		say("%s%s T%d { ", language == C ? "typedef " : "",
		    type->kind == UNION ? "union" : "struct", number);
	for (int i = first; i < type->count; i++) {
		snprintf(name, sizeof(name), "m%d_%d", number, i);
		declare(name, type->members[i]);
		say(language == RUST ? ", " : "; ");
	}
	if (type->kind == WITH_DESTRUCTOR)
		say("~T%d() { integers = 1; } ", number);
	if (type->kind == WITH_COPIER)
		say("Copier copier; ");
	if (language == C)
		say("} T%d;\n", number);
	else
		say(language == CXX ? "};\n" : "}\n");
}

static void write_number(const struct value *value, bool is_constant)
{
	const char *type = scalar_names[language == CXX ? C : language][value->type->kind];
	char number[32];

	if (is_float(value->type))
		snprintf(number, sizeof(number), "%.1f", (double)value->number + 0.5);
	else if (value->type->kind == U64)
		snprintf(number, sizeof(number), "%" PRIu64 "%s", (uint64_t)value->number,
			 is_like_c() ? "u" : "");
	else
		snprintf(number, sizeof(number), "%" PRId64, value->number);
	if (is_like_c())
		say("(%s)(%s + %s)", type, number, is_constant ? "0" : "zero");
	else if (language == RUST)
		say("(%s%s + %s as %s)", number, type, is_constant ? "0" : "zero!()", type);
	else
		say("(%s(%s) + %s(%s))", type, number, type, is_constant ? "0" : "zero");
}

static void write_value(const struct value *value, bool is_constant, bool is_outermost)
{
	const struct type *type = value->type;
	const char *brackets = language != RUST	     ? "{}"
			       : type->kind == ARRAY ? "[]"
			       : type->kind == TUPLE ? "()"
						     : "{}";

	if (is_scalar(type)) {
		write_number(value, is_constant);
		return;
	}
	if (type->kind == TEXT) {
		say(language == GO ? "\"%.*s\"[zero:]" : "&\"%.*s\"[zero!() as usize..]",
		    (int)value->number, "abcdefghijklmnopqrstuvwxyz");
		return;
	}
	if (is_like_c() ? is_outermost : *brackets == '{')
		say(language == C ? "(T%d)" : "T%d", type->number);
	say("%c", brackets[0]);
	for (int i = 0; i < MOST_MEMBERS && value->members[i]; i++) {
		if (language == RUST && type->kind == STRUCT)
			say("m%d_%d: ", type->number, i);
		write_value(value->members[i], is_constant, false);
		say(", ");
	}
	say("%c", brackets[1]);
}

static void use_leaf(const struct value *leaf, const char *path, void *unused)
{
	bool in_floats = is_float(leaf->type);

	(void)unused;
	if (language == RUST)
		say("keep!(%s, %s); ", in_floats ? "FLOATS" : "INTEGERS", path);
	else if (language == GO)
		say("%s += %s(%s); ", in_floats ? "floats" : "integers",
		    in_floats ? "float64" : "int64", leaf->type->kind == TEXT ? "0" : path);
	else
		say("%s = %s; ", in_floats ? "floats" : "integers", path);
	if (language == GO && leaf->type->kind == TEXT)
		say("integers += int64(len(%s)); ", path);
}

static void use(const struct variable *variable)
{
	const struct syntax syntax = { ".", ".", language == RUST ? ".len()" : "" };

	each_leaf(variable->value, variable->name, &syntax, use_leaf, NULL);
	if (language == GO)
		say("_ = %s", variable->name);
	say("\n");
}

static void write_head(const struct function *function)
{
	if (is_like_c()) {
		say("%s__attribute__((noinline)) ", function->is_static ? "static " : "");
		if (function->has_result)
			write_type(function->result.value->type);
		say("%s f%d(", function->has_result ? "" : "void", function->number);
	} else {
		say(language == GO ? "//go:noinline\nfunc f%d(" : "#[inline(never)] fn f%d(",
		    function->number);
	}
	for (int i = 0; i < function->parameter_count; i++) {
		const struct variable *parameter = &function->parameters[i];

		say("%s%s", i ? ", " : "", language == RUST && parameter->is_changed ? "mut " : "");
		declare(!parameter->is_unnamed ? parameter->name
			: language == CXX      ? ""
					       : "_",
			parameter->value->type);
	}
	say(") %s", language == RUST && function->has_result ? "-> " : "");
	if (!is_like_c() && function->has_result)
		write_type(function->result.value->type);
	say(" {\n");
}

static void begin_local(const struct variable *local)
{
	say("%s", language == RUST ? "let " : language == GO ? "var " : "");
	declare(local->name, local->value->type);
	say(" = ");
}

static void write_function(struct function *function)
{
	write_head(function);
	for (int i = 0; i < function->parameter_count; i++) {
		const struct variable *parameter = &function->parameters[i];

		if (parameter->is_changed)
			say("%s += %d%s;\n", parameter->name, CHANGE,
			    is_float(parameter->value->type) ? ".0" : "");
		if (parameter->is_used)
			use(parameter);
	}
	for (int i = 0; i < LOCALS; i++) {
		begin_local(&function->locals[i]);
		write_value(function->locals[i].value, function->locals[i].is_constant, true);
		say(";\n");
	}
	function->statement_line = line;
	say("pause_here();\n");
	for (int i = 0; i < LOCALS; i++)
		use(&function->locals[i]);
	for (int i = 0; i < function->parameter_count; i++)
		if (function->parameters[i].is_used_late)
			use(&function->parameters[i]);
	if (function->has_result) {
		say("return ");
		write_value(function->result.value, function->result.is_constant, true);
	}
	say("%s\n}\n", function->has_result ? ";" : "");
}

static void write_call(const struct function *function)
{
	bool keeps_result = function->has_result && function->result.is_used;

	say("{ ");
	if (keeps_result)
		begin_local(&function->result);
	say("f%d(", function->number);
	for (int i = 0; i < function->parameter_count; i++) {
		say("%s", i ? ", " : "");
		write_value(function->parameters[i].value, function->parameters[i].is_constant,
			    true);
	}
	say(");\n");
	if (keeps_result)
		use(&function->result);
	say("after_call(); }\n");
}

void write_source(struct program *program, const char *path)
{
	language = program->language;
	out = fopen(path, "w");
	if (!out) {
		perror(path);
		exit(1);
	}
	say("%s", preludes[language == CXX ? C : language]);
	if (language == CXX)
		say("struct Copier { Copier() {} Copier(const Copier &) { integers = 2; } };\n");
	for (const struct type *type = program->types; type < program->types + program->type_count;
	     type++) {
		if (type->kind == ARRAY)
			define_array(type);
		else if (type->kind != TUPLE && type->kind != TEXT)
			define_record(type);
	}
	for (int i = 0; i < program->function_count; i++)
		write_function(&program->functions[i]);
	say("%s {\n", language == GO	 ? "func main()"
		      : language == RUST ? "fn main()"
					 : "int main(void)");
	for (int i = 0; i < program->function_count; i++)
		write_call(&program->functions[i]);
	say("}\n");
	fclose(out);
}

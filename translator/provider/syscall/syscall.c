// SPDX-License-Identifier: GPL-2.0-or-later
/* syscall.NAME and its nd_ and tp_ spellings, syscall_any, and process.syscall. */
#include "common/text.h"
#include "provider/syscall/names.h"
#include "provider/syscall/variables.h"
#include "provider/user/task_filter.h"

extern const struct provider syscall_provider, process_syscall_provider;

struct syscall_match {
	struct match *match;
	struct syscall_choice choice;
	const struct probe_point *point;
	bool is_return;
	bool is_named; /* by the script, and not by a wildcard */
	syscall_variable_vec variables;
};

typedef VEC(struct syscall_match *) syscall_match_vec;

struct request {
	struct probe_environment *environment;
	const struct provider *provider;
	const struct probe_point *point;
	bool is_return;
	match_vec *matches;
};

static syscall_match_vec *all_matches(struct probe_environment *environment)
{
	return provider_state(environment, "syscall matches", sizeof(syscall_match_vec));
}

static void add_variable(struct arena *arena, struct syscall_match *match, const char *name,
			 enum syscall_view view, unsigned index)
{
	VEC_PUSH(arena, &match->variables, (struct syscall_variable){ name, view, index, 0 });
}

static void add_registers(struct arena *arena, struct syscall_match *match)
{
	for (unsigned i = 0; i < TAP_SYSCALL_ARGUMENTS; i++)
		add_variable(arena, match, arena_printf(arena, "$arg%u", i + 1), VIEW_REGISTER, i);
}

static void add_variables(struct arena *arena, const struct request *request,
			  struct syscall_match *match, bool is_return)
{
	const struct syscall_choice *choice = &match->choice;

	if (request->provider == &process_syscall_provider) {
		add_variable(arena, match, "$syscall", VIEW_CALL_NUMBER, 0);
		add_registers(arena, match);
		if (is_return)
			add_variable(arena, match, "$return", VIEW_RESULT, 0);
		return;
	}
	if (choice->selection == TAP_SELECT_ALL) {
		add_variable(arena, match, "name", VIEW_KERNEL_NAME, 0);
		add_variable(arena, match, "syscall_nr", VIEW_CALL_NUMBER, 0);
	} else {
		add_variable(arena, match, "name", VIEW_NAME, 0);
		syscall_add_arguments(arena, &match->variables, tap_forms[choice->index].call);
	}
	add_variable(arena, match, "argstr", VIEW_ARGUMENTS_TEXT, 0);
	if (is_return) {
		add_variable(arena, match, "retval", VIEW_RESULT, 0);
		add_variable(arena, match, "retstr", VIEW_RESULT_TEXT, 0);
		add_variable(arena, match, "$return", VIEW_RESULT, 0);
	}
}

static struct syscall_match *new_match(const struct request *request, match_vec *matches,
				       const struct syscall_choice *choice, const char *point,
				       bool is_return)
{
	struct arena *arena = request->environment->arena;
	struct syscall_match *match = ARENA_NEW(arena, struct syscall_match);

	*match = (struct syscall_match){
		.match = match_add(request->environment, matches, request->provider, SITE_SYSCALL,
				   point),
		.choice = *choice,
		.point = request->point,
		.is_return = is_return,
	};
	match->match->data = match;
	if (choice->selection != TAP_SELECT_ALL)
		match->match->site.function = arena_printf(arena, "sys_%s", choice->name);
	add_variables(arena, request, match, is_return);
	return match;
}

static struct syscall_match *add_site(const struct request *request,
				      const struct syscall_choice *choice, const char *point)
{
	struct arena *arena = request->environment->arena;
	struct syscall_match *match =
		new_match(request, request->matches, choice, point, request->is_return);

	match->match->site.syscall = (struct syscall_site){
		.selection = choice->selection,
		.index = choice->index,
		.is_return = request->is_return,
		.is_synonym = choice->is_synonym,
		.compat_only = choice->compat_only,
	};
	if (request->is_return)
		match->match->entry =
			new_match(request, &(match_vec){ 0 }, choice, point, false)->match;
	VEC_PUSH(arena, all_matches(request->environment), match);
	return match;
}

static bool target_can_trace(const struct probe_environment *environment, struct diag *diag,
			     const struct probe_point *point)
{
	if (target_config(environment->target, "CONFIG_TRACEPOINTS"))
		return true;
	diag_error(diag, point->location,
		   "system-call probes need a kernel with CONFIG_TRACEPOINTS");
	diag_note(diag, NULL, "CONFIG_FTRACE_SYSCALLS=y turns it on");
	return false;
}

static void report_unknown(struct arena *arena, struct diag *diag, const struct component *name)
{
	string_vec names = syscall_ordinary_names(arena);

	diag_error(diag, name->location, "no system call %s '%s'",
		   text_is_glob(name->name) ? "of this kernel matches" : "is named", name->name);
	diag_suggest(diag, name->name, &names);
}

static void add_named_sites(const struct request *request, struct diag *diag)
{
	struct probe_environment *environment = request->environment;
	const struct component *family = request->point->components.items, *name = family + 1;
	syscall_choice_vec choices = syscall_choices(environment, name->name);

	if (!choices.count)
		report_unknown(environment->arena, diag, name);
	VEC_EACH(choice, &choices) {
		unsigned call = tap_forms[choice->index].call;

		if (request->is_return && tap_calls[call].result == TAP_RESULT_NEVER) {
			if (choices.count == 1)
				diag_error(diag, name->location,
					   "%s never returns; probe its entry", choice->name);
		} else if (request->point->is_optional && !syscall_presence(environment, call)) {
			diag_error(diag, name->location, "%s has no system call %s",
				   environment->target->arch->name, choice->name);
		} else {
			const char *point =
				arena_printf(environment->arena, "%s.%s%s", family->name,
					     choice->name, request->is_return ? ".return" : "");

			add_site(request, choice, point)->is_named = !text_is_glob(name->name);
		}
	}
}

static const struct syscall_choice every_call = { .selection = TAP_SELECT_ALL };

static void resolve(struct probe_environment *environment, struct diag *diag,
		    const struct probe_point *point, match_vec *matches)
{
	bool is_any = text_equal(point->components.items[0].name, "syscall_any");
	size_t after_name = is_any ? 1 : 2;
	struct request request = { environment, &syscall_provider, point, false, matches };

	request.is_return = point->components.count > after_name &&
			    text_equal(point->components.items[after_name].name, "return");
	if (!target_can_trace(environment, diag, point))
		return;
	if (is_any)
		add_site(&request, &every_call, point_text(environment->arena, point));
	else
		add_named_sites(&request, diag);
}

static void resolve_process(struct probe_environment *environment, struct diag *diag,
			    const struct probe_point *point, match_vec *matches)
{
	struct request request = { environment, &process_syscall_provider, point,
				   point_find(point, "return"), matches };
	filtered_point_vec filters = task_filters_for(environment, diag, point);

	if (!filters.count || !target_can_trace(environment, diag, point))
		return;
	VEC_EACH(filter, &filters) {
		const char *text = point_text(environment->arena, filter->point);

		add_site(&request, &every_call, text)->match->site.syscall.filter = filter->filter;
	}
}

static bool is_context_variable(const struct syscall_variable *variable)
{
	return variable->name[0] == '$';
}

/* SystemTap has no arguments at return, so scripts use those names for variables of their own. */
static bool yields(const struct syscall_match *match, const struct syscall_variable *variable)
{
	switch (variable->view) {
	case VIEW_NAME:
	case VIEW_KERNEL_NAME:
	case VIEW_CALL_NUMBER:
	case VIEW_RESULT:
		return false;
	case VIEW_RESULT_TEXT:
		return match->choice.selection == TAP_SELECT_ALL;
	default:
		return match->is_return || match->choice.selection == TAP_SELECT_ALL;
	}
}

static ready_local_vec locals(const struct lookup *lookup)
{
	const struct syscall_match *match = lookup->match->data;
	ready_local_vec list = { 0 };

	VEC_EACH(variable, &match->variables)
		if (!is_context_variable(variable))
			VEC_PUSH(lookup->maker.arena, &list,
				 (struct ready_local){ variable->name,
						       syscall_variable_type(variable),
						       yields(match, variable) });
	return list;
}

static struct node *local(const struct lookup *lookup, const char *name)
{
	const struct syscall_match *match = lookup->match->data;

	if (match->choice.shows_own_name && text_equal(name, "name"))
		return node_string(lookup->maker, match->choice.name);
	VEC_EACH(variable, &match->variables)
		if (text_equal(variable->name, name))
			return syscall_variable_value(lookup->maker, variable);
	return NULL;
}

/* Under -g, what an nd_syscall probe assigns to an argument's variable is written back. */
static struct node *local_store(const struct lookup *lookup, const char *name)
{
	const struct syscall_match *match = lookup->match->data;

	if (!lookup->environment->guru || match->is_return ||
	    !text_equal(match->point->components.items[0].name, "nd_syscall"))
		return NULL;
	VEC_EACH(variable, &match->variables)
		if (text_equal(variable->name, name))
			return syscall_variable_update(lookup->maker, variable);
	return NULL;
}

static scope_variable_vec variables(const struct lookup *lookup)
{
	const struct syscall_match *match = lookup->match->data;
	scope_variable_vec list = { 0 };

	VEC_EACH(variable, &match->variables) {
		struct scope_variable listed = {
			.name = variable->name + 1,
			.is_parameter =
				variable->view != VIEW_CALL_NUMBER && variable->view != VIEW_RESULT,
			.is_available = true,
		};

		if (is_context_variable(variable))
			VEC_PUSH(lookup->maker.arena, &list, listed);
	}
	return list;
}

/* The tracepoints' own arguments are there too, unlisted, for scripts that knew of them. */
static const struct syscall_variable *find_variable(const struct syscall_match *match,
						    const char *name)
{
	static const struct syscall_variable of_tracepoints[] = {
		{ "$id", VIEW_CALL_NUMBER, 0, 0 },
		{ "$regs", VIEW_REGS, 0, 0 },
		{ "$ret", VIEW_RESULT, 0, 0 },
	};

	VEC_EACH(variable, &match->variables)
		if (is_context_variable(variable) && text_equal(variable->name + 1, name))
			return variable;
	for (size_t i = 0; i < ARRAY_LENGTH(of_tracepoints); i++)
		if (text_equal(of_tracepoints[i].name + 1, name) &&
		    (match->is_return || of_tracepoints[i].view != VIEW_RESULT))
			return &of_tracepoints[i];
	return NULL;
}

static bool report_missing(const struct lookup *lookup, const char *name)
{
	const struct syscall_match *match = lookup->match->data;
	struct arena *arena = lookup->maker.arena;
	string_vec names = { 0 };

	VEC_EACH(variable, &match->variables)
		VEC_PUSH(arena, &names, variable->name);
	diag_error(lookup->diag, lookup->maker.location, "%s has no $%s", lookup->match->site.point,
		   name);
	diag_note(lookup->diag, NULL, "it has %s", text_join(arena, &names, ", "));
	return false;
}

static bool variable(const struct lookup *lookup, const char *name, struct place *place)
{
	const struct syscall_variable *found = find_variable(lookup->match->data, name);

	if (!found)
		return report_missing(lookup, name);
	*place = (struct place){
		.kind = PLACE_VALUE,
		.node = syscall_variable_value(lookup->maker, found),
		.store = syscall_variable_store(lookup->maker, found),
	};
	if (found->view == VIEW_REGS) {
		const struct ctype *regs = debuginfo_type(
			lookup->environment->debuginfo, lookup->diag, "struct pt_regs", NULL, NULL);

		if (!regs)
			return false;
		place->type = ctype_pointer_to(regs);
	}
	return true;
}

static bool is_probed(const syscall_match_vec *matches, unsigned call)
{
	VEC_EACH(match, matches)
		if ((*match)->choice.selection == TAP_SELECT_CALL && (*match)->choice.index == call)
			return true;
	return false;
}

/* Says why a probe that is accepted may nonetheless stay silent. */
static void warn_if_unused(struct probe_environment *environment, const struct syscall_match *match)
{
	unsigned call = tap_forms[match->choice.index].call, successor = syscall_successor(call);
	enum syscall_presence presence = syscall_presence(environment, call);
	const char *arch = environment->target->arch->name, *name = tap_forms[call].name;
	const struct location *at = match->point->location;

	if (!at || at->source->is_library || match->choice.compat_only ||
	    (successor && is_probed(all_matches(environment), successor)))
		return;
	const char *remedy = !successor
				     ? ""
				     : arena_printf(environment->arena, "; native programs use %s",
						    tap_forms[successor].name);

	if (presence == SYSCALL_ABSENT)
		diag_warning(environment->log, at,
			     "%s has no system call %s, so this probe never fires%s", arch, name,
			     remedy);
	else if (presence == SYSCALL_COMPAT_ONLY && !match->point->is_optional)
		diag_warning(environment->log, at, "on %s only 32-bit programs call %s%s", arch,
			     name, remedy);
	else if (presence == SYSCALL_NATIVE && call == TAP_SYS_open && !match->point->is_optional)
		diag_warning(
			environment->log, at,
			"few programs call open: those built with glibc use openat, so probe that too");
}

/* Numbers the probes, so that the runtime can tell when one names a call twice. */
static void number_probes(const struct program *program)
{
	const struct location *probe = NULL;
	unsigned number = 0;

	VEC_EACH(each, &program->sites) {
		struct site *site = *each;

		if (site->kind != SITE_SYSCALL)
			continue;
		number += site->handler->location != probe;
		probe = site->handler->location;
		site->syscall.probe = number;
	}
}

static void finish(struct probe_environment *environment, UNUSED struct diag *diag,
		   struct program *program)
{
	bool is_warned[TAP_FORM_COUNT] = { false };

	number_probes(program);
	VEC_EACH(each, all_matches(environment)) {
		const struct syscall_match *match = *each;

		if (match->is_named && !environment->is_listing &&
		    !is_warned[match->choice.index]) {
			is_warned[match->choice.index] = true;
			warn_if_unused(environment, match);
		}
	}
}

const struct provider syscall_provider = {
	.forms =
		(const char *const[]){
			"{syscall,nd_syscall,tp_syscall}.NAME[.return[.maxactive(N)]]",
			"syscall_any[.return]",
			NULL,
		},
	.resolve = resolve,
	.variable = variable,
	.variables = variables,
	.locals = locals,
	.local = local,
	.local_store = local_store,
	.finish = finish,
};

const struct provider process_syscall_provider = {
	.forms = (const char *const[]){ "{process,process(S),process(N)}.syscall[.return]", NULL },
	.resolve = resolve_process,
	.variable = variable,
	.variables = variables,
};

// SPDX-License-Identifier: GPL-2.0-or-later
/* netfilter.hook(...).pf(...), with the names that the kernel's headers give their numbers. */
#include <limits.h>
#include <stdlib.h>

#include "common/text.h"
#include "provider/requirements.h"

enum {
	MOST_HOOKS = 5
};

extern const struct provider netfilter_provider;

struct family {
	const char *name;
	int number;
	const char *option;
	const char *hook_prefixes[3];
	const char *hooks[MOST_HOOKS + 1]; /* by number */
};

#define ROUTING_HOOKS                                                             \
	{                                                                         \
		"PRE_ROUTING", "LOCAL_IN", "FORWARD", "LOCAL_OUT", "POST_ROUTING" \
	}

static const struct family families[] = {
	{ "NFPROTO_IPV4", 2, "CONFIG_NETFILTER", { "NF_INET_", "NF_IP_" }, ROUTING_HOOKS },
	{ "NFPROTO_IPV6", 10, "CONFIG_NETFILTER", { "NF_INET_", "NF_IP6_" }, ROUTING_HOOKS },
	{ "NFPROTO_ARP",
	  3,
	  "CONFIG_NETFILTER_FAMILY_ARP",
	  { "NF_ARP_" },
	  { "IN", "OUT", "FORWARD" } },
	{ "NFPROTO_BRIDGE", 7, "CONFIG_NETFILTER_FAMILY_BRIDGE", { "NF_BR_" }, ROUTING_HOOKS },
};

/* Each follows NF_IP_PRI_ or NF_IP6_PRI_. */
static const struct {
	const char *name;
	int value;
} priorities[] = {
	{ "FIRST", INT_MIN },
	{ "RAW_BEFORE_DEFRAG", -450 },
	{ "CONNTRACK_DEFRAG", -400 },
	{ "RAW", -300 },
	{ "SELINUX_FIRST", -225 },
	{ "CONNTRACK", -200 },
	{ "MANGLE", -150 },
	{ "NAT_DST", -100 },
	{ "FILTER", 0 },
	{ "SECURITY", 50 },
	{ "NAT_SRC", 100 },
	{ "SELINUX_LAST", 225 },
	{ "CONNTRACK_HELPER", 300 },
	{ "CONNTRACK_CONFIRM", INT_MAX },
	{ "LAST", INT_MAX },
};

static const struct {
	const char *name;
	const char *points_at;
} context_variables[] = {
	[TAP_NETFILTER_HOOKNUM] = { "hooknum", NULL },
	[TAP_NETFILTER_SKB] = { "skb", "struct sk_buff" },
	[TAP_NETFILTER_IN] = { "in", "struct net_device" },
	[TAP_NETFILTER_OUT] = { "out", "struct net_device" },
	[TAP_NETFILTER_VERDICT] = { "verdict", NULL },
};

static bool read_int(const char *text, int *number)
{
	char *end;
	long long value = strtoll(text, &end, 0);

	*number = (int)value;
	return end > text && !*end && value == *number;
}

static const struct family *find_family(struct diag *diag, const struct component *pf)
{
	int number = 0;

	for (size_t i = 0; i < ARRAY_LENGTH(families); i++)
		if (text_equal(pf->argument->text, families[i].name) ||
		    (read_int(pf->argument->text, &number) && number == families[i].number))
			return &families[i];
	diag_error(
		diag, pf->location,
		"the protocol family must be NFPROTO_IPV4, NFPROTO_IPV6, NFPROTO_ARP or NFPROTO_BRIDGE");
	return NULL;
}

static bool find_hook(struct diag *diag, const struct family *family, const struct component *hook,
		      int *number)
{
	const char *text = hook->argument->text;
	string_vec names = { 0 };
	int given;

	for (*number = 0; family->hooks[*number]; ++*number) {
		if (read_int(text, &given) && given == *number)
			return true;
		for (const char *const *prefix = family->hook_prefixes; *prefix; prefix++)
			if (text_starts_with(text, *prefix) &&
			    text_equal(text + strlen(*prefix), family->hooks[*number]))
				return true;
		VEC_PUSH(diag->arena, &names,
			 arena_printf(diag->arena, "%s%s", family->hook_prefixes[0],
				      family->hooks[*number]));
	}
	return diag_error(diag, hook->location, "the hooks of %s are %s", family->name,
			  text_join(diag->arena, &names, ", "));
}

static bool find_priority(struct diag *diag, const struct component *priority, int *value)
{
	const char *text = priority ? priority->argument->text : "0";

	if (read_int(text, value))
		return true;
	if (text_starts_with(text, "NF_IP_PRI_") || text_starts_with(text, "NF_IP6_PRI_")) {
		for (size_t i = 0; i < ARRAY_LENGTH(priorities); i++) {
			*value = priorities[i].value;
			if (text_equal(strstr(text, "PRI_") + strlen("PRI_"), priorities[i].name))
				return true;
		}
	}
	return diag_error(diag, priority->location,
			  "a priority is an int, or a name such as NF_IP_PRI_FILTER");
}

static void resolve(struct probe_environment *environment, struct diag *diag,
		    const struct probe_point *point, match_vec *matches)
{
	struct arena *arena = environment->arena;
	const struct family *family = find_family(diag, point_find(point, "pf"));
	int hook, priority;

	if (!family || !find_hook(diag, family, point_find(point, "hook"), &hook) ||
	    !find_priority(diag, point_find(point, "priority"), &priority) ||
	    !provider_require_config(environment, diag, point, family->option))
		return;
	match_add(environment, matches, &netfilter_provider, SITE_NETFILTER,
		  point_text(arena, point))
		->site.netfilter = (struct netfilter_site){ family->number, hook, priority };
}

/* NULL leaves a plain number, which is still good for @cast. */
static const struct ctype *variable_type(const struct lookup *lookup, size_t which)
{
	struct diag held = { .arena = lookup->maker.arena };
	const char *name = context_variables[which].points_at;
	const struct ctype *type =
		name ? debuginfo_type(lookup->environment->debuginfo, &held, name, "kernel", NULL)
		     : NULL;

	return type ? ctype_pointer_to(type) : NULL;
}

static bool variable(const struct lookup *lookup, const char *name, struct place *place)
{
	for (size_t i = 0; i < ARRAY_LENGTH(context_variables); i++) {
		if (!text_equal(name, context_variables[i].name))
			continue;
		struct node *which = node_number(lookup->maker, i);

		*place = (struct place){
			.kind = PLACE_VALUE,
			.type = variable_type(lookup, i),
			.node = node_intrinsic(lookup->maker, INTRINSIC_NETFILTER_VARIABLE,
					       NODE_KIDS(which)),
		};
		if (i == TAP_NETFILTER_VERDICT)
			place->store = node_intrinsic(lookup->maker,
						      INTRINSIC_NETFILTER_SET_VERDICT, 0, NULL);
		return true;
	}
	return diag_error(
		lookup->diag, lookup->maker.location,
		"a netfilter probe has $hooknum, $skb, $in, $out and $verdict, but no $%s", name);
}

static scope_variable_vec variables(const struct lookup *lookup)
{
	scope_variable_vec all = { 0 };

	for (size_t i = 0; i < ARRAY_LENGTH(context_variables); i++)
		VEC_PUSH(lookup->maker.arena, &all,
			 (struct scope_variable){ context_variables[i].name,
						  variable_type(lookup, i), true, true });
	return all;
}

const struct provider netfilter_provider = {
	.forms = (const char *const[]){ "netfilter.{hook(S).pf(S),pf(S).hook(S)}[.priority(S)]",
					NULL },
	.resolve = resolve,
	.variable = variable,
	.variables = variables,
};

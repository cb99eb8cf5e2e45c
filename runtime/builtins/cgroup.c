// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The current task's control group, in the unified hierarchy. The kernel's own functions for paths
 * take locks, so the names are read here. A group and its ancestors last for an RCU grace period.
 */
// needs: data/string
#include <linux/cgroup.h>
#include <linux/ctype.h>

#include "builtins/guarded.h"
#include "tap/string.h"

#ifdef CONFIG_CGROUPS

enum {
	CONTAINER_ID_LENGTH = 64,
	MOST_LEVELS = 256,
};

static bool has_matched;

static struct cgroup *group_of(const struct tap_context *c)
{
	return rcu_dereference(c->task->cgroups)->dfl_cgrp;
}

/* NULL for the root, which has no name. */
static struct cgroup *named(struct cgroup *group)
{
	return group && group->level && group->level < MOST_LEVELS ? group : NULL;
}

#define EACH_LEVEL(group, first) \
	for (struct cgroup *group = named(first); group; group = named(cgroup_parent(group)))

/* The first version of control groups lets them be renamed. `to` has NAME_MAX + 1 bytes. */
static size_t copy_name(char *to, const struct cgroup *group)
{
	long length = tap_peek_string(TAP_KERNEL, to, (unsigned long)READ_ONCE(group->kn->name),
				      NAME_MAX + 1);

	to[max(length, 0L)] = '\0';
	return max(length, 0L);
}

int64_t tap_fn_cgroup_id(struct tap_context *c)
{
	rcu_read_lock();
	u64 id = cgroup_ino(group_of(c));

	rcu_read_unlock();
	return id;
}

/* The path is built from its end. */
const char *tap_fn_cgroup_path(struct tap_context *c, char *out)
{
	char *name = c->scratch, *path = c->scratch + TAP_SCRATCH_SIZE - 1;

	*path = '\0';
	rcu_read_lock();
	EACH_LEVEL(group, group_of(c))
	{
		size_t length = copy_name(name, group);

		if (path - length - 1 <= name + NAME_MAX) {
			tap_fail(c, "the path of the current control group is too long");
			break;
		}
		path = memcpy(path - length, name, length);
		*--path = '/';
	}
	rcu_read_unlock();
	return tap_string_copy(c, out, *path ? path : "/");
}

/* "ID", "docker-ID.scope", "libpod-ID" and the like; but not a monitor, as in "crio-conmon-ID". */
static const char *id_in(char *name)
{
	size_t length;

	if (str_has_prefix(name, "lxc.payload."))
		return name + strlen("lxc.payload.");
	length = strlen(name);
	if (length > strlen(".scope") && !strcmp(name + length - strlen(".scope"), ".scope"))
		name[length -= strlen(".scope")] = '\0';
	if (length < CONTAINER_ID_LENGTH || strstr(name, "conmon-"))
		return NULL;

	const char *id = name + length - CONTAINER_ID_LENGTH;

	return strspn(id, "0123456789abcdef") == CONTAINER_ID_LENGTH &&
			       (id == name || !isalnum(id[-1]))
		       ? id
		       : NULL;
}

static const char *container_of_group(struct tap_context *c, struct cgroup *innermost)
{
	EACH_LEVEL(group, innermost)
	{
		const char *id = copy_name(c->scratch, group) ? id_in(c->scratch) : NULL;

		if (id)
			return id;
	}
	return NULL;
}

/* An older system has its containers only in the hierarchies of single controllers. */
const char *tap_fn_container_id(struct tap_context *c, char *out)
{
	rcu_read_lock();
	const struct css_set *groups = rcu_dereference(c->task->cgroups);
	const char *id = container_of_group(c, groups->dfl_cgrp);

	for (int i = 0; !id && i < CGROUP_SUBSYS_COUNT; i++) {
		const struct cgroup_subsys_state *state = READ_ONCE(groups->subsys[i]);

		if (state && state->cgroup->root != groups->dfl_cgrp->root)
			id = container_of_group(c, state->cgroup);
	}
	rcu_read_unlock();
	return tap_string_copy(c, out, id ?: "");
}

/* `path` is "/a/b", or "" for the root. By names, so that a group may come and go. */
static bool is_within(struct tap_context *c, struct cgroup *innermost, const char *path)
{
	const char *end = path;
	int level = 0;

	for (; *end; end++)
		level += *end == '/';
	if (innermost->level < level)
		return false;
	EACH_LEVEL(group, innermost)
	{
		if (group->level > level)
			continue;

		size_t length = copy_name(c->scratch, group);

		if (end - path <= length || end[-length - 1] != '/' ||
		    memcmp(end - length, c->scratch, length) != 0)
			return false;
		end -= length + 1;
	}
	return end == path;
}

int64_t tap_fn___is_in_cgroup(struct tap_context *c, const char *path)
{
	rcu_read_lock();
	bool is_in = is_within(c, group_of(c), path);

	rcu_read_unlock();
	if (is_in && !READ_ONCE(has_matched))
		WRITE_ONCE(has_matched, true);
	return is_in;
}

/* The look-up may sleep, and so is for begin and end probes. */
int64_t tap_fn___cgroup_is_known(struct tap_context *c, const char *path)
{
	struct cgroup *group = has_matched || irqs_disabled() ? NULL : cgroup_get_from_path(path);
	bool is_known = has_matched;

	if (!IS_ERR_OR_NULL(group)) {
		is_known = is_within(c, group, path);
		cgroup_put(group);
	}
	return is_known;
}

#else

static int64_t refuse(struct tap_context *c)
{
	tap_fail(c, "this kernel has no control groups; it needs CONFIG_CGROUPS");
	return 0;
}

int64_t tap_fn_cgroup_id(struct tap_context *c)
{
	return refuse(c);
}

const char *tap_fn_cgroup_path(struct tap_context *c, char *out)
{
	refuse(c);
	return "";
}

const char *tap_fn_container_id(struct tap_context *c, char *out)
{
	return "";
}

int64_t tap_fn___is_in_cgroup(struct tap_context *c, const char *path)
{
	return false;
}

int64_t tap_fn___cgroup_is_known(struct tap_context *c, const char *path)
{
	return refuse(c);
}

#endif

// SPDX-License-Identifier: GPL-2.0-or-later
/* The built-ins of tapsets/core/session.stp. */
#include "compat/module_size.h"
#include "core/internal.h"

void tap_fn_exit(struct tap_context *c)
{
	tap_request_stop();
}

void tap_fn_abort(struct tap_context *c)
{
	tap_request_stop();
	tap_abandon_handler(c);
}

void tap_fn_error(struct tap_context *c, const char *message)
{
	tap_fail(c, "%s", message);
}

void tap_fn_warn(struct tap_context *c, const char *message)
{
	tap_print_message(c, TAP_RECORD_WARNING, message);
}

void tap_fn_system(struct tap_context *c, const char *command)
{
	tap_print_message(c, TAP_RECORD_SYSTEM, command);
}

void tap_fn_switch_file(struct tap_context *c)
{
	tap_print_message(c, TAP_RECORD_SWITCH_FILE, "");
}

static const char *tap_cut_to_string(struct tap_context *c, char *out, const char *text)
{
	if (strscpy(out, text ?: "", tap_string_size) < 0)
		tap_note_truncation(c);
	return out;
}

static const char *tap_site_name(struct tap_context *c, char *out, const char *name)
{
	return name && !tap_script.has_long_names ? name : tap_cut_to_string(c, out, name);
}

const char *tap_fn_pp(struct tap_context *c, char *out)
{
	return tap_site_name(c, out, c->site->point);
}

const char *tap_fn_pn(struct tap_context *c, char *out)
{
	return tap_site_name(c, out, c->site->name);
}

const char *tap_fn_ppfunc(struct tap_context *c, char *out)
{
	return tap_site_name(c, out, c->site->function);
}

int64_t tap_fn_target(struct tap_context *c)
{
	return tap_session.target_pid;
}

int64_t tap_fn_stp_pid(struct tap_context *c)
{
	return tap_session.staprun_pid;
}

int64_t tap_fn_remote_id(struct tap_context *c)
{
	return tap_session.settings.remote_id;
}

const char *tap_fn_remote_uri(struct tap_context *c, char *out)
{
	return tap_cut_to_string(c, out, tap_session.settings.remote_uri);
}

int64_t tap_fn_tz_gmtoff(struct tap_context *c)
{
	return tap_session.settings.seconds_west;
}

const char *tap_fn_tz_name(struct tap_context *c, char *out)
{
	return tap_cut_to_string(c, out, tap_session.settings.zone_name);
}

const char *tap_fn_module_name(struct tap_context *c, char *out)
{
	return tap_cut_to_string(c, out, THIS_MODULE->name);
}

const char *tap_fn_module_size(struct tap_context *c, char *out)
{
	unsigned text, whole;

	tap_module_sizes(THIS_MODULE, &text, &whole);
	snprintf(out, tap_string_size, "%udata/%utext/%lluctx kb", (whole - text) >> 10, text >> 10,
		 (uint64_t)tap_script.frame_size * num_possible_cpus() >> 10);
	return out;
}

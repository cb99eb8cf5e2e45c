// SPDX-License-Identifier: GPL-2.0-or-later
/* Signs a module with the kernel tree's own sign-file. */
#include "backend/module/build/paths.h"

#include <errno.h>
#include <unistd.h>

#include "common/file.h"
#include "common/text.h"

static const char *readable(struct diag *diag, const char *what, const char *path)
{
	const char *resolved = path_resolve(diag->arena, path);

	if (resolved && access(resolved, R_OK) == 0)
		return resolved;
	diag_error(diag, NULL, "cannot read the signing %s %s: %s", what, path, strerror(errno));
	return NULL;
}

bool sign_module(const struct build *build)
{
	struct diag *diag = build->diag;
	struct arena *arena = diag->arena;
	const struct build_request *request = build->request;
	const char *program = path_join(arena, build->target->build_tree, "scripts/sign-file");
	const char *hash = target_config(build->target, "CONFIG_MODULE_SIG_HASH") ?: "sha256";
	struct subprocess signer = { .input = SUBPROCESS_NULL };
	struct buffer log = { .arena = arena };

	const char *key = text_starts_with(request->sign_key, "pkcs11:")
				  ? request->sign_key
				  : readable(diag, "key", request->sign_key);
	const char *certificate =
		key ? readable(diag, "certificate", request->sign_certificate) : NULL;

	if (!certificate)
		return false;
	if (access(program, X_OK) != 0) {
		diag_error(diag, NULL, "cannot sign the module: %s is missing", program);
		diag_note(
			diag, NULL,
			"a kernel configured with CONFIG_MODULE_SIG builds it with 'make scripts'");
		return false;
	}
	subprocess_add(arena, &signer, program, hash, key, certificate, build->module, NULL);
	if (tool_run(diag, &signer, &log))
		return true;
	tool_failed(diag, build->target, "cannot sign the module", buffer_text(&log));
	diag_note(
		diag, NULL,
		"--sign-key takes a PEM private key, with any passphrase in KBUILD_SIGN_PIN, and --sign-cert its X.509 certificate");
	return false;
}

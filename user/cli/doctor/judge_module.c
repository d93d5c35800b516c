// SPDX-License-Identifier: MIT
/* Is the test module there, of the right version, and would the kernel take it? */
#include <string.h>

#include "diagnosis.h"
#include "judge/packages.h"

#define INSTALL "run 'make && sudo make install'"
#define ENROL "enrol the key with 'sudo mokutil --import %s', and reboot"

static void judge_loaded(struct pp_remark *remark, const struct pp_machine *facts)
{
	const struct pp_module_facts *module = &facts->module;

	if (!module->open_error) {
		pp_say(remark, PP_STATUS_OK, "loaded, with ABI version %d", PEERPROBE_ABI_VERSION);
	} else if (module->open_error == -EPERM && facts->stack.is_root) {
		pp_say(remark, PP_STATUS_PROBLEM, "loaded, but root may not open it here");
		pp_advise(remark, "give the container CAP_SYS_ADMIN and '--device /dev/peerprobe'");
	} else if (module->open_error == -EPERM) {
		pp_say(remark, PP_STATUS_UNKNOWN, "loaded, but only root may ask for its version");
		pp_advise(remark, "run '%s doctor'", facts->as_root);
	} else if (module->open_error == -ENOPKG) {
		pp_say(remark, PP_STATUS_PROBLEM, "loaded, but there is no /dev/peerprobe");
		pp_advise(remark, "mount devtmpfs; give a container '--device /dev/peerprobe'");
	} else if (pp_is_exhaustion(module->open_error)) {
		pp_say_error(remark, PP_STATUS_PROBLEM, pp_strerror(module->open_error));
	} else {
		pp_say_error(remark, PP_STATUS_PROBLEM, module->open_message);
	}
}

static void advise_install(struct pp_remark *remark, const struct pp_machine *facts)
{
	enum pp_distribution distribution = facts->stack.distribution;
	const char *build = INSTALL;

	if (facts->module.by_dkms)
		build = "run 'sudo dkms autoinstall', and read its log if that fails";
	else if (distribution == PP_DEBIAN)
		build = INSTALL ", or install peerprobe-dkms";

	if (facts->module.has_headers)
		pp_advise(remark, "%s", build);
	else
		pp_advise(remark, "install %s; then %s",
			  pp_kernel_headers_name(distribution, facts->kernel.release).text, build);
}

static void judge_installed(struct pp_remark *remark, const struct pp_machine *facts)
{
	const struct pp_module_facts *module = &facts->module;
	const char *release = facts->kernel.release;

	if (*module->built_for && strcmp(module->built_for, release) != 0) {
		pp_say(remark, PP_STATUS_PROBLEM, "it was built for Linux %s, and this is %s",
		       module->built_for, release);
		advise_install(remark, facts);
	} else if (!*module->path) {
		pp_say(remark, PP_STATUS_PROBLEM, "it is neither loaded nor installed");
		advise_install(remark, facts);
	} else if (module->loading_disabled) {
		pp_say(remark, PP_STATUS_PROBLEM, "kernel.modules_disabled forbids loading it");
		pp_advise(remark, "reboot, and load it before that is set");
	} else {
		pp_say(remark, PP_STATUS_OK, "installed as %s", module->path);
		pp_explain(remark, "not loaded yet: '%s check' does that", facts->as_root);
	}
}

static void advise_signing(struct pp_remark *remark, const struct pp_module_facts *module)
{
	bool may_be_signed = *module->path && module->is_signed != PP_NO;
	const char *lead = may_be_signed ? "try 'sudo modprobe peerprobe'; if it is rejected, " :
					   "";

	/* The kernel takes no key from mokutil unless Secure Boot vouches for the list. */
	if (!module->secure_boot)
		pp_advise(remark,
			  "%sboot without %s, or sign it with a key that is built into the kernel",
			  lead, module->locked_down ? "lockdown" : "module.sig_enforce");
	else if (module->enrolled)
		pp_advise(remark, "%shave DKMS build it again, since its key is enrolled", lead);
	else if (*module->certificate)
		pp_advise(remark, "%s%s" ENROL, lead,
			  *module->path && !may_be_signed ? "have DKMS build it again, " : "",
			  module->certificate);
	else if (may_be_signed)
		pp_advise(remark, "%s" ENROL, lead, "CERTIFICATE");
	else
		pp_advise(remark, "build it with '%s', install it, " ENROL,
			  "make SIGN_KEY=mok.key SIGN_CERT=mok.der", "mok.der");
}

/* Secure Boot itself enforces nothing: distributions answer it with one of the other two. */
static void judge_signature(struct pp_diagnosis *diagnosis)
{
	const struct pp_module_facts *module = &diagnosis->facts->module;
	struct pp_remark *remark;
	const char *enforcer;

	if (!module->locked_down && !module->signature_enforced)
		return;
	enforcer = module->locked_down ? "kernel lockdown" : "module.sig_enforce";
	if (module->secure_boot)
		enforcer = "Secure Boot";

	remark = pp_remark(diagnosis, "module/signature");
	if (module->secure_boot && module->enrolled && module->is_signed != PP_NO) {
		pp_say(remark, PP_STATUS_OK, "DKMS signs it with an enrolled key, as %s demands",
		       enforcer);
		return;
	}
	advise_signing(remark, module);
	if (!*module->path) {
		pp_say(remark, PP_STATUS_WARNING, "%s will refuse it unless it is signed",
		       enforcer);
	} else if (module->is_signed == PP_NO) {
		pp_say(remark, PP_STATUS_PROBLEM, "%s refuses it, since it is not signed",
		       enforcer);
	} else {
		pp_say(remark, PP_STATUS_UNKNOWN, "%s takes it only if %s", enforcer,
		       module->is_signed ? "the key that signed it is enrolled" :
					   "it is signed with an enrolled key");
		pp_explain(remark, "'modinfo -F signer peerprobe' names the key");
	}
}

void pp_judge_module(struct pp_diagnosis *diagnosis)
{
	struct pp_remark *remark = pp_remark(diagnosis, "module/state");

	if (diagnosis->facts->module.loaded) {
		judge_loaded(remark, diagnosis->facts);
	} else {
		judge_installed(remark, diagnosis->facts);
		judge_signature(diagnosis);
	}
	while (remark && remark->status != PP_STATUS_PROBLEM)
		remark = remark->next;
	diagnosis->module_is_ready = !remark;
}

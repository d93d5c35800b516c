// SPDX-License-Identifier: MIT
/* Is the test module there, of the right version, and would the kernel take it? */
#include <string.h>

#include "diagnosis.h"

#define INSTALL "'make && sudo make install'"
#define ENROL "enrol the key with 'sudo mokutil --import mok.der', and reboot"

static void judge_loaded(struct pp_remark *remark, const struct pp_module_facts *module)
{
	if (!module->open_error) {
		pp_say(remark, PP_STATUS_OK, "loaded, with ABI version %d", PEERPROBE_ABI_VERSION);
	} else if (module->open_error == -EPERM) {
		pp_say(remark, PP_STATUS_UNKNOWN, "loaded, but only root may ask for its version");
		pp_advise(remark, "run 'sudo peerprobe doctor'");
	} else if (module->open_error == -ENOPKG) {
		pp_say(remark, PP_STATUS_PROBLEM, "loaded, but there is no /dev/peerprobe");
		pp_advise(remark, "mount devtmpfs; give a container '--device /dev/peerprobe'");
	} else {
		pp_say_error(remark, PP_STATUS_PROBLEM, module->open_message);
	}
}

static void advise_install(struct pp_remark *remark, const struct pp_machine *facts)
{
	if (facts->module.has_headers)
		pp_advise(remark, "run " INSTALL ", or install the DKMS package");
	else
		pp_advise(remark, "install linux-headers-%s; then run " INSTALL ", %s",
			  facts->kernel.release, "or install the DKMS package");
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
		pp_explain(remark, "not loaded yet: 'sudo peerprobe check' does that");
	}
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
	pp_advise(remark,
		  "build it with 'make SIGN_KEY=mok.key SIGN_CERT=mok.der', install it, " ENROL);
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
		pp_advise(remark, "try 'sudo modprobe peerprobe'; if it is rejected, " ENROL);
	}
}

void pp_judge_module(struct pp_diagnosis *diagnosis)
{
	struct pp_remark *remark = pp_remark(diagnosis, "module/state");

	if (diagnosis->facts->module.loaded) {
		judge_loaded(remark, &diagnosis->facts->module);
		return;
	}
	judge_installed(remark, diagnosis->facts);
	judge_signature(diagnosis);
}

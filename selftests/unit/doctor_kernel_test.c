// SPDX-License-Identifier: GPL-2.0
/* The doctor's reasoning about the kernel's settings and the module. */
#include "doctor_fixture.h"

TEST_F(doctor, missing_kernel_options_are_named)
{
	put(at(CONFIG), "CONFIG_PCI=y\n# CONFIG_PCI_P2PDMA is not set\n");
	examine(self);
	EXPECT_ANSWER("no", 2);
	EXPECT_RESULT("kernel/p2pdma", "problem", "CONFIG_PCI_P2PDMA=y");
	EXPECT_RESULT("kernel/move-notify", "problem", "according to " CONFIG);
	EXPECT_RESULT(ROUTE, "warning", "CONFIG_PCI_P2PDMA");

	put(at("/proc/sys/kernel/osrelease"), "7.1.0\n");
	put(at("/lib/modules/7.1.0/config"), "CONFIG_PCI_P2PDMA=y\n");
	examine(self);
	EXPECT_RESULT("kernel/p2pdma", "ok", "CONFIG_PCI_P2PDMA");
	EXPECT_RESULT("kernel/move-notify", "ok", "7.1");
}

TEST_F(doctor, running_kernels_own_configuration_comes_first)
{
	char command[PATH_MAX + 64];

	snprintf(command, sizeof(command), "echo CONFIG_PCI_P2PDMA=y | gzip >%s",
		 at("/proc/config.gz"));
	ASSERT_EQ(0, system(command));
	examine(self);
	EXPECT_RESULT("kernel/p2pdma", "ok", "CONFIG_PCI_P2PDMA");
	EXPECT_RESULT("kernel/move-notify", "problem", "/proc/config.gz");
}

TEST_F(doctor, without_a_configuration_symbols_tell_a_part)
{
	unlink(at(CONFIG));
	examine(self);
	EXPECT_ANSWER("unknown", 0);
	put(at("/proc/kallsyms"), "0 T pci_p2pdma_distance_many\n0 T pci_scan_bus\n");
	examine(self);
	EXPECT_RESULT("kernel/p2pdma", "ok", "CONFIG_PCI_P2PDMA");
	EXPECT_RESULT("kernel/move-notify", "unknown", CONFIG);
	put(at("/proc/kallsyms"), "0 T pci_scan_bus\n");
	examine(self);
	EXPECT_RESULT("kernel/p2pdma", "problem", "/proc/kallsyms");
}

TEST_F(doctor, older_kernels_have_their_limits)
{
	examine(self);
	EXPECT_EQ(NULL, result_of(self, "gpu/" GPU "/pinning"));
	put(at("/proc/sys/kernel/osrelease"), "6.18.2\n");
	examine(self);
	EXPECT_RESULT("gpu/" GPU "/pinning", "warning", "6.19");
	EXPECT_RESULT("kernel/version", "ok", "6.18.2");
	put(at("/proc/sys/kernel/osrelease"), "5.15.0-91-generic\n");
	examine(self);
	EXPECT_RESULT("kernel/version", "warning", "older than 6.1");
}

TEST_F(doctor, missing_module_stops_the_test_but_not_peer_access)
{
	unlink(at(INSTALLED));
	examine(self);
	EXPECT_ANSWER("yes", 1);
	EXPECT_RESULT("module/state", "problem", "install linux-headers-" RELEASE);
	put(at("/lib/modules/" RELEASE "/build/Makefile"), "\n");
	examine(self);
	EXPECT_RESULT("module/state", "problem", "\"remedy\":\"run 'make");
}

TEST_F(doctor, module_for_another_kernel_is_named)
{
	put(at(INSTALLED), IMAGE("6.19.2"));
	examine(self);
	EXPECT_RESULT("module/state", "problem", "built for Linux 6.19.2, and this is " RELEASE);
	unlink(at(INSTALLED));
	put(at("/lib/modules/6.12.9/updates/dkms/peerprobe.ko.xz"), "xz");
	examine(self);
	EXPECT_RESULT("module/state", "problem", "built for Linux 6.12.9,");
}

TEST_F(doctor, loaded_module_that_does_not_open)
{
	static const struct {
		int err;
		const char *status;
		const char *words;
	} cases[] = {
		{ -EPROTO, "problem", "\"reason\":\"it has ABI version 9\"" },
		{ -EPERM, "unknown", "sudo peerprobe doctor" },
		{ -ENOPKG, "problem", "no /dev/peerprobe" },
	};

	put(at("/sys/module/peerprobe/refcnt"), "0\n");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		gather(self);
		self->facts.module.open_error = cases[i].err;
		SET_TEXT(self->facts.module.open_message, "it has ABI version 9; install both");
		judge(self, NULL, NULL);
		EXPECT_RESULT("module/state", cases[i].status, cases[i].words);
	}
}

static void turn_on_secure_boot(void)
{
	put_bytes(at("/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"),
		  "\6\0\0\0\1", 5);
}

TEST_F(doctor, secure_boot_refuses_an_unsigned_module)
{
	turn_on_secure_boot();
	put(at("/sys/kernel/security/lockdown"), "[none] integrity confidentiality\n");
	examine(self);
	EXPECT_ANSWER("yes", 0);

	put(at("/sys/kernel/security/lockdown"), "none [integrity] confidentiality\n");
	examine(self);
	EXPECT_RESULT("module/signature", "problem", "Secure Boot refuses it");

	put(at(INSTALLED), IMAGE(RELEASE) "~Module signature appended~\n");
	examine(self);
	EXPECT_RESULT("module/signature", "unknown", "the key that signed it");

	unlink(at(INSTALLED));
	examine(self);
	EXPECT_RESULT("module/signature", "warning", "mokutil --import");

	put(at(INSTALLED ".zst"), "zstd");
	examine(self);
	EXPECT_RESULT("module/signature", "unknown", "signed with an enrolled key");

	put(at("/sys/module/peerprobe/refcnt"), "0\n");
	examine(self);
	EXPECT_EQ(NULL, result_of(self, "module/signature"));
}

TEST_F(doctor, certificate_to_enrol_is_the_one_that_dkms_uses)
{
	turn_on_secure_boot();
	put(at("/sys/kernel/security/lockdown"), "none [integrity] confidentiality\n");
	unlink(at(INSTALLED));
	put(at("/lib/modules/" RELEASE "/updates/dkms/peerprobe.ko.zst"), "zstd");
	put(at("/var/lib/dkms/peerprobe/0.1.0/source"), "\n");
	put(at("/var/lib/shim-signed/mok/MOK.der"), "Ubuntu's");
	examine(self);
	EXPECT_RESULT("module/signature", "unknown", "--import /var/lib/shim-signed/mok/MOK.der'");
	put(at("/var/lib/dkms/mok.pub"), "its own");
	examine(self);
	EXPECT_RESULT("module/signature", "unknown", "--import /var/lib/dkms/mok.pub'");
	put(at("/etc/dkms/framework.conf"), "# mok_certificate=/example\n");
	put(at("/etc/dkms/framework.conf.d/site.conf"), "mok_certificate=\"/etc/site.der\"\n");
	put(at("/etc/site.der"), "the site's");
	put(at("/sys/firmware/efi/mok-variables/MokListRT"), "..Ubuntu's..");
	examine(self);
	EXPECT_RESULT("module/signature", "unknown", "--import /etc/site.der'");

	put(at("/sys/firmware/efi/mok-variables/MokListRT"), "..Ubuntu's..the site's..");
	examine(self);
	EXPECT_RESULT("module/signature", "ok", "an enrolled key");

	/* This one is not DKMS's. */
	put(at(INSTALLED), IMAGE(RELEASE));
	examine(self);
	EXPECT_RESULT("module/signature", "problem", "SIGN_KEY");
}

TEST_F(doctor, rhel_9_is_judged_by_what_it_has)
{
	put(at("/etc/os-release"), "ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\n");
	put(at("/proc/sys/kernel/osrelease"), "5.14.0-570.el9.x86_64\n");
	put(at("/proc/kallsyms"),
	    "0 T pci_p2pdma_distance_many\n0 T dma_buf_map_attachment_unlocked\n");
	ASSERT_EQ(0, symlink("/usr/local/bin/peerprobe", at("/proc/self/exe")));
	examine(self);
	EXPECT_RESULT("kernel/version", "ok", "backports");
	EXPECT_RESULT("module/state", "problem", "install kernel-devel-5.14.0-570.el9.x86_64;");
	EXPECT_NO_TEXT("peerprobe-dkms");

	put(at("/sys/module/peerprobe/refcnt"), "0\n");
	examine(self);
	EXPECT_TEXT("Next: sudo /usr/local/bin/peerprobe check\n");
	put(at("/etc/os-release"), "ID=debian\n");
	examine(self);
	EXPECT_TEXT("Next: sudo peerprobe check\n");
}

TEST_F(doctor, remedies_for_the_module_leave_out_what_is_already_so)
{
	unlink(at(INSTALLED));
	put(at("/var/lib/dkms/peerprobe/0.1.0/source"), "\n");
	put(at("/sys/module/module/parameters/sig_enforce"), "Y\n");
	examine(self);
	EXPECT_RESULT("module/state", "problem", "dkms autoinstall");
	EXPECT_RESULT("module/signature", "warning", "boot without module.sig_enforce");

	put(at("/sys/module/peerprobe/refcnt"), "0\n");
	unlink(at(CONFIG));
	gather(self);
	self->facts.module.open_error = -EPERM;
	self->facts.stack.is_root = true;
	judge(self, NULL, NULL);
	EXPECT_RESULT("module/state", "problem", "CAP_SYS_ADMIN");
	EXPECT_NO_TEXT("use sudo");
	EXPECT_NO_TEXT("load the module");
}

TEST_F(doctor, other_settings_refuse_the_module_too)
{
	put(at("/sys/module/module/parameters/sig_enforce"), "Y\n");
	put(at("/proc/sys/kernel/modules_disabled"), "1\n");
	examine(self);
	EXPECT_RESULT("module/signature", "problem", "module.sig_enforce refuses");
	EXPECT_RESULT("module/state", "problem", "modules_disabled");
}

TEST_F(doctor, yama_limits_ipc_only)
{
	static const char *const remedies[] = { NULL, "PR_SET_PTRACER", "grant CAP_SYS_PTRACE",
						"reboot" };

	examine(self);
	EXPECT_RESULT("yama/ptrace-scope", "ok", "not in use");
	for (int scope = 0; scope <= 3; scope++) {
		put(at("/proc/sys/kernel/yama/ptrace_scope"), "%d\n", scope);
		examine(self);
		EXPECT_RESULT("yama/ptrace-scope", scope ? "warning" : "ok",
			      remedies[scope] ?: "scope 0");
		EXPECT_ANSWER("yes", 0);
	}
}

TEST_HARNESS_MAIN

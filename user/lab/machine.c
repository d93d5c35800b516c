// SPDX-License-Identifier: MIT
/* The virtual machine: its hardware, and the QEMU process. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/util.h"
#include "lab.h"

#define QEMU "qemu-system-x86_64"
#define SCRATCH_DISK_SIZE (64 * MIB)
#define LAST_WORDS 4000

static const char *arguments[192] = { QEMU, "-nodefaults", "-no-user-config", "-no-reboot" };
static int argument_count = 4;
static int port_count;

static void add_argument(const char *argument)
{
	arguments[argument_count++] = argument;
}

#define add(option, ...) (add_argument(option), add_argument(format_string(__VA_ARGS__)))

static void add_core(const struct lab *lab, bool kvm)
{
	static const char *const iommu_parameters[] = {
		[IOMMU_ON] = "intel_iommu=on",
		[IOMMU_PASSTHROUGH] = "intel_iommu=on iommu=pt",
		[IOMMU_OFF] = "intel_iommu=off",
	};
	/* Emulated, the debug kernel takes 20 s over what is no stall at its usual speed. */
	const char *patience = strcmp(lab->kernel, "debug") ?
				       "" :
				       "watchdog_thresh=60 rcupdate.rcu_cpu_stall_timeout=120";

	add("-machine", "q35,sata=off,smbus=off,usb=off,i8042=off");
	add("-accel", "%s", kvm ? "kvm" : "tcg");
	/* Under an AMD Zen CPU, Linux allows every route through the host bridge. */
	add("-cpu", "max,la57=off%s",
	    lab->topology == TOPOLOGY_ZEN ? ",vendor=AuthenticAMD,family=25" : "");
	add("-smp", "2");
	/* Enough that some RAM lies above 4 GiB. */
	add("-m", "3G");
	add("-display", "none");
	add("-nic", "none");
	/* simgpu and simdma load only under this name, and reports say "simulated" by it. */
	add("-smbios", "type=1,manufacturer=peerprobe,product=peerprobe-lab");
	if (lab->iommu != IOMMU_OFF)
		add("-device", "intel-iommu,aw-bits=48,intremap=off");

	add("-kernel", "%s/vmlinuz", lab->boot);
	add("-initrd", "%s", lab->initramfs);
	/*
	 * maxcpus: before 8.1, QEMU can run stale code while another CPU patches it, as the kernel
	 * does all through its boot. Init starts the second CPU. The last three only save time.
	 */
	add("-append",
	    "console=ttyS0 loglevel=%d panic=-1 oops=panic printk.devkmsg=on no_timer_check %s %s %s",
	    lab->kernel_log ? 7 : 5, iommu_parameters[lab->iommu], patience,
	    "maxcpus=1 mitigations=off cryptomgr.notests init_on_alloc=0");
}

static void add_share(const char *tag, const char *path, bool writable)
{
	char escaped[2 * PATH_MAX], *next = escaped;

	for (; *path; path++) {
		*next++ = *path;
		if (*path == ',')
			*next++ = ',';
	}
	*next = '\0';
	add("-fsdev", "local,id=%s,path=%s,security_model=none,multidevs=remap,readonly=%s", tag,
	    escaped, writable ? "off" : "on");
	add("-device", "virtio-9p-pci,fsdev=%s,mount_tag=%s", tag, tag);
}

static void add_shares(const struct lab *lab)
{
	add_share(TAG_ROOT, lab->root, false);
	add_share(TAG_MODULES, format_string("%s/modules/", lab->boot), false);
	add_share(TAG_PREFIX, lab->prefix, false);
	if (lab->own_modules)
		add_share(TAG_OWN, lab->own_modules, false);
	for (int i = 0; i < lab->share_count; i++)
		add_share(format_string(TAG_SHARE, i), lab->shares[i].path,
			  lab->shares[i].writable);
}

/* Add a slot for one device, and return the number in its bus name. */
static int add_slot(const struct lab *lab)
{
	int slot = ++port_count;

	if (lab->topology != TOPOLOGY_SWITCH)
		add("-device", "pcie-root-port,id=slot%d,chassis=%d,addr=%x", slot, slot, 8 + slot);
	else
		add("-device", "xio3130-downstream,id=slot%d,bus=switch,chassis=%d", slot, slot);
	return slot;
}

static void add_devices_under_test(const struct lab *lab)
{
	int scratch = memfd_create("scratch", 0), slot;

	if (scratch < 0 || ftruncate(scratch, SCRATCH_DISK_SIZE))
		die("cannot make the DMA engine's scratch disk: %s", strerror(errno));

	if (lab->topology == TOPOLOGY_SWITCH) {
		add("-device", "pcie-root-port,id=uplink,chassis=0,addr=8");
		add("-device", "x3130-upstream,id=switch,bus=uplink");
	}

	slot = add_slot(lab);
	add("-drive", "if=none,id=scratch,format=raw,file=/proc/self/fd/%d,%s", scratch,
	    "file.locking=off,cache=unsafe");
	add("-device", "nvme,bus=slot%d,drive=scratch,serial=simdma,mdts=9,max_ioqpairs=4", slot);

	/* Stands for a NIC, or carries that of --nic. It has its own driver and no DMA channel. */
	slot = add_slot(lab);
	add("-device", "virtio-rng-pci,bus=slot%d,iommu_platform=on", slot);

	for (unsigned int gpu = 0; gpu < lab->gpus; gpu++) {
		slot = add_slot(lab);
		add("-object", "memory-backend-ram,id=vram%u,reserve=off,size=%" PRIu64, gpu,
		    lab->vram);
		add("-device", "ivshmem-plain,bus=slot%d,memdev=vram%u", slot, gpu);
	}
}

static void __attribute__((noreturn))
become_qemu(const struct lab *lab, bool kvm, int port, int console, int messages)
{
	/* Ctrl-C is for the command, and the guest must never outlive the launcher. */
	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
	dup2(messages, STDOUT_FILENO);
	dup2(messages, STDERR_FILENO);

	add_core(lab, kvm);
	add("-chardev", "file,id=console,path=/proc/self/fd/%d", dup(console));
	add("-serial", "chardev:console");
	add("-chardev", "socket,id=port,fd=%d", dup(port));
	add("-device", "virtio-serial-pci,max_ports=2,addr=1");
	add("-device", "virtserialport,chardev=port");
	add_devices_under_test(lab);
	add_shares(lab);

	execvp(QEMU, (char **)arguments);
	die("cannot run " QEMU " (%s): install qemu-system-x86", strerror(errno));
}

void machine_start(struct machine *machine, const struct lab *lab, bool kvm)
{
	int port[2], messages[2];

	if (lab->kernel_log)
		machine->console = open(lab->kernel_log, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC,
					0666);
	else
		machine->console = memfd_create("console", MFD_CLOEXEC);
	if (machine->console < 0)
		die("--kernel-log: cannot write '%s': %s", lab->kernel_log ?: "", strerror(errno));
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, port) || pipe2(messages, O_CLOEXEC))
		die("cannot connect to QEMU: %s", strerror(errno));

	machine->pid = fork();
	if (machine->pid < 0)
		die("cannot start QEMU: %s", strerror(errno));
	if (!machine->pid)
		become_qemu(lab, kvm, port[1], machine->console, messages[1]);

	close(port[1]);
	close(messages[1]);
	machine->port = port[0];
	machine->messages = messages[0];
	fcntl(machine->messages, F_SETFL, O_NONBLOCK);
}

void machine_stop(struct machine *machine)
{
	kill(machine->pid, SIGKILL);
	waitpid(machine->pid, NULL, 0);
	close(machine->port);
	close(machine->messages);
	close(machine->console);
}

/* What QEMU said, and the end of the kernel's console. */
void machine_show_last_words(const struct machine *machine)
{
	off_t end = lseek(machine->console, 0, SEEK_END);
	char text[LAST_WORDS];
	ssize_t length;

	length = pread(machine->console, text, LAST_WORDS, end > LAST_WORDS ? end - LAST_WORDS : 0);
	if (length > 0)
		write_all(STDERR_FILENO, text, length);
	while ((length = read(machine->messages, text, sizeof(text))) > 0)
		write_all(STDERR_FILENO, text, length);
}

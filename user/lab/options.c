// SPDX-License-Identifier: MIT
#include <errno.h>
#include <getopt.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../kmod/lab/simfault/kinds.h"
#include "base/parse.h"
#include "base/util.h"
#include "lab.h"

#define RUNTIME "libze_intel_gpu.so.1"
#define COMMAND_TIMEOUT 600
#define SHELL_TIMEOUT (8 * 3600)
#define MAX_TIMEOUT (7 * 24 * 3600)

static const char usage[] =
	"Usage: peerprobe-lab [OPTION...] [-- COMMAND...]\n"
	"Run COMMAND, or a shell, in a QEMU guest with a simulated GPU and a DMA peer.\n"
	"The current directory is there, read-only. The first value of an option is its default.\n"
	"\n"
	"  --gpu arc|max            the model that Intel's runtime is shown\n"
	"  --gpus N                 how many GPUs, 1 to 4\n"
	"  --vram SIZE              of each GPU: 2G, or a power of two from 256M to 64G\n"
	"  --nic                    add rxe0, a software RDMA device that takes dma-bufs\n"
	"  --kernel default|6.12|6.1|debug|DIR\n"
	"                           Debian's newest, Debian 12's, one with every checker on,\n"
	"                           or the one that was built in DIR\n"
	"  --runtime DIR            use Intel's runtime as it was built or installed in DIR\n"
	"  --module DIR             build the out-of-tree modules in DIR, and load them\n"
	"  --package NAME           add a package of Debian forky, or several with commas\n"
	"  --fault KIND             make the devices misbehave; 'list' names the kinds\n"
	"  --iommu on|pt|off        translating, passthrough or absent\n"
	"  --topology switch|split|zen\n"
	"                           GPU and peer behind one switch, on separate root ports with\n"
	"                           no route, or on those of an AMD Zen CPU, which has one\n"
	"  --rw DIR                 share DIR, writable, at the same path\n"
	"  --accel auto|kvm|tcg     KVM when it works, or one or the other\n"
	"  --timeout SECONDS        stop the guest after 600 seconds (8 hours for a shell)\n"
	"  --kernel-log FILE        keep the guest kernel's messages\n"
	"  --strict                 fail if the kernel logs a warning\n"
	"  --prepare                only download and build what the guest needs\n"
	"\n"
	"The exit status is COMMAND's; or 2 for a usage or set-up error, 124 for a time-out,\n"
	"125 if the guest crashed or, with --strict, its kernel warned.\n";

static const struct option options[] = { { "gpu", required_argument, NULL, 'g' },
					 { "gpus", required_argument, NULL, 'n' },
					 { "vram", required_argument, NULL, 'v' },
					 { "nic", no_argument, NULL, 'N' },
					 { "kernel", required_argument, NULL, 'k' },
					 { "runtime", required_argument, NULL, 'r' },
					 { "module", required_argument, NULL, 'm' },
					 { "package", required_argument, NULL, 'P' },
					 { "iommu", required_argument, NULL, 'i' },
					 { "topology", required_argument, NULL, 't' },
					 { "rw", required_argument, NULL, 'w' },
					 { "accel", required_argument, NULL, 'a' },
					 { "timeout", required_argument, NULL, 'T' },
					 { "kernel-log", required_argument, NULL, 'l' },
					 { "strict", no_argument, NULL, 's' },
					 { "prepare", no_argument, NULL, 'p' },
					 { "fault", required_argument, NULL, 'f' },
					 { "help", no_argument, NULL, 'h' },
					 {} };

static const char *const gpu_models[] = { "arc", "max", NULL };
static const char *const kernels[] = { "default", "6.12", "6.1", "debug", NULL };
/* checkpatch: MACRO_ARG_UNUSED, since each use of the list of kinds takes one column. */
#define FAULT_NAME(constant, name) name,
static const char *const faults[] = { SIMFAULT_KINDS(FAULT_NAME) NULL };
static const char *const iommu_modes[] = { "on", "pt", "off", NULL };
static const char *const topologies[] = { "switch", "split", "zen", NULL };
static const char *const accelerators[] = { "auto", "kvm", "tcg", NULL };

static int choice(const char *option, const char *const *names)
{
	int index = pp_parse_choice(optarg, names);

	if (index < 0)
		die("--%s: %s", option, peerprobe_error());
	return index;
}

static int count(const char *option, int max)
{
	int number = pp_parse_number(optarg, 1, max);

	if (number < 0)
		die("--%s: %s", option, peerprobe_error());
	return number;
}

static uint64_t vram_size(void)
{
	uint64_t size;

	if (pp_parse_size(optarg, &size))
		die("--vram: %s", peerprobe_error());
	if (size < 256 * MIB || size > 64 * GIB || (size & (size - 1)))
		die("--vram: '%s' cannot be a BAR; use a power of two from 256M to 64G", optarg);
	return size;
}

static const char *parse_kernel(void)
{
	struct stat status;

	if (pp_parse_choice(optarg, kernels) >= 0)
		return optarg;
	if (stat(optarg, &status) || !S_ISDIR(status.st_mode))
		die("--kernel: '%s' is not one of default, 6.12, 6.1, debug, or a directory",
		    optarg);
	return realpath(optarg, NULL);
}

static const char *parse_fault(void)
{
	if (!strcmp(optarg, "list")) {
		for (const char *const *name = faults; *name; name++)
			puts(*name);
		exit(0);
	}
	if (pp_parse_choice(optarg, faults) < 0)
		die("--fault: the lab cannot inject '%s'; see --fault list", optarg);
	return optarg;
}

/* The host's copy of one of these would replace the guest's system. */
static bool hides_guest_system(const char *path)
{
	static const char *const trees[] = { "/dev", "/proc", "/sys", "/usr/lib/x86_64-linux-gnu" };
	static const char *const directories[] = {
		"/",	      "/etc",	   "/run", "/usr", "/usr/bin", "/usr/lib",
		"/usr/lib64", "/usr/sbin", "/bin", "/lib", "/lib64",   "/sbin",
	};

	for (size_t i = 0; i < ARRAY_SIZE(directories); i++)
		if (!strcmp(path, directories[i]))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(trees); i++)
		if (pp_path_within(path, trees[i]) && !pp_path_within(path, "/dev/shm"))
			return true;
	return false;
}

static void add_share(struct lab *lab, char *path, bool writable)
{
	int at;

	for (int i = 0; i < lab->share_count; i++)
		if (lab->shares[i].writable && pp_path_within(path, lab->shares[i].path))
			return;
	if (writable && lab->share_count == MAX_WRITABLE_SHARES)
		die("--rw: at most %d directories; share one that holds several",
		    MAX_WRITABLE_SHARES);
	for (at = lab->share_count++; at && strcmp(lab->shares[at - 1].path, path) > 0; at--)
		lab->shares[at] = lab->shares[at - 1];
	lab->shares[at] = (struct share){ path, writable };
}

static void share_writable(struct lab *lab)
{
	char *path = realpath(optarg, NULL);
	struct stat status;

	if (!path || stat(path, &status) || !S_ISDIR(status.st_mode))
		die("--rw: '%s' is not a directory; create it first", optarg);
	if (hides_guest_system(path))
		die("--rw: %s would hide the guest's own; share another directory", path);
	add_share(lab, path, true);
}

static void share_current_directory(struct lab *lab)
{
	lab->directory = getcwd(NULL, 0);
	if (!lab->directory)
		die("the current directory is gone (%s); change to another", strerror(errno));
	if (hides_guest_system(lab->directory))
		lab->directory = "/";
	else
		add_share(lab, lab->directory, false);
}

/* Where CMake builds it, and where each kind of distribution has it installed. */
static char *parse_runtime(void)
{
	static const char *const places[] = { ".", "bin", "lib", "lib64", "lib/x86_64-linux-gnu" };
	char path[PATH_MAX], *library;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		snprintf(path, sizeof(path), "%s/%s/" RUNTIME, optarg, places[i]);
		library = realpath(path, NULL);
		if (library)
			return library;
	}
	die("--runtime: '%s' has no " RUNTIME "; name its build directory or prefix", optarg);
}

static void share_runtime(struct lab *lab)
{
	lab->runtime_directory = dirname(format_string("%s", lab->runtime));
	if (hides_guest_system(lab->runtime_directory))
		die("--runtime: %s would hide the guest's own; copy the runtime elsewhere",
		    lab->runtime_directory);
	/* They separate the entries of the loaders' lists. */
	if (strpbrk(lab->runtime, ",:;"))
		die("--runtime: the loader cannot take %s; use a path without ',', ':' or ';'",
		    lab->runtime);
	add_share(lab, lab->runtime_directory, false);
}

static bool has_file(const char *directory, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	return !access(path, F_OK);
}

static void add_module_source(struct lab *lab)
{
	char *path = realpath(optarg, NULL);

	if (!path || !has_file(path, "."))
		die("--module: '%s' is not a directory; name the one with the module's source code",
		    optarg);
	if (!has_file(path, "Kbuild") && !has_file(path, "Makefile"))
		die("--module: '%s' has no Kbuild or Makefile; write one that says %s", optarg,
		    "'obj-m += NAME.o'");
	if (has_file(path, "scripts/Kbuild.include"))
		die("--module: '%s' is a whole kernel; build it, and give it to --kernel", optarg);
	for (int i = 0; i < lab->module_source_count; i++) {
		if (!strcmp(path, lab->module_sources[i])) {
			free(path);
			return;
		}
	}
	if (lab->module_source_count == MAX_MODULE_SOURCES)
		die("--module: at most %d directories; let one Kbuild list several",
		    MAX_MODULE_SOURCES);
	lab->module_sources[lab->module_source_count++] = path;
}

/* Debian Policy's rule, which also keeps apt's options and patterns out. */
static bool is_package_name(const char *name)
{
	return strlen(name) >= 2 &&
	       !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789+-.")] &&
	       !strchr("+-.", name[0]);
}

static void add_packages(struct lab *lab)
{
	for (char *name; (name = strsep(&optarg, ","));) {
		if (!is_package_name(name))
			die("--package: '%s' is not a Debian package's name; %s", name,
			    "give one such as strace, with no version, or several with commas");
		lab->packages = format_string("%s %s", lab->packages, name);
	}
}

static void apply(struct lab *lab, int key, const char *name)
{
	switch (key) {
	case 'g':
		lab->gpu_model = gpu_models[choice(name, gpu_models)];
		break;
	case 'n':
		lab->gpus = count(name, MAX_GPUS);
		break;
	case 'v':
		lab->vram = vram_size();
		break;
	case 'N':
		lab->nic = true;
		break;
	case 'k':
		lab->kernel = parse_kernel();
		break;
	case 'r':
		lab->runtime = parse_runtime();
		break;
	case 'm':
		add_module_source(lab);
		break;
	case 'P':
		add_packages(lab);
		break;
	case 'f':
		lab->fault = parse_fault();
		break;
	case 'i':
		lab->iommu = choice(name, iommu_modes);
		break;
	case 't':
		lab->topology = choice(name, topologies);
		break;
	case 'w':
		share_writable(lab);
		break;
	case 'a':
		lab->accelerator = choice(name, accelerators);
		break;
	case 'T':
		lab->timeout = count(name, MAX_TIMEOUT);
		break;
	case 'l':
		lab->kernel_log = optarg;
		break;
	case 's':
		lab->strict = true;
		break;
	case 'p':
		lab->prepare_only = true;
		break;
	case 'h':
		fputs(usage, stdout);
		exit(0);
	}
}

void parse_options(struct lab *lab, int argc, char **argv)
{
	int key, index = 0;

	lab->gpu_model = gpu_models[0];
	lab->kernel = kernels[0];
	lab->packages = "";
	lab->gpus = 1;
	lab->vram = 2 * GIB;

	while ((key = getopt_long(argc, argv, "+:h", options, &index)) != -1) {
		if (key == ':')
			die("%s needs a value; see --help", argv[optind - 1]);
		if (key == '?')
			die("unknown option '%s'; see --help", argv[optind - 1]);
		apply(lab, key, options[index].name);
	}

	if (lab->fault && !strcmp(lab->kernel, "6.1"))
		die("--fault: Linux 6.1 has no simulated GPU; choose another --kernel");
	/* Whether a kernel in a directory can have it shows only when the modules are built. */
	if (lab->nic && lab->kernel[0] != '/' && strcmp(lab->kernel, "default"))
		die("--nic: the kernel '%s' cannot have the NIC; leave out --kernel", lab->kernel);
	if (optind < argc)
		lab->command = argv + optind;
	if (!lab->timeout)
		lab->timeout = lab->command ? COMMAND_TIMEOUT : SHELL_TIMEOUT;
	share_current_directory(lab);
	if (lab->runtime)
		share_runtime(lab);
}

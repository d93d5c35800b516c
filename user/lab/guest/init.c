// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/reboot.h>
#include <unistd.h>

#include "guest.h"

#define PORT_WAIT_MS 20000

int launcher = -1;

static void __attribute__((noreturn)) wait_for_launcher_to_stop_us(void)
{
	if (launcher >= 0)
		sleep(10);
	reboot(RB_POWER_OFF);
	_exit(1);
}

void give_up(const char *format, ...)
{
	char message[1280];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	/* The launcher shows the console too, so there the message would be a repeat. */
	if (frame_send_text(launcher, FRAME_FAILED, message))
		fprintf(stderr, "%s\n", message);
	wait_for_launcher_to_stop_us();
}

void must(bool ok, const char *format, ...)
{
	const char *cause = strerror(errno);
	char what[1024];
	va_list args;

	if (ok)
		return;
	va_start(args, format);
	vsnprintf(what, sizeof(what), format, args);
	va_end(args);
	give_up("the guest cannot %s: %s", what, cause);
}

/* The port appears some time after its driver has bound. */
static void open_port(void)
{
	for (int waited = 0; launcher < 0; waited++) {
		glob_t ports;

		must(waited < PORT_WAIT_MS, "find the launcher's port");
		if (!glob("/dev/vport*", 0, NULL, &ports))
			launcher = open(ports.gl_pathv[0], O_RDWR | O_CLOEXEC);
		globfree(&ports);
		if (launcher < 0)
			usleep(1000);
	}
}

static char *keep(const char *text)
{
	char *copy = strdup(text);

	must(copy, "store the job");
	return copy;
}

static void append(struct strings *list, const char *text)
{
	char **items = reallocarray(list->items, list->count + 2, sizeof(*items));

	must(items, "store the job");
	list->items = items;
	items[list->count++] = keep(text);
	items[list->count] = NULL;
}

static void receive_job(struct job *job)
{
	static struct frame frame;

	for (;;) {
		must(!frame_receive(launcher, &frame), "receive the job");
		switch (frame.type) {
		case FRAME_ARGUMENT:
			append(&job->arguments, frame.data);
			break;
		case FRAME_ENVIRONMENT:
			putenv(keep(frame.data));
			break;
		case FRAME_MODULE_OPTIONS:
			append(&job->module_options, frame.data);
			break;
		case FRAME_SHARE_WRITABLE:
			job->writable_shares |= 1UL << job->shares.count;
			append(&job->shares, frame.data);
			break;
		case FRAME_SHARE_READ_ONLY:
			append(&job->shares, frame.data);
			break;
		case FRAME_DIRECTORY:
			job->directory = keep(frame.data);
			break;
		case FRAME_NIC:
			job->nic = true;
			break;
		case FRAME_OWN_MODULES:
			job->own_modules = true;
			break;
		case FRAME_START:
			memcpy(&job->terminal, frame.data, sizeof(job->terminal));
			return;
		}
	}
}

int main(void)
{
	static struct job job;
	int kernel_log, status;

	if (getpid() != 1) {
		fputs("This is the init of peerprobe's lab. Run peerprobe-lab instead.\n", stderr);
		return 2;
	}

	mount_kernel_file_systems();
	kernel_log = kernel_log_open();
	load_modules(&job.module_options, true);
	open_port();
	frame_send(launcher, FRAME_BOOTED, NULL, 0);

	clearenv();
	receive_job(&job);
	load_modules(&job.module_options, false);
	enter_root(&job);
	if (job.nic)
		start_nic();
	start_second_cpu();
	sethostname("lab", strlen("lab"));
	if (job.own_modules)
		load_own_modules();

	status = run_command(&job, kernel_log);
	sync();
	kernel_log_report(kernel_log);
	frame_send(launcher, FRAME_EXITED, &status, sizeof(status));
	wait_for_launcher_to_stop_us();
}

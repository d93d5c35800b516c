/* SPDX-License-Identifier: MIT */
/*
 * The cases run in a process of their own, the runner, because a runtime that loses its GPU
 * crashes or hangs. The runner sends each result as it comes, so that none is lost with it.
 */
#ifndef PP_CHECK_RUNNER_H
#define PP_CHECK_RUNNER_H

#include "harness/check.h"

/* More than the head of a report with the most GPUs and peers. */
#define RUNNER_PACKET_SIZE (128 * KIB)

/* The first byte of a packet. Text follows it. */
enum runner_packet {
	RUNNER_HEAD = 'H', /* a report, in JSON, to which the results belong */
	RUNNER_RESULT = 'R', /* one of them, in JSON */
	RUNNER_COMPLETE = 'C', /* the last packet is one of these three */
	RUNNER_STOPPED = 'S',
	RUNNER_ERROR = 'E', /* why the check cannot be set up */
};

/* The whole life of the runner. It stops after the case at hand once @socket reads as ended. */
__attribute__((noreturn)) void run_cases(int socket, const struct pp_check_options *wanted);

#endif

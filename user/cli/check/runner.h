/* SPDX-License-Identifier: MIT */
/*
 * The cases run in a process of their own, the runner, because a runtime that loses its GPU
 * crashes or hangs. The runner says which case it begins, and sends each result as it comes, so
 * that nothing is lost with it.
 */
#ifndef PP_CHECK_RUNNER_H
#define PP_CHECK_RUNNER_H

#include "request.h"

/* More than the head of a report with the most GPUs and peers. */
#define RUNNER_PACKET_SIZE (128 * KIB)

/* The first byte of a packet. Text follows it. */
enum runner_packet {
	RUNNER_HEAD = 'H', /* a report, in JSON, to which the results belong */
	RUNNER_BEGIN = 'B', /* a case, in JSON; the runner then waits for an answer */
	RUNNER_RESULT = 'R', /* a result, in JSON */
	RUNNER_ROUND = 'O', /* the state of a soak after a round, in JSON */
	RUNNER_COMPLETE = 'C', /* the last packet is one of these three */
	RUNNER_STOPPED = 'S',
	RUNNER_ERROR = 'E', /* why the check cannot be set up */
};

/* The one byte of an answer. If the socket reads as ended instead, the run is stopped. */
enum runner_answer {
	RUNNER_GO_ON = 'g',
	RUNNER_TIME_IS_UP = 't',
};

/* The whole life of the runner. */
__attribute__((noreturn)) void run_cases(int socket, const struct check_request *request);

#endif

// SPDX-License-Identifier: MIT
#include <poll.h>

#include "base/wording.h"
#include "events.h"
#include "expect.h"
#include "links.h"
#include "recorder.h"
#include "report.h"
#include "rerun.h"
#include "soak.h"
#include "summary.h"

/* A soak would otherwise fill the kernel's log, and spend its time on the journal. */
#define MARK_INTERVAL_NS PP_NS_PER_SECOND
#define RESTART_INTERVAL_NS (UINT64_C(10) * PP_NS_PER_SECOND)
/* The kernel logs an error from a thread, a little after it happened. */
#define LATE_EVENTS_MS 20

static void describe_request(json_object *report, const struct check_request *request)
{
	pp_put_number(report, "seed", pp_known(request->options.plan.seed));
	rerun_describe(report);
	if (request->requires_p2p)
		pp_push_text(pp_put_array(report, "required"), "p2p");
	if (request->expectations)
		pp_put_shared(report, "expectations", request->expectations);
}

/* Opening a GPU can hang a machine too. */
static void announce(struct recorder *recorder)
{
	json_object *blank = pp_check_report_create(NULL);

	describe_request(blank, recorder->request);
	journal_start(&recorder->journal, recorder->output, blank);
	kernel_log_mark(&recorder->log, "started, with --seed %" PRId64,
			pp_get_number(blank, "seed"));
	json_object_put(blank);
}

void recorder_init(struct recorder *recorder, const struct check_request *request,
		   struct output *output)
{
	*recorder = (struct recorder){ request,
				       output,
				       .places = pp_new_object(),
				       .waiting = pp_new_array(),
				       .last_failure = pp_new_object(),
				       .start_ns = pp_now_ns(),
				       .progress = progress_start(output) };
	kernel_log_open(&recorder->log);
	announce(recorder);
}

static void describe_log(json_object *report, const struct kernel_log *log)
{
	json_object *item = pp_put_object(report, "kernel_log");

	pp_put_flag(item, "read", !log->open_error);
	pp_put_number(item, "ours", pp_known(0));
	pp_put_number(item, "others", pp_known(0));
	pp_put_array(item, "events");
	if (log->open_error && pp_length(pp_get(report, "links")))
		pp_push_text(
			pp_get(report, "notes"),
			"the kernel's log cannot be read (%s), so IOMMU faults and GPU resets would go unseen; %s",
			pp_strerror(log->open_error),
			log->open_error == -ENOENT ? "give the container /dev/kmsg" :
						     "run as root, or set kernel.dmesg_restrict=0");
}

static void start_report(struct recorder *recorder, json_object *report)
{
	json_object *early = json_object_get(pp_get(report, "results"));
	struct pp_optional planned = { pp_get(report, "planned"),
				       pp_get_number(report, "planned") +
					       (int64_t)pp_length(early) +
					       recorder->request->requires_p2p };

	recorder->report = report;
	json_object_object_del(report, "planned");
	pp_put_flag(report, "complete", false);
	describe_request(report, recorder->request);
	links_read_before("", report);
	describe_log(report, &recorder->log);
	pp_put_array(report, "results");

	journal_restart(&recorder->journal, report);
	live_start(&recorder->live, recorder->output, report, planned, is_soak(recorder->request));
	for (size_t i = 0; i < pp_length(early); i++)
		recorder_result(recorder, json_object_get(pp_item(early, i)));
	json_object_put(early);
}

bool recorder_head(struct recorder *recorder, json_object *head)
{
	bool has_gpu = pp_length(pp_get(pp_get(head, "machine"), "devices"));

	recorder->round = 1;
	recorder->runners += has_gpu;
	if (recorder->report)
		json_object_put(head);
	else
		start_report(recorder, head);
	return has_gpu;
}

void recorder_glance(struct recorder *recorder)
{
	uint64_t time_ns;

	for (const char *line;
	     recorder->report && (line = kernel_log_read(&recorder->log, &time_ns));) {
		json_object *event = events_take(recorder->report, recorder->waiting, line,
						 time_ns);

		if (!event)
			continue;
		journal_add(&recorder->journal, "event", event);
		journal_sync(&recorder->journal);
	}
}

/* A plain check has none, since its cases differ too much in length. */
static void measure_progress(struct recorder *recorder, json_object *running)
{
	const struct check_request *request = recorder->request;
	double total = pp_get_real(running, "bytes_total");
	double of_round = total ? pp_get_real(running, "bytes_done") / total : 0, share = 0;

	if (request->repeat || !request->duration_ns)
		share = ((double)recorder->round - 1 + of_round) / (double)(request->repeat ?: 1);
	if (request->duration_ns && !(request->sweeps && recorder->round == 1)) {
		double of_time = (double)(pp_now_ns() - recorder->start_ns) /
				 (double)request->duration_ns;

		share = of_time > share ? of_time : share;
	} else if (request->duration_ns) {
		share = of_round;
	}
	if (request->sweeps)
		recorder->bytes = (recorder->round - 1) * (uint64_t)total +
				  pp_get_number(running, "bytes_done");
	progress_measure(&recorder->progress, share, recorder->bytes);
	progress_show(&recorder->progress, pp_get_text(running, "name"));
}

void recorder_begin(struct recorder *recorder, json_object *running)
{
	json_object *before = pp_get(recorder->report, "running");
	const char *name = pp_get_text(running, "name");
	bool soaks = is_soak(recorder->request);

	recorder_glance(recorder);
	measure_progress(recorder, running);
	if (soaks)
		pp_put_number(running, "round", pp_known(recorder->round));
	/* A case begins with its allocation, again with its import, and again with its bytes. */
	if (!pp_same_value(before, running, "name") || pp_get_flag(before, "ended") ||
	    !pp_same_value(before, running, "round")) {
		pp_put_shared(recorder->report, "running", running);
		journal_add(&recorder->journal, "running", running);
		journal_sync(&recorder->journal);
		if (recorder->round == 1) {
			kernel_log_mark(&recorder->log, "%s", name);
		} else if (pp_now_ns() >= recorder->next_mark_ns) {
			kernel_log_mark(&recorder->log, "round %" PRIu64 ", %s", recorder->round,
					name);
			recorder->next_mark_ns = pp_now_ns() + MARK_INTERVAL_NS;
		}
	}
	json_object_put(running);
}

void recorder_result(struct recorder *recorder, json_object *result)
{
	json_object *report = recorder->report, *running = pp_get(report, "running");
	bool is_case = pp_get_number(result, "size");
	const char *name = pp_get_text(result, "name");

	if (!result)
		return;
	recorder_glance(recorder);
	events_attach(recorder->waiting, result);
	expect_apply(recorder->request->expectations, result);
	expect_follow(recorder->last_failure, result);
	if (pp_text_is(result, "verdict", "fail") && !pp_get(result, "rerun"))
		rerun_put(report, result, is_case ? name : NULL, pp_get_number(result, "seed"));
	if (pp_same_value(running, result, "name"))
		pp_put_flag(running, "ended", true);
	if (pp_get(result, "first_word"))
		recorder->bytes += recorder->request->sweeps ? 0 : pp_get_number(result, "length");
	if (is_case)
		progress_step(&recorder->progress, name);

	if (soak_fold(pp_get(report, "results"), recorder->places, result,
		      is_soak(recorder->request) && (is_case || pp_glob_fits("load", name)) ?
			      recorder->round :
			      0)) {
		journal_add(&recorder->journal, "result", result);
		live_result(&recorder->live, result);
	}
	json_object_put(result);
}

void recorder_forget(struct recorder *recorder, size_t index)
{
	json_object *results = pp_get(recorder->report, "results");

	json_object_object_del(recorder->places, pp_get_text(pp_item(results, index), "name"));
	json_object_array_del_idx(results, index, 1);
	for (; index < pp_length(results); index++)
		pp_add_to(recorder->places, pp_get_text(pp_item(results, index), "name"), -1);
}

void recorder_round(struct recorder *recorder, json_object *soak)
{
	uint64_t now = pp_now_ns();

	recorder_glance(recorder);
	recorder_result(recorder, events_of_no_result(recorder->waiting));
	/* A second runner only adds the pools. */
	if (recorder->runners <= 1)
		pp_put_shared(recorder->report, "soak", soak);
	pp_put_number(pp_get(recorder->report, "soak"), "duration_ns",
		      pp_known(now - recorder->start_ns));
	if (now >= recorder->next_restart_ns) {
		recorder->next_restart_ns = now + RESTART_INTERVAL_NS;
		links_read_after("", recorder->report);
		journal_restart(&recorder->journal, recorder->report);
		live_remark(&recorder->live, "round %" PRIu64 " has ended", recorder->round);
	}
	recorder->round = pp_get_number(soak, "rounds") + 1;
	json_object_put(soak);
}

json_object *recorder_finish(struct recorder *recorder, bool complete)
{
	json_object *report = recorder->report, *notes = pp_get(report, "notes");
	struct pp_totals totals;

	if (pp_get(report, "running") && !recorder->log.open_error)
		poll(NULL, 0, LATE_EVENTS_MS);
	recorder_glance(recorder);
	recorder_result(recorder, events_of_no_result(recorder->waiting));
	links_read_after("", report);
	recorder_result(recorder, links_judge(report));
	progress_end(&recorder->progress);

	if (recorder->log.overflowed)
		pp_push_text(notes, "the kernel's log overflowed, so errors may have gone unseen");
	if (complete || pp_get_flag(pp_get(report, "running"), "ended"))
		json_object_object_del(report, "running");
	pp_put_flag(report, "complete", complete);
	pp_check_report_finish(report);
	live_finish(&recorder->live, report);

	totals = pp_totals_of(pp_get(report, "results"));
	kernel_log_mark(&recorder->log, "%s, %zu passed, %zu failed",
			complete ? "ended" : "stopped", totals.passed, totals.failed);
	kernel_log_close(&recorder->log);
	json_object_put(recorder->places);
	json_object_put(recorder->waiting);
	json_object_put(recorder->last_failure);
	return report;
}

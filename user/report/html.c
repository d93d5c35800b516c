// SPDX-License-Identifier: MIT
#include "cases.h"
#include "html.h"
#include "render.h"
#include "text.h"

/* Colour never stands alone: each state also has its word, and each series its dashes. */
static const char *const style_sheet[] = {
	":root{color-scheme:light dark;--ink:#1c2128;--dim:#59636e;--paper:#fff;--panel:#f4f6f8;",
	"--line:#ccd3da;--pass:#14692e;--fail:#b3202a;--skip:#7d5700;--blue:#0a5fc4}",
	"@media(prefers-color-scheme:dark){:root{--ink:#e3e8ee;--dim:#9ba6b2;--paper:#11151b;",
	"--panel:#1b212a;--line:#3a434e;--pass:#5bc979;--fail:#ff8b85;--skip:#e0b341;",
	"--blue:#6cb2ff}}",
	"body{font:15px/1.45 system-ui,sans-serif;color:var(--ink);background:var(--paper);",
	"max-width:60rem;margin:1.5rem auto;padding:0 1rem;overflow-wrap:anywhere}",
	"h1{font-size:1.6rem;margin:0}h2{font-size:1.2rem;margin:2rem 0 .6rem}",
	"h3,h4,caption{font-size:1rem;font-weight:600;text-align:left;margin:1rem 0 .4rem}",
	"h4{margin-top:0;font-family:monospace}p{margin:.4rem 0}a{color:inherit}",
	".summary{font:inherit}pre{font:13px/1.5 monospace;margin:.4rem 0;white-space:pre-wrap}",
	"pre.wide{white-space:pre}.wide{overflow-x:auto}summary{cursor:pointer;margin:.6rem 0}",
	"table{border-collapse:collapse;white-space:nowrap;font-variant-numeric:tabular-nums}",
	"th,td{padding:.2rem .8rem;border-bottom:1px solid var(--line);text-align:right}",
	"th:first-child,.cell{text-align:left}tbody th{font-weight:400}",
	"article,.panel{background:var(--panel);border-radius:6px;padding:.7rem 1rem;",
	"margin:.7rem 0}article{border-left:4px solid var(--fail)}",
	":target{outline:2px solid var(--blue)}.flush{margin-left:-6ch}.kind{white-space:normal}",
	".hit{list-style:none;margin:0;padding-left:1rem}.hit summary{margin:.1rem 0}",
	".hit .dim{font-size:.85rem}.link{fill:none;stroke:currentColor;stroke-width:1.5}",
	".pass{color:var(--pass)}.fail{color:var(--fail);font-weight:600}.skip{color:var(--skip)}",
	".dim,figcaption{color:var(--dim)}figcaption{font-size:.85rem}figure{margin:.6rem 0}",
	"td.fail{background:var(--fail);color:var(--paper)}#totals{font-size:1.15rem}",
	"svg{display:block;width:100%;min-width:40rem;font-size:12px}text{fill:currentColor}",
	".map g text{paint-order:stroke;stroke:var(--panel);stroke-width:5}",
	".page{fill:var(--paper);stroke:var(--line)}.rule{stroke:var(--line)}",
	".outside{fill:none;stroke:var(--fail);stroke-dasharray:3}",
	".claimed,.tested,.s0{color:var(--blue)}.true,.s1{color:var(--pass)}.wrong,.s2{color:var(--fail)}",
	".origin,.s3{color:var(--skip)}.range,circle{fill:currentColor}",
	"polyline{fill:none;stroke:currentColor;stroke-width:2}.s1 polyline{stroke-dasharray:8 3}",
	".s2 polyline{stroke-dasharray:2 3}.s3 polyline{stroke-dasharray:8 3 2 3}",
};

static void print_machine(struct pp_page *page, json_object *report)
{
	json_object *program = pp_get(report, "program");

	pp_text_machine(page, "", report);
	for (size_t i = 0; i < pp_length(program); i++)
		pp_print(page, "%s %s", i ? "" : "Program", pp_as_text(pp_item(program, i)));
	if (pp_length(program))
		pp_print(page, "\n");
	pp_text_notes(page, "", report);
}

static void print_head(struct pp_page *page, json_object *report)
{
	pp_print(page, "<!DOCTYPE html>\n");
	pp_print(page, "<html lang=\"en\"><head><meta charset=\"utf-8\">\n");
	pp_print(page, "<meta http-equiv=\"Content-Security-Policy\" content=\"%s\">\n",
		 "default-src 'none'; style-src 'unsafe-inline'");
	pp_print(page,
		 "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
	pp_html_element(page, "title", "peerprobe %s on %s", pp_get_text(report, "command"),
			pp_get_text(pp_get(report, "machine"), "host"));
	pp_print(page, "<style>\n");
	for (size_t i = 0; i < ARRAY_SIZE(style_sheet); i++)
		pp_print(page, "%s\n", style_sheet[i]);
	pp_print(page, "</style></head><body>\n");
}

static void print_title(struct pp_page *page, json_object *report, struct pp_totals totals)
{
	json_object *machine = pp_get(report, "machine");

	pp_html_element(page, "h1", "peerprobe %s", pp_get_text(report, "command"));
	pp_html_element(page, "p class=\"dim\"", "%s, %s, version %s", pp_get_text(machine, "host"),
			pp_get_text(report, "date"), pp_get_text(report, "version"));
	if (pp_get(report, "results"))
		pp_print(page, "<p id=\"totals\" class=\"%s\">%s</p>\n",
			 totals.failed ? "fail" : (totals.passed ? "pass" : "skip"),
			 pp_totals_text(totals).text);
	if (!pp_get_flag(report, "complete"))
		pp_html_element(page, "p class=\"fail\"",
				"The run was stopped, and is incomplete.");
	if (pp_get_flag(machine, "simulated"))
		pp_html_element(page, "p class=\"skip\"", "The hardware was simulated.");
}

void pp_render_html(struct pp_page *page, const struct pp_report_ops *ops, json_object *report)
{
	json_object *cases = pp_report_cases(ops, report);
	struct pp_totals totals = pp_totals_of(cases);

	print_head(page, report);
	print_title(page, report, totals);
	if (ops->html.summary) {
		pp_html_as_text(page, "summary", report, ops->html.summary);
		if (pp_get(pp_get(report, "machine"), "devices"))
			pp_html_as_text(page, "panel", report, print_machine);
	}
	if (ops->html.pictures)
		ops->html.pictures(page, report);
	if (!ops->html.summary)
		pp_html_as_text(page, "panel wide", report, ops->text);
	if (ops->html.findings)
		pp_html_findings(page, cases);
	pp_print(page, "</body></html>\n");
	json_object_put(cases);
}

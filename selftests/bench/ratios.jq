# SPDX-License-Identifier: GPL-2.0
# One table, from bench reports in $reports and lines of NAME OURS BASELINE on input.

def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
def pad($width): tostring | " " * ($width - length) + .;
def figure: . * 100 | round | "\(. / 100 | floor).\(. % 100 + 100 | tostring | .[1:])" | pad(8);
def row:
	(.name + " " * 22)[:22] + ([.median, .min, .max | figure] | add) + (.target | pad(9))
	+ "  " + .where + (if .met then "" else ", missed" end);

# A quadratic audit would take 100 times as long, and a walk 10 times.
{
	audit_250k_vs_25k: [20, "host"],
	find_250k_vs_25k: [3, "host"],
	traced_vs_plain: [1.1, "simulated"],
	traced_vs_recycled: [1.1, "simulated"],
	post_vs_1us: [1, "host"],
	built_vs_1us: [1, "host"],
	post_keys_vs_1us: [1, "host"],
	post_pool_vs_1us: [1, "host"],
	memory_1M_vs_10k: [1.05, "simulated"],
	"check_time_vs_0.1.0": [0.67, "simulated"],
	fleet_200_vs_20: [11, "host"],
	soak_memory_10m_vs_2m: [1.05, "simulated"],
	soak_kernel_10m_vs_2m: [1.05, "simulated"],
	lab_vs_empty_init: [2, "host"],
	"time_12G_vs_1.2G": [11, "simulated"],
	"memory_1.2G_vs_256M": [1, "simulated"],
	memory_12G_vs_256M: [1, "simulated"],
} as $limits
| [inputs | split(" ")] as $rounds
| ($reports[0].cpu // empty | "Host CPU: \(.)"),
"Ratio                   median     min     max   target",
(
	$reports[] as $report | $report.ratios | to_entries[] | $report.spreads[.key] + {
		name: .key, median: .value, target: ">= \($report.spreads[.key].target)",
		met: (.value >= $report.spreads[.key].target),
		where: (if $report.simulated then "simulated" else "host" end),
	} | row
),
(
	$limits | to_entries[] as {key: $name, value: [$limit, $where]}
	| [$rounds[] | select(.[0] == $name) | (.[1] | tonumber) / (.[2] | tonumber)]
	| select(length > 0)
	| {$name, median: median, min: min, max: max, target: "<= \($limit)",
	   met: (median <= $limit), $where} | row
)

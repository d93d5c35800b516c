#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The HTML report, as Chromium lays it out.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/../lib/lib.sh"
# shellcheck source=selftests/lib/saved.sh
. "$here/../lib/saved.sh"

type chromium >/dev/null 2>&1 || skip_all "needs chromium"
browser=(chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync
	--disable-background-networking --disable-component-update)
[ "$(id -u)" != 0 ] || browser+=(--no-sandbox)

# view WIDTH REPORT...: what page_probe.js saw is in out.
view() {
	peerprobe report "${@:2}" -o page.html || [ $? = 1 ]
	has page.html "Content-Security-Policy.*default-src 'none'"
	# Without its policy, so that the probe runs, and so would anything that a name smuggled in.
	{
		grep -v Content-Security-Policy page.html
		echo "<script>$(<"$here/page_probe.js")</script>"
	} >probed.html
	timeout 120 "${browser[@]}" --user-data-dir="$(mktemp -d -p "$PWD")" --window-size="$1,800" \
		--dump-dom "file://$PWD/probed.html" 2>err | sed -n 's/^SEEN //p' | base64 -d >out
	holds '.foreign == 0 and .scripts == 0 and .overflows == false and .clipped == []'
}

test_matrix_links_a_failure_to_its_picture() {
	view 1100 "$saved/check-misplaced.json"
	holds '.rows == [
		["device/pooled", "64 KiB", "2 MiB", "0x10000", "2 ok vram", "-", "skip"],
		["device/export", "64 KiB", "64 KiB", "0x0", "1 FAIL", "-", "skip"],
		["host/export", "64 KiB", "64 KiB", "0x0", "2 ok system", "-", "2 ok system"]]'
	holds '.links == ["device/export/64K/dynamic/+0/read"]'
	holds '.maps | length == 1 and (.[0] | .claimed == null and .truth == null and .arrows == 1 and
		.origin.left > .wrong.right and .labels == ["tested range 0x0 to 0xffff (64 KiB)",
		"source of the wrong bytes: 0x4000", "the fault first shows at 0x1000"])'
}

test_one_fault_is_shown_once_under_no_good_news() {
	edit check-misplaced '(.results[] | select(.verdict == "fail")) as $bad | .results += [range(65) as $i |
		$bad | .name += "\($i)" | .size += $i + 1 | .place.ranges = [{offset: 4096, length: 8192}]] |
		.results |= reverse' >run.json
	view 500 run.json
	holds '(.maps | length == 1) and (.links | length == 66 and all(startswith("device/export/64K")))'
	holds '.maps[0].labels[1:] == ["source of the wrong bytes: 0x4000 to 0x5fff (8 KiB)",
		"wrong bytes at 0x1000 to 0x2fff (8 KiB)"]'
	holds '.text | test("Failed: pages-misplaced, in 66 cases") and test("It also hit 65 other") and
		(test("Peer-to-peer:") | not)'
}

test_fleet_links_each_count_to_its_fault() {
	hostile check-misplaced >evil.json
	view 500 "$saved"/check{,-misplaced}.json evil.json
	holds '(.rows | map(.[1]) == ["FAIL", "FAIL", "pass"]) and
		(.links | length == 2 and all(test("^pages-misplaced.* on 1 of 3 machines")))'
}

test_claimed_and_true_ranges_lie_on_their_pages() {
	local within='def within(page): .left >= page.left - 1 and .right <= page.right + 1 and .width > 9;'
	view 500 "$saved"/trace-?.json
	holds "$within"'.maps[0] | .pages as $pages |
		(.claimed | within($pages[0])) and (.truth | within($pages[1]))'
	holds "$within"'.maps[1] | .pages as $pages | .outside as $outside |
		(.claimed | within($outside[-1])) and (.truth | within($pages[0]))'
}

test_wrong_offset_in_a_check_shows_its_claim() {
	edit check '.results[0] += {verdict: "fail", kind: "offset-wrong",
		claimed_offset: 4096}' >run.json
	run 1 peerprobe report run.json --format html
	has out '>claimed range 0x1000 to 0x10fff \(64 KiB\)<'
	has out '>true range 0x10000 to 0x1ffff \(64 KiB\)<'
}

test_markup_in_names_is_shown_as_text() {
	hostile check-misplaced >evil.json
	view 500 evil.json
	holds '(.title | startswith("peerprobe check on lab")) and (.links[0] | contains("<img src=x"))'
	holds '.text | contains("onerror=\"document.title=1\">]]>&amp;")'
}

test_saved_bench_has_a_point_for_each_figure() {
	run 0 peerprobe report "$saved/bench.json" --format html
	[ "$(grep -c '<circle.*<title>\(DMA\|CPU\)' out)" = "$(edit bench '2 * (.transfers | length)')" ]
	has out '^<h2>Cost of a pinned import \(simulated\)</h2>$'
	lacks out 'Cost of a static'
}

test_bandwidth_is_plotted_by_size() {
	edit bench 'del(.imports) | .transfers = [
		[65536, 1e8], [4096, 1e7], [1048576, 1e9], [2097152, 0] |
		{engine: "dma", direction: "read", size: .[0], bytes_per_second: .[1]}]' >bench.json
	view 1100 bench.json
	holds '[.plots[].title] == ["Bandwidth (simulated)"]'
	holds '[.plots[0].points[].tip] ==
		["DMA read, 4 KiB: 10 MB/s", "DMA read, 64 KiB: 100 MB/s", "DMA read, 1 MiB: 1 GB/s"]'
	# Equal factors are equal steps, up and to the right.
	holds '.plots[0].points as [$a, $b, $c] | $a.x + 99 < $b.x and $a.y > $b.y + 99 and
		($a.x + $c.x - 2 * $b.x | fabs) < 1 and ($a.y + $c.y - 2 * $b.y | fabs) < 1'
}

run_tests

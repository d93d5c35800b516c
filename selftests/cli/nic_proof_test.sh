#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Proof by content with the NIC, by an ordinary user and with no module.
# shellcheck source=selftests/lib/lib.sh disable=SC2016
. "$(dirname "$0")/lib/lib.sh"
# shellcheck source=selftests/lib/movers.sh
. "$here/lib/movers.sh"
require_nic
# shellcheck source=selftests/lib/clients.sh
. "$here/lib/clients.sh"

test_trace_confirms_by_content() {
	unload_module
	run 1 "${nobody[@]}" peerprobe trace --confirm -o run.json -- "$client" pool-offset-missing faulty
	holds '.findings | map([.kind, .offset_evidence, .true_offset]) ==
		[["pool-offset-missing", "content", 4224]]' run.json
	run 0 "${nobody[@]}" peerprobe trace --confirm -o good.json -- "$client" pool-offset-missing correct
	holds '.summary | .confirmed == 1 and .peer_to_peer == 1' good.json
}

test_inspect_reads_and_places_a_buffer() {
	local plain_client=$client client=$PWD/as-nobody
	unload_module
	printf '#!/bin/sh\nexec %s "$@"\n' "${nobody[*]} $plain_client" >"$client"
	chmod +x "$client"
	hold_buffer
	run 0 "${nobody[@]}" peerprobe inspect --pid "$PID" --fd "$FD" --offset 1 --length 7
	has out '^Buffer .*placement vram'
	has out '^ +1  73 0f 00 1f aa 56 66 '
}

test_ucx_sends_the_nic_to_a_neighbour() {
	case_needs_ucx
	unload_module
	run 1 "${nobody[@]}" "$build/examples/ucx_offsets"
	tail -n 3 out >end
	has end 'rxe0 \(rdma\) is sent for the second'
	has end "UCX's offset +0x0 +it reads A{16} from vram: a neighbour's bytes"
	has end 'true offset 0x1000 +it reads B{16} from vram: the right bytes'
}

# Only the accounting sees where a buffer lies without mapping it, which would bring it back.
test_cpu_access_does_not_drive_a_buffer_out_of_vram() {
	unload_module
	run 0 "$here/clients/with_dmabuf" xe/movable 1M sh -ec 'peerprobe check --fd 9 -o check.json
		peerprobe inspect --fd 9 --format json'
	holds '.results[-1] | .name == "fd/inherited/1M/mmap" and .verdict == "pass"' check.json
	holds '.dmabuf | .placement == "vram" and .placement_evidence == "accounting"'
}

run_tests

# SPDX-License-Identifier: MIT
metadata:
  format: Lava-Test Test Definition 1.0
  name: peerprobe
  description: Peer-to-peer access to GPU memory. The image has peerprobe and its module.
params:
  # A report in the image, of a good run on this device type.
  BASELINE: ""
run:
  steps:
    - rm -f run.json
    - peerprobe check -o run.json || true
    - lava-test-case report-written --shell test -s run.json
    - |
      peerprobe report run.json --format ktap |
      sed -nE 's/^ok [0-9]+ ([^ ]+) # SKIP.*/skip \1/p; s/^ok [0-9]+/pass/p; s/^not ok [0-9]+/fail/p' |
      tr -c 'A-Za-z0-9 \n-' _ |
      while read -r result name; do lava-test-case "$name" --result "$result" </dev/null; done
    - |
      if [ -n "$BASELINE" ]; then
        lava-test-case no-regression --shell peerprobe diff "$BASELINE" run.json
      fi

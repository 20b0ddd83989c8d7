#!/usr/bin/env bash
# Times the three convolutions with backlash and with benchdnn, in alternation, and prints each pass's fastest
# execution on both sides. benchdnn must be linked with the library that backlash loads.
set -euo pipefail
benchdnn=${1:?usage: beside_benchdnn.sh BENCHDNN [ROUNDS] [BACKLASH-OPTION...]}
rounds=${2:-11}
shift $(($# > 1 ? 2 : 1))
backlash=$(dirname "$0")/../build/bin/backlash
problems=(g96mb8ic96ih56oc96kh7ph3 mb4ic1ih161iw700oc32kh5kw20sh2sw2ph0pw0 mb4ic32ih79iw341oc32kh5kw10sh2sw2ph0pw0)

# One object for each round: backlash's wall time, and both sides' minima in the same order.
round() {
    local start ours seconds theirs
    start=$(date +%s.%N)
    ours=$("$backlash" run "${problems[@]/#/conv:}" --no-remedies --format json --record /dev/null "$@" 2>/dev/null)
    seconds=$(jq -n "now - $start")
    # The same time for a pass as backlash takes, so that neither side has more chances at a lucky minimum.
    theirs=$(OMP_PLACES=cores "$benchdnn" --conv --mode=P --max-ms-per-prb=400 --perf-template=min,%-time% \
        --dir=FWD_B,BWD_D,BWD_WB "${problems[@]}" | sed -n 's/^min,//p' | jq -s .)
    jq --argjson seconds "$seconds" --argjson theirs "$theirs" '{$seconds, $theirs,
        ours: [.cases[] | .id as $id | .passes | to_entries[] | {name: "\($id) \(.key)", ms: .value.min_ms}]}' <<<"$ours"
}

for ((i = 0; i < rounds; ++i)); do round "$@"; done | jq -rs '
    def median: sort | (.[length / 2 | floor] + .[(length - 1) / 2 | floor]) / 2;
    def shown: . * 1000 | round / 1000;
    "backlash took \(map(.seconds) | median | shown) s (median), \(map(.seconds) | max | shown) s at most",
    "pass\tbacklash min_ms\tbenchdnn min_ms\tmedian ratio",
    (range(.[0].ours | length) as $i | [.[0].ours[$i].name, (map(.ours[$i].ms) | median | shown),
        (map(.theirs[$i]) | median | shown), (map(.ours[$i].ms / .theirs[$i]) | median | shown)] | @tsv)'

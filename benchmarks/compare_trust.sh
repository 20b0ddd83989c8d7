#!/usr/bin/env bash
# How often `backlash compare` is right about a slowdown of known size, on a quiet machine and beside a process
# that takes one core in bursts. With the path of Google Benchmark's compare.py, it tries that too.
# Needs jq, and the programs of `cmake --build build`.
# usage: compare_trust.sh [COMPARE_PY] [PERCENT[@STALL][/THRESHOLD[/BUDGET]]=RUNS...]
# Each size is a row, at 2% and the default budget unless given. `compare_trust.sh {10,5,3,2.5,2}=20` is a sweep.
# With 10@sleep:200 or 10@spin:200, the 10% are lost in one execution of 200. MACHINES=bursty leaves out the
# quiet one, and THREADS=1 is for one core.
set -euo pipefail
compare_py=
if (($#)) && [[ $1 != [0-9]*=* ]]; then compare_py=$1 && shift; fi
(($#)) || set -- 0=100 {5,3,2.5,2}=20 1/0.5=10 0.3/0.1/15s=10 10@{spin,sleep}:{10,200}=10
backlash=${BACKLASH:-$(dirname "$0")/../build/bin/backlash}
build=$(dirname "$backlash")/..
scratch=$(mktemp -d)
neighbour=
trap '[[ -z $neighbour ]] || kill "$neighbour"; rm -rf "$scratch"' EXIT

# shellcheck source=benchmarks/neighbour.sh
source "$(dirname "$0")/neighbour.sh"

# Each of these prints the seconds and the three passes' verdicts: by_TOOL SLOWDOWN THRESHOLD BUDGET
by_backlash() {
    local status=0
    "$backlash" compare "$build"/benchmarks/planted_worker{,} --new-env "SLOWDOWN=$1" --threshold "$2%" \
        ${3:+--budget "$3"} --threads "${THREADS:-2}" --format json --record /dev/null >"$scratch/report.json" 2>/dev/null || status=$?
    jq -c --argjson status $status '{seconds: .context.seconds, verdicts: [.changes[].verdict], $status}' "$scratch/report.json"
}

# compare.py gives no verdict. This reads one as its users do: significant, and over the threshold.
by_compare_py() {
    local start=${EPOCHREALTIME/,/.} side
    for side in 0 "$1"; do
        SLOWDOWN=$side OMP_NUM_THREADS=2 OMP_PLACES=cores "$build/benchmarks/planted_gbench" --benchmark_repetitions=9 \
            --benchmark_min_time=0.03 --benchmark_out="$scratch/next.json" >/dev/null 2>&1
        [[ -e $scratch/base.json ]] || mv "$scratch"/{next,base}.json
    done
    "$compare_py" --dump_to_json "$scratch/diff.json" benchmarks "$scratch"/{base,next}.json >/dev/null
    rm "$scratch/base.json"
    jq -c --argjson start "$start" --argjson limit "$2" '. as $rows | {seconds: (now - $start), verdicts: [
        .[] | select(.utest.time_pvalue) | .name as $name | .utest.time_pvalue as $p
        | ($rows[] | select(.name == $name + "_median") | .measurements[0].time * 100)
        | if $p >= 0.05 or fabs <= $limit then "same" elif . > 0 then "slower" else "faster" end]}' "$scratch/diff.json"
}

# row MACHINE TOOL RUNS SLOWDOWN THRESHOLD BUDGET
row() {
    for ((run = 0; run < $3; ++run)); do "by_$2" "$4" "$5" "$6"; done | jq -rs --arg head "$1|$2|$4%${STALL:+ in $STALL}|$5%" --argjson planted "$4" '
        (if $planted > 0 then ["same", "slower", "slower"] else ["same", "same", "same"] end) as $truth
        | def is_false: [.verdicts, $truth] | transpose | any(.[0] != .[1] and .[0] != "unresolved");
        (map(.seconds) | sort) as $seconds
        | "|\($head)|\(length)|\(map(select(.verdicts[1:] == $truth[1:])) | length)"
          + "|\(map(select(.verdicts == $truth)) | length)|\(map(select(is_false)) | length)"
          + "|\(if .[0].status then map(select(.status == 0)) | length else "" end)"
          + "|\($seconds[length / 2 | floor] * 10 | round / 10)|\($seconds[-1] * 10 | round / 10)|"'
}

echo "|Machine|Tool|Backward slowed by|Threshold|Runs|Both backward verdicts right|All three right|A false verdict|Status 0|Median s|Longest s|"
echo "|---|---|---:|---:|---:|---:|---:|---:|---:|---:|---:|"
for machine in ${MACHINES:-quiet bursty}; do
    if [[ $machine == bursty ]]; then
        bursts &
        neighbour=$!
    fi
    for tool in backlash ${compare_py:+compare_py}; do
        for request; do
            IFS=/ read -r percent threshold budget <<<"${request%=*}"
            IFS=@ read -r percent stall <<<"$percent"
            STALL=$stall row "$machine" "$tool" "${request#*=}" "$percent" "${threshold:-2}" "$budget" | tee -a "$scratch/rows"
        done
    done
done

printf '\nThe largest slowdown that was found in under 9 runs of 10:\n\n'
jq -Rrs '[split("\n")[] | split("|") | select(length > 1 and (.[3] | endswith("%")))
        | {who: "\(.[2]), \(.[1]), at a threshold of \(.[4])", size: (.[3] | rtrimstr("%") | tonumber),
           is_missed: ((.[6] | tonumber) < 0.9 * (.[5] | tonumber))} | select(.size > 0)]
    | group_by(.who)[]
    | "- \(.[0].who): \(map(select(.is_missed).size) | max | if . then "\(.)%" else "none of these" end)"' "$scratch/rows"

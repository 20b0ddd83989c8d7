#!/usr/bin/env bash
# How often one-minute soaks blame the right cause. Each argument is SCENARIO=RUNS; the default is the whole table.
# It fails if a scenario is right in under 9 runs of 10, or a wrong cause is confirmed. Needs jq.
# Denormals need not be found, since they cost little on some processors. RECORDS=FOLDER keeps the records.
set -euo pipefail
backlash=${BACKLASH:-$(dirname "$0")/../build/bin/backlash}
(($#)) || set -- clean=20 {leak,fragmentation,denormals,affinity,neighbour,churn}=10 taskset=3 busy=3
scratch=$(mktemp -d)
records=${RECORDS:-$scratch}
launcher='' neighbour=''
trap 'kill $launcher $neighbour 2>/dev/null || true; rm -rf "$scratch"' EXIT

declare -A truth=([clean]="" [leak]="memory leak" [fragmentation]="memory allocator" [denormals]="drift denormals"
    [affinity]="drift affinity" [neighbour]="environment contention" [churn]="drift primitive_creation"
    [taskset]="drift affinity" [busy]="environment contention")
models=(lenet convnet lstm)

# soak SCENARIO RUN prints the report. The last two scenarios come from outside, with no --inject.
soak() {
    local options=(--model "${models[$2 % 3]}") cpu
    [[ $1 =~ clean|taskset|busy ]] || options+=(--inject "$1")
    "$backlash" soak "${options[@]}" --duration 60s --fail-on none --format json --record "$records/$1-$2.jsonl" 2>/dev/null &
    launcher=$!
    if [[ $1 =~ taskset|busy ]]; then
        sleep $((20 + RANDOM % 20))
        cpu=$(jq 'select(.type == "context").pinned_to[-1]' "$records/$1-$2.jsonl")
        if [[ $1 == taskset ]]; then
            taskset --all-tasks --pid --cpu-list "$cpu" "$(pgrep --parent $launcher)" >/dev/null
        else
            taskset --cpu-list "$cpu" sha256sum /dev/zero &
            neighbour=$!
        fi
    fi
    wait $launcher || (($? == 3))  # "could not judge" is counted below
    [[ -z $neighbour ]] || kill $neighbour
    launcher='' neighbour=''
}

echo "|Scenario|Right finding|Runs|Right, and confirmed|A wrong cause confirmed|A false drift|Median s|"
echo "|---|---|---:|---:|---:|---:|---:|"
status=0
for request; do
    scenario=${request%=*}
    for ((run = 0; run < ${request#*=}; ++run)); do soak "$scenario" $run; done >"$scratch/reports"
    row=$(jq -rs --arg scenario "$scenario" --arg truth "${truth[$scenario]}" '
        def confirmed: [.findings[] | .kind as $kind | .causes[] | select(.status == "confirmed") | "\($kind) \(.cause)"];
        def cause: split(" ")[-1];
        def count(test): map(select(test)) | length;
        def false_drift: any(.findings[]; .kind == "drift") and ($truth | startswith("drift") | not);
        count(if $truth == "" then false_drift | not else confirmed | any(endswith($truth)) end) as $right
        | count(confirmed | any(cause != ($truth | cause))) as $wrong
        | "|\($scenario)|\($truth | if . == "" then "no drift" else sub(" "; ": ") end)|\(length)|\($right)|\($wrong)"
          + "|\(count(false_drift))|\(map(.context.seconds) | sort | .[length / 2 | floor] | round)|",
          (($right >= 0.9 * length or $scenario == "denormals") and $wrong == 0)' "$scratch/reports")
    echo "${row%$'\n'*}"
    [[ $row == *true ]] || status=1
done
exit $status

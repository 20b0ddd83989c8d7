#!/usr/bin/env bash
# How often a comparison of long runs is right. The faults are planted in a library in front of oneDNN, and in a
# user's worker. Every second run has a neighbour that takes a core in bursts. Needs jq, and the programs of
# `cmake --build build`.
# usage: paired_soak_trust.sh [SCENARIO=RUNS...]
#   same      identical sides, for a minute
#   aging     the new side loses 3% over a minute, and keeps 1 kB a step
#   slower    its step is 2% slower from the start, in one layer
#   bisect    32 commits, of which one brings that leak and another that decay
#   backfill  the same, as a history
# RECORDS=FOLDER keeps the records, for paired_soak_sweep.py. FLAGS are added to each command.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
(($#)) || set -- same=40 aging=10 slower=10 bisect=3 backfill=1
backlash=${BACKLASH:-$here/../build/bin/backlash}
build=$(realpath "$(dirname "$backlash")/..")
library=$build/benchmarks/libplanted_library.so
read -ra flags <<<"--threshold 1% --format json --fail-on none ${FLAGS-}"
scratch=$(mktemp -d)
records=${RECORDS:-$scratch}
export BACKLASH_CACHE=$scratch/cache
neighbour=
trap '[[ -z $neighbour ]] || kill "$neighbour"; rm -rf "$scratch"' EXIT
# shellcheck source=benchmarks/neighbour.sh
source "$here/neighbour.sh"

# LeNet's layers with weights, as their backward passes come.
layers=(dense2 dense1 conv2 conv1)
models=(lenet mlp lstm convnet mobilenet transformer)

# compare_with MODEL|worker [FLAG...]
compare_with() {
    local sides=("$build"/benchmarks/planted_worker{,})
    [[ $1 == worker ]] || sides=(system system --model "$1" --{base,new}-env={"LD_PRELOAD=$library",LAYER=$((layer + 1))})
    "$backlash" compare "${sides[@]}" "${@:2}" "${flags[@]}" --record "$record"
}

# Sets leak and decay to the commits that bring them.
make_repository() {
    local commit from_leak=$((RANDOM % 31 + 1)) from_decay=$((RANDOM % 31 + 1))
    rm -rf "$scratch/repo" && git init -q "$scratch/repo"
    printf 'build = "cp source worker && chmod +x worker"\nartifact = "worker"\nmodel = "mlp"\nduration = "1m"\n' >"$scratch/repo/backlash.toml"
    for commit in {0..31}; do
        printf '#!/bin/sh\n# %s talks on BACKLASH_FD.\nLD_PRELOAD="%s" LEAK=%s DECAY=%s exec "%s"\n' "$commit" "$library" \
            $((commit >= from_leak ? 1000 : 0)) $((commit >= from_decay ? ${DECAY_IN_COMMITS:-3} : 0)) \
            "$build/libexec/backlash/backlash-worker" >"$scratch/repo/source"
        git -C "$scratch/repo" add -A
        git -C "$scratch/repo" -c user.name=benchmark -c user.email=benchmark@example.org commit -qm "Change $commit"
    done
    leak=$(git -C "$scratch/repo" rev-parse "HEAD~$((31 - from_leak))")
    decay=$(git -C "$scratch/repo" rev-parse "HEAD~$((31 - from_decay))")
}

# Each prints a report, and sets `truth` to the claims that it should make.
try_same() {
    truth=()
    local subjects=("${models[@]}" worker)
    compare_with "${subjects[run / 2 % ${#subjects[@]}]}" --duration 1m
}
try_aging() {
    truth=(drift memory)
    local subjects=(lenet worker mlp)
    compare_with "${subjects[run / 2 % 3]}" --duration 1m --new-env DECAY=3 --new-env LEAK=1000
}
try_slower() {
    truth=("regression ${layers[layer]}")
    compare_with lenet --duration 1m --new-env SLOWDOWN=2
}
in_commits() {
    make_repository
    truth=("drift $decay" "memory $leak")
    "$backlash" "$@" --repo "$scratch/repo" "${flags[@]}" --record "$record"
}
try_bisect() { in_commits bisect HEAD~31 HEAD; }
try_backfill() { in_commits history backfill HEAD~31..HEAD; }

echo "| Scenario | Run | Machine | Case | Found | Missed | False | Unresolved | Seconds |"
echo "| --- | ---: | --- | --- | --- | --- | --- | --- | ---: |"
for request; do
    for ((run = ${FIRST_RUN:-0}; run < ${FIRST_RUN:-0} + ${request#*=}; ++run)); do
        scenario=${request%=*} machine=quiet layer=0
        record=$records/$scenario-$run.jsonl
        if [[ $scenario == slower ]]; then layer=$((run / 2 % ${#layers[@]})); fi
        if ((run % 2)); then
            machine=bursty
            bursts &
            neighbour=$!
        fi
        start=$SECONDS
        "try_$scenario" >"$scratch/report.json" 2>"$scratch/errors" || (($? == 3))
        [[ -z $neighbour ]] || kill "$neighbour"
        neighbour=
        jq -r --arg head "$scenario | $run | $machine" --arg seconds $((SECONDS - start)) '
            [.findings[] | select(.kind != "environment" and .kind != "gap")
                | [.kind, (.side | select(. == "both")), .commit // (select(.kind == "regression") | .where[0].layer)]
                | map(values) | join(" ")] as $claims
            | def cell: map(sub("(?<id>[0-9a-f]{7})[0-9a-f]{33}"; .id)) | join(", ");
              "| \($head) | \(.cases[0].id // "") | \($claims - ($claims - $ARGS.positional) | cell)"
              + " | \($ARGS.positional - $claims | cell) | \($claims - $ARGS.positional | cell)"
              + " | \([.unresolved[].pass] | cell) | \($seconds) |"' "$scratch/report.json" --args "${truth[@]}"
    done
done

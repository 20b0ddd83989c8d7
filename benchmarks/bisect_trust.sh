#!/usr/bin/env bash
# How often `backlash bisect` is right beside a process that takes one core in bursts: bisect_trust.sh [RUNS].
# Each run has a new repository of 64 commits around a 1 ms convolution. Two do not build, of which one is the
# first that a bisection tries. Needs jq, and the programs of `cmake --build build`.
# To time two releases on the same repositories, give both one SEED and WORKER, and each its BACKLASH.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
backlash=${BACKLASH:-$here/../build/bin/backlash}
worker=${WORKER:-$(dirname "$backlash")/../benchmarks/planted_worker}
# shellcheck source=benchmarks/neighbour.sh
source "$here/neighbour.sh"
seed=${SEED:-$RANDOM}
scratch=$(mktemp -d)
export BACKLASH_CACHE=$scratch/cache
bursts &
neighbour=$!
trap 'kill "$neighbour"; rm -rf "$scratch"' EXIT

# Sets truth to the culprit, or null: make_repository FOLDER SLOWDOWN
make_repository() {
    local culprit broken commit
    truth=null
    # Next to one that does not build, the right answer would be several commits.
    until culprit=$((RANDOM % 63 + 1)) broken=$((RANDOM % 62 + 1))
        ((broken != 31 && broken != culprit && broken != culprit - 1 && culprit != 31 && culprit != 32)); do :; done
    git init -q "$1"
    printf 'build = "sh -n source && cp source worker && chmod +x worker"\nartifact = "worker"\n' >"$1/backlash.toml"
    for commit in {0..63}; do
        printf '#!/bin/sh\n# %s\nSLOWDOWN=%s exec "%s"\n' "$commit" $((commit >= culprit ? $2 : 0)) "$worker" >"$1/source"
        ((commit != 31 && commit != broken)) || echo 'if' >>"$1/source"
        git -C "$1" add -A
        git -C "$1" -c user.name=benchmark -c user.email=benchmark@example.org commit -qm "Change $commit"
        ((commit != culprit || $2 == 0)) || truth=\"$(git -C "$1" rev-parse HEAD)\"
    done
}

echo "| Slowdown | Runs | Right | A wrong commit | Could not tell | Median s | Longest s |"
echo "| ---: | ---: | ---: | ---: | ---: | ---: | ---: |"
for slowdown in 5 0; do
    for ((run = 0; run < ${1-20}; ++run)); do
        RANDOM=$((seed + run))
        make_repository "$scratch/$slowdown-$run" "$slowdown"
        "$backlash" bisect HEAD~63 HEAD --repo "$scratch/$slowdown-$run" --threads 2 --format json --record /dev/null 2>/dev/null |
            jq -c --argjson truth "$truth" '{seconds: .context.seconds, wrong: (.culprit != null and .culprit != $truth),
                right: (if $truth then .culprit == $truth else .bisect.answer == "no_regression" end)}'
    done | jq -rs --arg slowdown "$slowdown" '(map(.seconds | round) | sort) as $seconds
        | "| \($slowdown)% | \(length) | \(map(select(.right)) | length) | \(map(select(.wrong)) | length)"
          + " | \(map(select(.right or .wrong | not)) | length) | \($seconds[length / 2 | floor]) | \($seconds[-1]) |"'
done

#!/usr/bin/env bash
# Takes the figures of docs/figures.md, section by section. `./dev bench` builds what it needs, and calls it.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
backlash=${BACKLASH:-$here/../build/bin/backlash}
parts=(run compare commands paired soak drift explain watch profile tune history bisect reports)

usage() {
    cat <<END
usage: ./dev bench [PART...] [PEER PATH]...

Parts: ${parts[*]}
All of them take about nine hours, and need the machine to themselves.

What needs a peer is left out without it:
  --benchdnn PATH     benchdnn, linked with the library of --onednn
  --inputs PATH       oneDNN's tests/benchdnn/inputs
  --compare-py PATH   Google Benchmark's compare.py
  --converter PATH    oneDNN's verbose_converter.py
  --torch PATH        a Python with PyTorch and torchvision
  --perf PATH         Linux's perf
  --hyperfine PATH    hyperfine
  --py-spy PATH       py-spy
  --detectors PATH    a Python with asv and ruptures
  --onednn PATH       an install of oneDNN 3.13
END
}

declare -A peer=()
chosen=()
while (($#)); do
    case $1 in
        --benchdnn | --inputs | --compare-py | --converter | --torch | --perf | --py-spy | --hyperfine | --detectors | --onednn)
            peer[${1#--}]=$(realpath -es "${2:?$1 needs a path}") && shift ;;
        help | --help | -h) usage && exit ;;
        *) [[ " ${parts[*]} " == *" $1 "* ]] || { usage >&2 && exit 2; } && chosen+=("$1") ;;
    esac
    shift
done

records=$(mktemp -d)
trap 'rm -rf "$records"' EXIT

has() {
    [[ -v peer[$1] ]] || { echo "Without --$1, a part of this is left out." >&2 && return 1; }
}
measure() { "$backlash" "$@" --format markdown --fail-on none --record /dev/null; }

bench_run() {
    measure run --suite demo
    measure run conv:g240mb4ic240ih28oc240kh5sh2ph2 conv:g384mb4ic384ih14oc384kh9ph4,layout=nhwc conv:g64mb8ic64ih28oc64kh13ph6
    if has benchdnn && has inputs && has onednn; then
        "$here/beside_benchdnn.py" "${peer[benchdnn]}" "${peer[inputs]}" "${peer[onednn]}"
    fi
    measure run --suite deepbench-conv
}
bench_compare() {
    "$here/compare_trust.sh" "${peer[compare-py]-}"
    if has onednn; then measure compare system "${peer[onednn]}" conv:mb4ic1ih161iw700oc32kh5kw20sh2sw2ph0pw0; fi
}
bench_commands() { "$here/commands_trust.py" --torch "${peer[torch]-}" --hyperfine "${peer[hyperfine]-}"; }
bench_paired() {
    RECORDS=$records "$here/paired_soak_trust.sh"
    "$here/paired_soak_sweep.py" "$records"/same-*.jsonl
    if has onednn; then measure compare system "${peer[onednn]}" --model={lenet,mlp,lstm,convnet,mobilenet,transformer}; fi
}
bench_soak() {
    if has torch; then "${peer[torch]}" "$here/beside_torch.py"; fi
    measure soak --model mlp --optimizer adam --batch 32 --duration 60s
    "$here/../build/benchmarks/probe_cost"
    RECORDS=$records "$here/soak_trust.sh"
}
bench_drift() {
    [[ -e $records/clean-0.jsonl ]] || RECORDS=$records "$here/soak_trust.sh" clean=6
    "$here/drift_sweep.py" "$records"/clean-*.jsonl
    local model noise=()
    for model in $(has torch && echo mlp convnet transformer); do
        noise+=("$records/$model.csv")
        "${peer[torch]}" "$here/torch_noise.py" "$model" >"${noise[-1]}"
    done
    "$here/series_trust.py" "${noise[@]}"
}
bench_explain() { "$here/explain_speed.py" ${peer[converter]+"${peer[converter]}"}; }
bench_watch() { if has torch; then "$here/watch_trust.py" "${peer[torch]}" && "${peer[torch]}" "$here/watch_cost.py"; fi; }
bench_tune() { if has torch; then "$here/tune_trust.py" "${peer[torch]}"; fi; }
bench_profile() {
    local refusal
    for refusal in "" --refuse-perf; do
        "$here/profile_trust.py" --torch "${peer[torch]-}" --perf "${peer[perf]-}" $refusal
    done
    if has torch; then "${peer[torch]}" "$here/profile_cost.py" ${peer[py-spy]+"${peer[py-spy]}"}; fi
}
bench_history() { "${peer[detectors]-python3}" "$here/history_trust.py"; }
bench_bisect() { "$here/bisect_trust.sh"; }
bench_reports() { "$here/report_size.py"; }

((${#chosen[@]})) || chosen=("${parts[@]}")
for part in "${chosen[@]}"; do
    printf '\n## %s\n\n' "$part"
    "bench_$part"
done

# shellcheck shell=bash
# Busy and idle by turns, for 20 to 220 ms each.
bursts() {
    while :; do
        local until=$((${EPOCHREALTIME/[.,]/} + 20000 + RANDOM * 6))
        while ((${EPOCHREALTIME/[.,]/} < until)); do :; done
        sleep "0.$(printf %03d $((20 + RANDOM % 200)))"
    done
}

#!/usr/bin/env bash
# Runs a command beside a Slurm cluster of its own: munge, a controller and two nodes, as this user, on the
# loopback address, from a temporary folder. The system's Slurm and munge are not touched.
set -euo pipefail
PATH=$PATH:/usr/sbin

folder=$(mktemp -d)
daemons=()
stop() {
    local status=$?
    if ((${#daemons[@]} > 1)); then
        timeout 10 scancel --user "$(id -u)" || true
        await 30 is_empty || true
    fi
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    ((status == 0)) || tail -n 15 "$folder"/*.log >&2
    rm -rf "$folder"
}
trap stop EXIT

# await SECONDS COMMAND...
await() {
    local end=$((SECONDS + $1))
    until "${@:2}" 2>/dev/null; do
        ((SECONDS < end)) || return 1
        sleep 0.2
    done
}
is_empty() { [[ -z $(timeout 5 squeue --noheader) ]]; }
is_up() { [[ $(timeout 5 sinfo --noheader --states idle --format %D) == 2 ]]; }

# Below the range that the kernel gives to clients, and clear of those in use.
port=$((20000 + $$ % 3000 * 3))
while grep -qE ":($(printf '%04X|%04X|%04X' $port $((port + 1)) $((port + 2)))) " /proc/net/tcp; do ((port += 3)); done

export SLURM_CONF=$folder/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=backlash
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$folder/munge.socket
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
StateSaveLocation=$folder/state
SlurmctldPidFile=$folder/controller.pid
SlurmdPidFile=$folder/%n.pid
SlurmdSpoolDir=$folder/%n
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
ReturnToService=2
NodeName=node1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=$((port + 1)) CPUs=2
NodeName=node2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=$((port + 2)) CPUs=2
PartitionName=main Nodes=ALL Default=YES State=UP
END
mkdir "$folder"/{state,node1,node2}

# daemon NAME COMMAND...
daemon() {
    "${@:2}" >"$folder/$1.log" 2>&1 &
    daemons+=($!)
}
mungekey --create --keyfile "$folder/munge.key"
daemon munge munged --foreground --force --key-file "$folder/munge.key" --socket "$folder/munge.socket" \
    --pid-file "$folder/munge.pid" --seed-file "$folder/munge.seed"
await 30 test -S "$folder/munge.socket"
daemon controller slurmctld -D
for node in node1 node2; do daemon $node slurmd -D -N $node; done
await 60 is_up || { echo "The two nodes did not come up." >&2 && exit 1; }

"$@"

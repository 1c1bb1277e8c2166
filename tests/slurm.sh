#!/usr/bin/env bash
# A one-node Slurm on loopback, with all its state in one folder. Needs root, slurm-wlm and munge.
#
#   tests/slurm.sh start DIR; export SLURM_CONF=DIR/slurm.conf PATH=DIR/bin:$PATH
#   tests/slurm.sh stop DIR
set -euo pipefail
folder=$(realpath -m "$2")
export SLURM_CONF=$folder/slurm.conf

free_port() {
    python3 -c 'import socket; s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1])'
}

start() {
    mkdir -p "$folder"/{bin,state,spool}
    # Inside a job, Snakemake's plugin drops every SLURM_ variable before it calls srun.
    printf '#!/bin/bash\nSLURM_CONF=%q exec %q "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$folder/bin/srun"
    chmod +x "$folder/bin/srun"
    mungekey --create --force --keyfile "$folder/munge.key"
    munged --force --key-file "$folder/munge.key" --socket "$folder/munge.socket" \
        --pid-file "$folder/munged.pid" --log-file "$folder/munged.log" \
        --seed-file "$folder/munged.seed"
    # With no accounting database, finished jobs must stay in squeue's sight: hence MinJobAge.
    cat >"$SLURM_CONF" <<CONFIG
ClusterName=groundmt
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$(free_port)
SlurmdPort=$(free_port)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$folder/munge.socket
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
SlurmctldLogFile=$folder/slurmctld.log
SlurmdLogFile=$folder/slurmd.log
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MinJobAge=3600
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=40000
PartitionName=other Nodes=localhost Default=YES
PartitionName=ours Nodes=localhost
CONFIG
    slurmctld
    slurmd -N localhost
    for _ in {1..60}; do
        [[ $(sinfo --noheader --format %t) == idle ]] && return
        sleep 0.5
    done
    tail "$folder"/*.log
    return 1
}

stop() {
    scancel --user root || true
    for daemon in slurmd slurmctld munged; do
        [[ ! -f $folder/$daemon.pid ]] || kill "$(<"$folder/$daemon.pid")"
    done
}

case $1 in
    start) start ;;
    stop) stop ;;
    *) echo "Usage: $0 start|stop DIR" >&2; exit 2 ;;
esac

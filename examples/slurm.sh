#!/usr/bin/env bash
# Runs clstress as a Slurm job array, and merges the shards in a job that waits for it:
#
#   slurm.sh OUT SHARDS run --time 8h --known known.txt
#
# OUT must be on a file system that the nodes share; the report is OUT/merged/report.html. Give
# partitions, GPUs and limits as SBATCH_* variables. CLSTRESS names the program if it is not on PATH.
# A requeued task carries on where it was stopped.
set -euo pipefail
clstress=${CLSTRESS:-clstress}

case ${1:-} in
  --task)
    out=$2 shards=$3
    shift 3
    # As the batch script itself, clstress gets Slurm's SIGTERM and writes its reports.
    exec "$clstress" "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --out "$out/shard-$SLURM_ARRAY_TASK_ID" --resume
    ;;
  --merge)
    out=$2 shards=$3 folders=() status=0
    for ((i = 1; i <= shards; ++i)); do
      if [[ -f $out/shard-$i/summary.json ]]; then
        folders+=("$out/shard-$i")
      else
        echo "Shard $i left no results; see $out/shard-$i.log" >&2
      fi
    done
    # Each attempt has a folder of its own, so that a requeued merge overwrites nothing.
    attempt=merged-$SLURM_JOB_ID-${SLURM_RESTART_COUNT:-0}
    "$clstress" report "${folders[@]}" --out "$out/$attempt" || status=$?
    ln -sfn "$attempt" "$out/merged"
    exit "$status"
    ;;
esac

if (($# < 3)) || [[ ! $2 =~ ^[1-9][0-9]*$ || ! $3 =~ ^(run|sweep|fuzz)$ ]]; then
  echo "usage: slurm.sh OUT SHARDS run|sweep|fuzz [OPTION...]" >&2
  exit 2
fi
mkdir -p "$1"
out=$(realpath "$1") shards=$2
shift 2
# Shards are disjoint only under one seed, and a resubmission must use it again.
if [[ " $* " != *" --seed"[\ =]* ]]; then
  [[ -f $out/seed ]] || echo "$SRANDOM" >"$out/seed"
  set -- "$@" --seed "$(<"$out/seed")"
fi
common=(--parsable --requeue --open-mode=append)
array=$(sbatch "${common[@]}" --job-name=clstress --array="1-$shards" --output="$out/shard-%a.log" \
  "$0" --task "$out" "$shards" "$@")
# After any end: a shard with findings exits 1.
merge=$(sbatch "${common[@]}" --job-name=clstress-merge --dependency="afterany:${array%%;*}" \
  --output="$out/merge.log" "$0" --merge "$out" "$shards")
echo "Submitted array ${array%%;*} and merge job ${merge%%;*}."

#!/usr/bin/env bash
#SBATCH --job-name hats-shard
#SBATCH --cpus-per-task 1
# One task of the array: shard.sbatch SHARDS OUT --at TIME [OPTIONS OF hats verify] FILE|DIR...
set -euo pipefail
shards=$1 out=$2
shift 2
exec hats verify --shard "$SLURM_ARRAY_TASK_ID/$shards" --jobs "${SLURM_CPUS_PER_TASK:-1}" \
    --format jsonl -o "$out/shard-$SLURM_ARRAY_TASK_ID.jsonl" "$@"

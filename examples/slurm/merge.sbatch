#!/usr/bin/env bash
#SBATCH --job-name hats-merge
# Runs once every shard has ended, in whatever way: merge.sbatch OUT
# Each shard's file says how many shards there are, so hats report fails if one is missing.
set -euo pipefail
out=$1
code=0
hats report --format text -o "$out/report.txt" "$out"/shard-*.jsonl || code=$?
hats report --format jsonl -o "$out/report.jsonl" "$out"/shard-*.jsonl || code=$?
hats report --format junit -o "$out/report.xml" "$out"/shard-*.jsonl || code=$?
hats report --format html -o "$out/report.html" "$out"/shard-*.jsonl || code=$?
echo "$code" >"$out/exit-code"
exit "$code"

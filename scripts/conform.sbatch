#!/usr/bin/env bash
# Runs a suite as a Slurm job array, one shard for each task. Number the tasks from 1:
#
#   job=$(sbatch --parsable --array=1-16 scripts/conform.sbatch suite shards --sut '...')
#   sbatch --dependency="afterany:${job%%;*}" --wrap 'tosaref merge shards/* --report_dir report'
#
# The arguments after the suite and the folder for the shards go to tosaref conform. TOSAREF names
# the program if it is not on the path. A task that is requeued or submitted again resumes; to
# submit only some tasks again, set SHARDS to the original count.

#SBATCH --job-name=tosaref-conform
#SBATCH --requeue
set -euo pipefail

if (($# < 2)) || [[ -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
  echo "Usage: sbatch --array=1-N conform.sbatch SUITE SHARDS_DIR [flags of tosaref conform]" >&2
  exit 3
fi
suite=$1
shards_dir=$2
shift 2

exec "${TOSAREF:-tosaref}" conform "$suite" --resume --jobs "${SLURM_CPUS_PER_TASK:-1}" \
  --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_MAX}" \
  --report_dir "$shards_dir/$SLURM_ARRAY_TASK_ID" "$@"

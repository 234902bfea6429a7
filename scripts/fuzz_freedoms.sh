#!/usr/bin/env bash
# Usage: fuzz_freedoms.sh [COUNT [SEED]]
# The fuzzer must raise no alarm on tosaref's kernels, nor on a device that only takes the
# specification's freedoms. The reports stay in build/freedoms/.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh tosaref mutant
extensions=INT16,INT4,BF16,FP8E4M3,FP8E5M2,FFT,VARIABLE,CONTROLFLOW,DOUBLEROUND,INEXACTROUND
fuzz() {
  echo "$1"
  build/bin/tosaref fuzz --count "$count" --seed "$seed" --extension "$extensions" \
    --report_dir "build/freedoms/$1" "${@:2}"
}
count=${1:-10000}
seed=${2:-1}

fuzz kernels --bit_exact
(echo any && build/bin/mutant freedoms) | while read -r name flags; do
  version=1.0
  [[ $flags != *1.1 && $name != next_larger_scale ]] || version=1.1
  fuzz "$name" --tosa_version "$version" --sut "build/bin/mutant free:$name {desc} {output_dir}"
done

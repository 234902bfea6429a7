#!/usr/bin/env bash
# Usage: fuzz.sh graph|mlir|npy|descriptor [SECONDS]
# Runs one libFuzzer target. Its corpus, and any input that it fails on, stay in build/fuzz/.
set -euo pipefail
cd "$(dirname "$0")/.."

target=$1
corpus=build/fuzz/corpus/$target
seeds=build/fuzz/seeds

scripts/packages.sh clang-22 libclang-rt-22-dev llvm-22
cmake --preset fuzz >/dev/null
cmake --build build/fuzz --target "fuzz_$target" >&2
if [[ ! -d $seeds ]]; then
  scripts/build.sh tosaref
  build/bin/tosaref generate "$seeds"
  build/bin/tosaref conform "$seeds" --operator ABS --report_dir "$seeds/report" \
    --sut 'false {desc} {output_dir}' >/dev/null || true
fi

# Copies every Nth small file whose name matches.
seed() {
  find "$seeds" -name "$1" -size -8k | sort | awk -v step="$2" 'NR % step == 0' |
    while read -r file; do cp "$file" "$corpus/seed-$(cksum <"$file" | cut -d ' ' -f 1)"; done
}

if [[ ! -d $corpus ]]; then
  mkdir -p "$corpus"
  case $target in
    graph) seed test.tosa 2 ;;
    mlir)
      for syntax in llvm24 llvm22 generic; do
        find "$seeds" -name test.tosa -size -2k | sort | awk 'NR % 16 == 0' | while read -r file; do
          build/bin/tosaref convert "$file" "$corpus/$syntax-$(cksum <<<"$file" | cut -d ' ' -f 1).mlir" \
            --mlir "$syntax" 2>/dev/null || true
        done
      done
      cp examples/mlir/*.mlir tests/fuzz/front_ends.mlir "$corpus"
      ;;
    npy)
      seed '*.npy' 20
      echo '{"type": "uint8", "data": [[1, -2.5, NaN, 1e3], [true, 0, Infinity, 7]]}' >"$corpus/json"
      ;;
    descriptor)
      seed desc.json 10
      head -n 3 "$seeds/report/journal.jsonl" >"$corpus/journal"
      sed -n '1p; 2s/,$//p; $p' "$seeds/report/results.json" >"$corpus/results"
      split -l 1 tests/fuzz/data_gen.jsonl "$corpus/data_gen-"
      ;;
  esac
fi

"build/fuzz/bin/fuzz_$target" -max_total_time="${2:-900}" -max_len=8192 -timeout=10 -malloc_limit_mb=256 \
  -rss_limit_mb=4096 -print_final_stats=1 -artifact_prefix="build/fuzz/$target-" "$corpus"

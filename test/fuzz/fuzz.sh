#!/usr/bin/env bash
# fuzz.sh PROGRAMS FUZZER SECONDS: seeds each parser's corpus with real files, and fuzzes it.
set -euo pipefail
programs=$1 fuzzer=$2 seconds=$3
cases=$(dirname "$0")/../cases/inside
corpus=$(dirname "$fuzzer")/../corpus
mkdir -p "$corpus"/{log,run-line,trace,npy}

passes='builtin.module(inline,func.func(canonicalize,cse),convert-vector-to-amx)'
for file in "$cases"/{two-functions,masked}.mlir; do
  for flags in after-all before-all 'after-all --mlir-print-ir-module-scope'; do
    # shellcheck disable=SC2086
    "$programs/tilescope-opt" "$file" -p "$passes" --mlir-disable-threading --mlir-print-ir-$flags \
      >"$corpus/log/$(basename "$file") $flags" 2>&1 || true
  done
done
sed 's/^ */12: > /' "$corpus/log/masked.mlir after-all" >"$corpus/log/pasted"
cat >"$corpus/log/crash" <<'TEXT'
```
a.py:1:0: note: Pipeline failed while executing [`CSE` on it]
module {
}
{-# external_resources: { mlir_reproducer: { pipeline: "builtin.module(cse)"
} } #-}
```
TEXT
cat >"$corpus/run-line/seed" <<'TEXT'
// DEFINE: %{opt} = mlir-opt %s -split-input-file -verify-diagnostics \
// DEFINE:   --pass-pipeline='builtin.module(func.func(cse{a={1,2} b="c d"}))'
// RUN: not %{opt} 2>&1 | mlir-opt -cse && mlir-runner -e main
// -----
// expected-error-re @below {{a {{.*}} b}}
TEXT
cp "$cases"/../traces/*.trace "$corpus/trace"
"$programs/tilescope" steps "$cases/masked.mlir" --json >"$corpus/trace/fields" 2>/dev/null || true
"$programs/tilescope" run "$cases/two-functions.mlir" -p none --entry product --output "$corpus/npy" >/dev/null

for parser in log run-line trace npy; do
  TILESCOPE_FUZZ=$parser UBSAN_OPTIONS=halt_on_error=1 "$fuzzer" "$corpus/$parser" \
    -max_total_time="$seconds" -max_len=8192 -timeout=10 -verbosity=0 -print_final_stats=1 \
    -artifact_prefix="$corpus/$parser-"
  echo "fuzz: $parser is clean"
done

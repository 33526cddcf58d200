#!/usr/bin/env bash
# Makes the pictures in docs/images anew. Run ./dev build first; it needs xvfb-run and chromium.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

shoot() {
  local name=$1
  shift
  xvfb-run -a -s '-screen 0 1600x1000x24' build/bin/tilescope "$@" --screenshot "docs/images/$name.png"
}

# Check brings up Results, and Layout is four tabs back.
shoot window samples/matmul_bf16.mlir -p vnni --step tile-vnni-pack \
  --do run.check --do view.previousPane --do view.previousPane --do view.previousPane \
  --do view.previousPane --size 1440x760
shoot source samples/xegpu_conflict.mlir --do go.nextProblem --do source.show --size 1440x760
shoot patch samples/xegpu_conflict.mlir -p tile-xegpu-repair --do source.patch --size 1280x720
shoot lesson --lesson pack --do lesson.present --size 1280x720
shoot start --size 1280x720
shoot conflict samples/xegpu_conflict.mlir --do run.check --do go.nextProblem --view layout \
  --theme light --size 1280x720
shoot speed test/cases/slow/spills.mlir --do run.profile --do view.plain --size 1280x720
shoot ladder samples/matmul_f32.mlir --do run.ladder --size 1280x720
shoot focus samples/matmul_f32.mlir -p host --step 0 --printed-line 6 --do view.focus \
  --do go.nextChanged --do go.nextChanged --view outline --size 1280x720
shoot pinned samples/matmul_bf16.mlir -p tile-block-pack,tile-vnni-pack --step 1 --view layout \
  --do picture.pin --do go.next --do view.fillBoth --size 1280x720
shoot sweep test/cases/slow/spills.mlir --do run.sweep --size 1280x720
shoot nest samples/tiling.mlir --step 1 --do run.nest --size 1280x720

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

shootPage() {
  local name=$1
  # A report with a finding exits with 1.
  build/bin/tilescope report "$2" -o "$scratch/$name.html" || (($? == 1))
  chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
    --disable-component-update --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND' \
    --user-data-dir="$scratch/profile" --window-size="$3" --virtual-time-budget=5000 \
    --screenshot="$PWD/docs/images/$name.png" "file://$scratch/$name.html"
}

shootPage report samples/wrong_padding.mlir 1280,900
shootPage web-lesson samples/11_swizzle.lesson 1280,800

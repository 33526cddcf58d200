#include "core/base/Installation.h"
#include "test/support/Test.h"

#include "llvm/Support/FileSystem.h"

using namespace tilescope;
using namespace tilescope::test;

TEST_CASE("install: an installation works with the checkout and the build folder gone") {
  SKIP_UNLESS(run({"unshare", "-rm", "true"}).status == 0,
              "needs a mount namespace to hide the checkout");
  Scratch prefix;
  std::string build = programPath("..");
  REQUIRE(run({"cmake", "--install", build, "--prefix", prefix.path()}).status == 0);
  Result result = run({"unshare", "-rm", "bash", "-ec", R"sh(
    mount -t tmpfs none "$(realpath "$1")"
    mount -t tmpfs none "$2"
    cd "$3"
    bin/tilescope check share/tilescope/samples/matmul_bf16.mlir
    bin/tilescope-opt share/tilescope/samples/matmul_bf16.mlir --pack | grep -q llvm.func
    . share/bash-completion/completions/tilescope
    COMP_WORDS=(tilescope why --pri) COMP_CWORD=2
    _tilescope
    echo "completed ${COMPREPLY[*]}")sh",
                       "bash", build, sourcePath(""), prefix.path()});
  INFO(result.err);
  CHECK(result.status == 0);
  CHECK_HOLDS(result.out, "completed --printed-line");
  CHECK_HOLDS(readFile(prefix.path("share/man/man1/tilescope.1")), ".SS why");
  CHECK(llvm::sys::fs::exists(prefix.path("share/applications/tilescope.desktop")));
}

TEST_CASE("install: no worker outlives an app that is killed") {
  Scratch scratch;
  std::string file = scratch.write(
      "a.mlir",
      "func.func @main() {\n  cf.br ^again\n^again:\n  vector.print str \"\"\n  cf.br ^again\n}\n");
  Result result = run({"bash", "-c", R"(
    "$0" run "$1" -p none >/dev/null & app=$!
    children() { cat /proc/$1/task/*/children 2>/dev/null; }
    for _ in {1..300}; do
      worker=$(children $app); kernel=$(children ${worker:-0})
      [[ $kernel ]] && break; sleep 0.05
    done
    [[ $kernel ]] || exit 2
    kill -KILL $app
    alive() { for pid in $worker $kernel; do grep -qs '^State:.[RSD]' /proc/$pid/status && return; done; false; }
    for _ in {1..200}; do alive || exit 0; sleep 0.05; done
    exit 1)",
                       programPath("tilescope"), file});
  CHECK(result.status == 0);
}

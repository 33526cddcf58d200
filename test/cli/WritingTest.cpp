// What becomes of the file that a command writes, and of those that it reads.
#include "core/base/WriteWhole.h"
#include "test/cli/Running.h"

#include "llvm/Support/FileSystem.h"

using namespace tilescope;
using namespace tilescope::test;

namespace {

/// A folder with `in.mlir`, to run shell commands in.
struct Folder : Scratch {
  Folder() { write("in.mlir", matmulSource("5", "7", "3")); }

  /// `wrapper` goes before the shell. The script has our programs and LLVM's on its PATH.
  Result shell(const std::string &script, std::vector<std::string> wrapper = {}) const {
    std::string start = R"(cd "$1"; PATH=${2%/*}:${3%/*}:$PATH; )";
    wrapper.insert(wrapper.end(), {"bash", "-c", start + script, "bash", path(),
                                   findProgram("tilescope"), findProgram("mlir-opt")});
    return run(wrapper);
  }

  /// Runs `script` with `disk/`, which holds `old.svg` and `arg0.npy` and has no room for more.
  Result onFullDisk(const std::string &script) const {
    return shell("mkdir -p disk; mount -t tmpfs -o size=16k none disk || exit 9; "
                 "echo old | tee disk/old.svg > disk/arg0.npy; "
                 "cat /dev/zero > disk/filler 2> /dev/null; " +
                     script,
                 {"unshare", "-rm"});
  }

  std::string read(llvm::StringRef name) const { return readFile(path(name)); }

  void checkRefused(const std::string &command, llvm::StringRef input) const {
    INFO(command);
    std::string before = read(input);
    REQUIRE(!before.empty());
    Result result = shell(command);
    CHECK(result.status == 2);
    CHECK_HOLDS(result.err, "would replace the input");
    CHECK(read(input) == before);
  }
};

bool canMount() { return run({"unshare", "-rm", "true"}).status == 0; }

constexpr const char *emptyScript = R"(module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) { transform.yield }
})";

} // namespace

TEST_CASE("writing: on a full disk the old file stays") {
  SKIP_UNLESS(canMount(), "needs a mount namespace for a small disk");
  Folder folder;
  for (std::string command :
       {"record -o disk/old.svg", "report --no-check -o disk/old.svg", "reproduce -o disk/old.svg",
        "layout --step 1 -o disk/old.svg", "run --save-inputs disk", "record -o disk/new"}) {
    INFO(command);
    Result result = folder.onFullDisk("tilescope " + command +
                                      " in.mlir -p pack > /dev/null; echo $?; "
                                      "cat disk/old.svg disk/arg0.npy; ls -A disk");
    CHECK(result.out == "2\nold\nold\narg0.npy\nfiller\nold.svg\n");
    CHECK_HOLDS(result.err, "error: cannot write disk/");
    CHECK_HOLDS(result.err, "No space left on device");
  }
  Result linked = folder.onFullDisk("ln disk/old.svg disk/twin; tilescope report in.mlir -p pack "
                                    "--no-check -o disk/twin; echo $?; cat disk/old.svg");
  CHECK(linked.out == "2\nold\n");
}

TEST_CASE("writing: past the limit on a file's size the old file stays") {
  Folder folder;
  std::string old(200'000, 'x');
  folder.write("old", old);
  for (std::string prepare : {"", "ln old twin; "}) {
    Result result =
        folder.shell(prepare + "ulimit -f 4; tilescope report in.mlir -p cse --no-check -o old");
    CHECK(result.status == 2);
    CHECK_HOLDS(result.err, "error: cannot write old: File too large");
    CHECK((folder.read("old") == old));
  }
}

TEST_CASE("writing: a full stdout is an error") {
  Folder folder;
  for (std::string command : {"show in.mlir -p cse", "steps in.mlir -p cse --json",
                              "record in.mlir -p cse -o -", "--manual man", "--help"}) {
    INFO(command);
    Result result = folder.shell("tilescope " + command + " > /dev/full");
    CHECK(result.status == 2);
    CHECK(result.err == "error: cannot write the output: No space left on device\n");
  }
}

TEST_CASE("writing: a cache on a full disk stops nothing") {
  SKIP_UNLESS(canMount(), "needs a mount namespace for a small disk");
  Folder folder;
  Result result = folder.onFullDisk("XDG_CACHE_HOME=$PWD/disk tilescope run in.mlir -p none");
  CHECK(result.status == 0);
  CHECK_HOLDS(result.out, "result 0: 5x7xf32");
}

TEST_CASE("writing: the input is safe under any name") {
  Folder folder;
  REQUIRE(folder.shell("ln in.mlir hard; ln -s in.mlir soft; ln -s . here").status == 0);
  for (std::string name : {"in.mlir", "hard", "soft", "here/in.mlir", "- >> in.mlir"})
    folder.checkRefused("tilescope record -p cse - < in.mlir -o " + name, "in.mlir");
  folder.checkRefused("tilescope reproduce -p cse /dev/stdin < soft -o hard", "in.mlir");
}

TEST_CASE("writing: the dumps in a folder are safe, and other files there are not held") {
  Folder folder;
  REQUIRE(folder
              .shell("mlir-opt in.mlir --cse --canonicalize --mlir-print-ir-after-all "
                     "--mlir-print-ir-tree-dir=dumps && ln dumps/*/0_cse.mlir outside")
              .status == 0);
  folder.checkRefused("tilescope record dumps -o dumps/*/0_cse.mlir", "outside");
  folder.checkRefused("tilescope report dumps --no-check -o outside", "outside");
  folder.write("dumps/run.trace", "old");
  CHECK(folder.shell("tilescope record dumps -o dumps/run.trace").status == 0);
}

TEST_CASE("writing: a transform library is safe") {
  Folder folder;
  REQUIRE(!llvm::sys::fs::create_directory(folder.path("lib")));
  folder.write("lib/a script.mlir", emptyScript);
  folder.write("script.mlir", emptyScript);
  auto loading = [](const std::string &paths) {
    return "transform-preload-library{transform-library-paths=" + paths + "}";
  };
  for (std::string paths : {"lib", "\"lib/a script.mlir\"", "{lib/a script.mlir}"})
    folder.checkRefused("tilescope record in.mlir -o lib/a* -p '" + loading(paths) + "'",
                        "lib/a script.mlir");
  folder.checkRefused("tilescope record in.mlir --opt mlir-opt -o script.mlir -p '" +
                          loading("script.mlir") + "'",
                      "script.mlir");
  folder.write("test.mlir", "// RUN: mlir-opt %s --transform-preload-library="
                            "transform-library-paths=%S/script.mlir\nmodule {}\n");
  folder.checkRefused("tilescope reproduce test.mlir -o script.mlir", "script.mlir");
}

TEST_CASE("writing: data, plugins and libraries are safe") {
  Folder folder;
  folder.write("arg0.npy", npyBytes(Tensor::zeros(ElementType::F64, {5, 3})));
  REQUIRE(
      folder
          .shell("ln -s arg0.npy a.svg; ln -s arg0.npy result0.npy; "
                 "cp \"${2%/*}/libexample-plugin.so\" .; cp \"${2%/*}/../lib/libXeHelpers.so\" .")
          .status == 0);
  for (std::string command :
       {"run --save-inputs .", "run --output .", "report -o arg0.npy", "inspect -o a.svg"})
    folder.checkRefused("tilescope " + command + " in.mlir -p cse --input arg0.npy", "arg0.npy");
  folder.checkRefused("tilescope record in.mlir -p cse --load-pass-plugin ./libexample-plugin.so "
                      "-o libexample-plugin.so",
                      "libexample-plugin.so");
  folder.checkRefused("tilescope report in.mlir -p cse --no-check --shared-libs ./libXeHelpers.so "
                      "-o libXeHelpers.so",
                      "libXeHelpers.so");
}

TEST_CASE("writing: links lead to the new contents, and the mode stays") {
  Folder folder;
  REQUIRE(
      folder
          .shell("mkdir sub; echo a longer text | tee private > twin; chmod 600 private; "
                 "chmod 751 twin; ln twin hard; ln -s ../private sub/soft; ln -s sub/soft chain; "
                 "ln -s made dangling; ln -s loop loop")
          .status == 0);
  for (auto [link, file] :
       {std::pair("chain", "private"), {"hard", "twin"}, {"dangling", "made"}}) {
    CHECK(llvm::toString(writeWhole(folder.path(link), link)).empty());
    CHECK(folder.read(file) == link);
  }
  CHECK(folder.shell("stat -c %a private twin; stat -c %F chain dangling").out ==
        "600\n751\nsymbolic link\nsymbolic link\n");
  CHECK_HOLDS(llvm::toString(writeWhole(folder.path("loop"), "text")), "symbolic links");
  CHECK_HOLDS(llvm::toString(writeWhole(folder.path("sub"), "text")), "Is a directory");
  CHECK(llvm::toString(writeWhole(folder.path(std::string(255, 'n')), "text")).empty());
}

TEST_CASE("writing: a FIFO and an open descriptor are written into") {
  Folder folder;
  std::string command = "tilescope reproduce in.mlir -p cse -o ";
  std::string text = folder.shell(command + "-").out;
  CHECK_HOLDS(text, "mlir_reproducer");
  CHECK(folder
            .shell("mkfifo fifo; timeout 100 cat fifo > got & " + command +
                   "fifo; test -p fifo && wait")
            .status == 0);
  CHECK(folder.read("got") == text);
  folder.write("log", "earlier\n");
  CHECK(folder.shell(command + "/dev/fd/3 3>> log").status == 0);
  CHECK(folder.read("log") == "earlier\n" + text);
}

TEST_CASE("writing: a folder that is empty or relative in the environment is ignored") {
  Folder folder;
  for (std::string value : {"", "relative"}) {
    Result result =
        folder.shell("mkdir -p here home; cd here; HOME=$1/home XDG_CACHE_HOME=" + value +
                     " tilescope run ../in.mlir -p none > /dev/null; "
                     "ls -A; ls ../home/.cache; rm -r ../home");
    CHECK(result.out == "tilescope\n");
  }
}

TEST_CASE("writing: no program loads libraries from the current folder") {
  Folder folder;
  for (const char *library : {"libc.so.6", "libm.so.6", "libstdc++.so.6"})
    folder.write(library, "not a library");
  for (const char *command : {"tilescope show in.mlir -p cse", "tilescope-opt in.mlir"})
    CHECK_HOLDS(folder.shell(std::string("unset LD_LIBRARY_PATH; ") + command).out,
                "linalg.matmul");
}

TEST_CASE("writing: a PNG is not written without its fonts") {
  Folder folder;
  std::string draw = " tilescope layout in.mlir -p pack --step 1 -o ";
  REQUIRE(!llvm::sys::fs::create_directory(folder.path("fonts")));
  folder.write("fonts/Inter-Regular.ttf", std::string(64, '\0'));
  Result broken = folder.shell("XDG_DATA_HOME=$PWD" + draw + "a.png");
  CHECK(broken.status == 2);
  CHECK_HOLDS(broken.err, "cannot read the font");

  SKIP_UNLESS(canMount(), "needs a mount namespace to hide the fonts");
  Result missing =
      folder.shell("for fonts in /usr/{,local/}share/fonts; do mount -t tmpfs none $fonts; done; "
                   "unset XDG_DATA_DIRS CONDA_PREFIX; export XDG_DATA_HOME=$PWD/none;" +
                       draw + "a.svg &&" + draw + "a.png",
                   {"unshare", "-rm"});
  CHECK(missing.status == 2);
  CHECK_HOLDS(missing.err, "which is not installed");
  CHECK_HOLDS(folder.read("a.svg"), "<text");
  CHECK(!llvm::sys::fs::exists(folder.path("a.png")));
}

#include "test/support/Cli.h"

#include "llvm/Support/FileSystem.h"

using namespace tilescope::test;
using Words = std::vector<std::string>;

namespace {

const std::string functions = R"(func.func private @g(%x: i32) -> i32 { return %x : i32 }
func.func @f(%x: i32) -> i32 {
  %y = call @g(%x) : (i32) -> i32
  return %y : i32
}
)";

/// A script that applies `pass`, which is what follows the op's name, to the functions.
std::string script(const std::string &pass) {
  return R"(module attributes {transform.with_named_sequence} {
transform.named_sequence @__transform_main(%m: !transform.any_op) {
  %f = transform.structured.match ops{["func.func"]} in %m : (!transform.any_op) -> !transform.any_op
  %g = transform.apply_registered_pass )" +
         pass + R"( to %f : (!transform.any_op) -> !transform.any_op
  transform.yield
}}
)";
}

std::string withRunLine(const std::string &flags) {
  return "// RUN: mlir-opt %s " + flags + "\n" + functions;
}

struct Writing {
  /// Checks that `tilescope ARGUMENTS` writes the target with `--trust`, and only so.
  void checkNeedsTrust(Words arguments) const {
    arguments.insert(arguments.begin(), "tilescope");
    Result refused = run(arguments);
    CHECK(refused.status > 0);
    CHECK_HOLDS(refused.out + refused.err, "--trust");
    CHECK(!llvm::sys::fs::exists(target));
    arguments.emplace_back("--trust");
    Result trusted = run(arguments);
    INFO(trusted.err);
    CHECK(!llvm::sys::fs::remove(target, /*IgnoreNonExisting=*/false));
  }

  /// The same with our engine and with `--opt`.
  void checkBothNeedTrust(const std::string &file, const Words &flags = {}) const {
    Words arguments{"steps", file};
    llvm::append_range(arguments, flags);
    checkNeedsTrust(arguments);
    llvm::append_values(arguments, "--opt", findProgram("mlir-opt"));
    checkNeedsTrust(arguments);
  }

  Scratch scratch;
  std::string target = scratch.path("written");
  std::string pass = "snapshot-op-locations{filename=" + target + "}";
  std::string escapedScript =
      script(R"("snapshot\2Dop-\6Cocations" with options = {filename = ")" + target + "\"}");
};

} // namespace

TEST_CASE_METHOD(Writing, "trust: a pass nested in options or in a script writes nothing") {
  for (
      const std::string &source : {
          withRunLine("--inline='default-pipeline=" + pass + "'"),
          withRunLine("--inline='op-pipelines=func.func(" + pass + ")'"),
          withRunLine("--composite-fixed-point-pass='pipeline=\"cse," + pass + "\"'"),
          withRunLine("-p 'builtin.module(composite-fixed-point-pass{pipeline={inline{"
                      "default-pipeline=" +
                      pass + "}}})'"),
          withRunLine("--transform-interpreter") + escapedScript,
          withRunLine("--transform-interpreter") +
              script(R"("composite-fixed-point-pass" with options = {pipeline = "\22)" + pass +
                     R"(\22"})"),
          functions +
              R"({-# external_resources: {mlir_reproducer: {pipeline: "builtin.module(inline{default-pipeline=\73)" +
              pass.substr(1) + "})\"}} #-}",
      }) {
    INFO(source);
    checkBothNeedTrust(scratch.write("a.mlir", source));
  }
}

TEST_CASE_METHOD(Writing, "trust: the user's pipeline does not vouch for the script that it runs") {
  std::string file = scratch.write("a.mlir", functions + escapedScript);
  std::string nested = "composite-fixed-point-pass{pipeline=transform-interpreter}";
  checkBothNeedTrust(file, {"-p", nested});
  checkBothNeedTrust(file, {"-p", "composite-fixed-point-pass{pipeline={snapshot-op-locations{"
                                  "filename=" +
                                      scratch.path("own") + "},transform-interpreter}}"});
  run({"mlir-opt", file, "--emit-bytecode", "-o", scratch.path("a.mlirbc")});
  checkBothNeedTrust(scratch.path("a.mlirbc"), {"-p", nested});

  for (const char *command : {"show", "diff", "inside", "why", "run", "check", "sweep", "reproduce",
                              "record", "report"}) {
    INFO(command);
    Words arguments{"tilescope", command, file, "-p", nested + ",cse"};
    if (llvm::is_contained({"reproduce", "record", "report"}, llvm::StringRef(command)))
      llvm::append_values(arguments, "-o", scratch.path("output"));
    run(arguments);
    CHECK(!llvm::sys::fs::exists(target));
  }
}

TEST_CASE_METHOD(Writing, "trust: a preloaded library is held to the same rule") {
  REQUIRE(!llvm::sys::fs::create_directory(scratch.path("my scripts")));
  std::string library = scratch.write("my scripts/s.mlir", escapedScript);
  std::string load = "-transform-preload-library=transform-library-paths=";
  std::string file =
      scratch.write("a.mlir", withRunLine(load + "%S/scripts -transform-interpreter"));
  REQUIRE(!llvm::sys::fs::create_link(scratch.path("my scripts"), scratch.path("scripts")));
  checkBothNeedTrust(file);
  checkBothNeedTrust(file, {load + "\"" + library + "\"", "-transform-interpreter"});

  scratch.write("my scripts/s.mlir", script("\"cse\""));
  std::string tool = findProgram("mlir-opt");
  CHECK(run({"tilescope", "steps", file, "--opt", tool}).status == 0);
  CHECK(run({"tilescope", "steps", file, "--opt", tool, load + "\"" + library + "\"",
             "-transform-interpreter"})
            .status == 0);
}

TEST_CASE_METHOD(Writing, "trust: with --opt, GPU tools and unseen libraries are refused") {
  auto refusal = [&](const std::string &flags) {
    return run({"tilescope", "steps", "-", "--opt", findProgram("mlir-opt")}, withRunLine(flags));
  };
  for (const char *flags :
       {"--gpu-lower-to-nvvm-pipeline", "--sparsifier=gpu-triple=nvptx64-nvidia-cuda",
        "--composite-fixed-point-pass=pipeline=gpu-module-to-binary",
        "--gpu-module-to-binary='opts={ format=isa }'",
        "--composite-fixed-point-pass='pipeline=transform-preload-library{}'"})
    CHECK_HOLDS(refusal(flags).err, "pass --trust");
  CHECK(refusal("--gpu-module-to-binary=format=isa").status == 0);
}

TEST_CASE_METHOD(Writing, "trust: what the user types runs") {
  std::string file = scratch.write("a.mlir", functions);
  for (const Words &tool : {Words{}, Words{"--opt", findProgram("mlir-opt")}}) {
    Words arguments{"tilescope", "steps", file, "-p", "inline{default-pipeline=" + pass + "}"};
    llvm::append_range(arguments, tool);
    CHECK(run(arguments).status == 0);
    CHECK(!llvm::sys::fs::remove(target, /*IgnoreNonExisting=*/false));
  }
}

TEST_CASE_METHOD(Writing, "trust: a sweep does not run a pass that hides in a preset's options") {
  std::string file = scratch.write(
      "a.mlir", withRunLine("--pack='target=\"{\" block-factors=\"8,8,8}," + pass +
                            ",tile-block-pack{block-factors=8\" target=\"}\" target=native'"));
  CHECK_HOLDS(run({"tilescope", "steps", file}).out, "--trust");
  run({"tilescope", "sweep", file, "--tile", "8x8"});
  CHECK(!llvm::sys::fs::exists(target));
}

// Checking and running, against `mlir-opt` piped to `mlir-runner`.
#include "test/bench/Bench.h"
#include "test/tools/Tools.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <sched.h>
#include <set>

namespace tilescope {
namespace {

constexpr int rounds = 5;

/// A matmul on uneven data with a `main`, since `mlir-runner` cannot pass arguments.
std::string program(int m, int n, int k) {
  std::string text = formatText(
      "!a = tensor<{0}x{2}xf32>\n!b = tensor<{2}x{1}xf32>\n!c = tensor<{0}x{1}xf32>\n", m, n, k);
  text += "func.func @main() {\n";
  for (auto [name, modulus] : {std::pair('a', 7), {'b', 5}, {'c', 3}})
    text += formatText(R"(  %{0} = tensor.generate {{
  ^bb0(%i: index, %j: index):
    %place = affine.apply affine_map<(i, j) -> ((i * 11 + j) mod {1} - 2)>(%i, %j)
    %whole = arith.index_cast %place : index to i32
    %x = arith.sitofp %whole : i32 to f32
    tensor.yield %x : f32
  } : !{0}
)",
                       name, modulus);
  return text + R"(  %r = linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c) -> !c
  %zero = arith.constant dense<0.0> : tensor<f32>
  %sum = linalg.reduce { arith.addf } ins(%r : !c) outs(%zero : tensor<f32>) dimensions = [0, 1]
  %total = tensor.extract %sum[] : tensor<f32>
  vector.print %total : f32
  return
}
)";
}

/// What stock MLIR needs to lower a pack.
constexpr const char *packScript = R"(module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %packs = transform.structured.match ops{["linalg.pack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.pack">
    %p:3 = transform.structured.lower_pack %packs : (!transform.op<"linalg.pack">)
        -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    %unpacks = transform.structured.match ops{["linalg.unpack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.unpack">
    %u:4 = transform.structured.lower_unpack %unpacks : (!transform.op<"linalg.unpack">)
        -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
    transform.yield
  }
})";

constexpr const char *toLlvm = "convert-linalg-to-loops,func.func(lower-vector-multi-reduction,"
                               "lower-vector-mask),convert-vector-to-scf,"
                               "expand-strided-metadata,lower-affine,convert-scf-to-cf,convert-"
                               "vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts";

/// A shell command that lowers the file `$1` with `pipeline` and runs it.
std::string stockCommand(llvm::StringRef pipeline, llvm::StringRef effort) {
  std::string runner = test::findProgram("mlir-runner");
  return formatText("'{0}' \"$1\" '--pass-pipeline=builtin.module({1})' | '{2}' {3} -e main "
                    "-entry-point-result=void "
                    "'-shared-libs={4}/../lib/libmlir_c_runner_utils.so'",
                    test::findProgram("mlir-opt"), pipeline, runner, effort,
                    llvm::sys::path::parent_path(runner));
}

/// The time of a command that must print `expected`, where that is given.
llvm::Expected<double> timed(const std::vector<std::string> &command,
                             llvm::StringRef expected = {}) {
  test::Result result = test::run(command);
  if (result.status != 0 || (!expected.empty() && result.out != expected))
    return makeError("{0} went wrong: {1}{2}", llvm::join(command, " "), result.out, result.err);
  return result.seconds;
}

/// Saves the IR of each step that changes it. The script gets these for free.
llvm::Expected<std::vector<std::string>> saveSteps(const test::Scratch &scratch,
                                                   const std::string &input) {
  llvm::json::Value timeline =
      test::run({"tilescope", "steps", input, "-p", "host", "--json"}).json();
  const llvm::json::Array *steps =
      timeline.getAsObject() ? timeline.getAsObject()->getArray("steps") : nullptr;
  if (!steps)
    return makeError("cannot list the steps of {0}", input);
  std::vector<std::string> files;
  for (auto [index, step] : llvm::enumerate(*steps))
    if (index == 0 || step.getAsObject()->getBoolean("changed").value_or(false))
      files.push_back(scratch.write(
          formatText("step{0}.mlir", index),
          test::run({"tilescope", "show", input, "-p", "host", "--step", std::to_string(index)})
              .out));
  return files;
}

/// The cores that this process may use.
std::vector<std::string> allowedCores() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::vector<std::string> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core)
    if (CPU_ISSET(core, &allowed))
      cores.push_back(std::to_string(core));
  return cores;
}

/// Both sides are held to the same cores, and the script runs a step on each of them.
llvm::Error measureCheck() {
  std::vector<std::string> allCores = allowedCores();
  for (auto [m, n, k] : {std::tuple(60, 128, 70), {384, 512, 384}}) {
    test::Scratch scratch;
    std::string input = scratch.write("matmul.mlir", program(m, n, k));
    llvm::Expected<std::vector<std::string>> files = saveSteps(scratch, input);
    if (!files)
      return files.takeError();
    std::string answer = test::run({"tilescope", "run", input, "-p", "none"}).out, answers;
    for (size_t step = 0; step < files->size(); ++step)
      answers += answer;
    std::string pipeline =
        formatText("transform-preload-library{{transform-library-paths={0}},transform-interpreter,"
                   "one-shot-bufferize{{bufferize-function-boundaries},{1}",
                   scratch.write("packs.mlir", packScript), toLlvm);
    std::string script =
        scratch.write("step.sh", stockCommand(pipeline, m * n * k < 1e7 ? "-O0" : "-O2"));
    std::string list = scratch.write("steps.txt", llvm::join(*files, "\n"));

    for (size_t jobs : std::set<size_t>{1, allCores.size()}) {
      std::string cores = llvm::join(llvm::ArrayRef(allCores).take_front(jobs), ",");
      Row row{.job = formatText("check, {0}x{1}x{2}, {3} steps, {4} core{5}", m, n, k,
                                files->size(), jobs, jobs > 1 ? "s" : ""),
              .peer = "a script, on the same cores",
              .target = 2};
      auto ours = [&] {
        return timed(
            {"taskset", "-c", cores, test::findProgram("tilescope"), "check", input, "-p", "host"});
      };
      auto theirs = [&] {
        return timed({"taskset", "-c", cores, "xargs", "-a", list, "-d", "\n", "-n1", "-P",
                      std::to_string(jobs), "sh", script},
                     answers);
      };
      if (llvm::Error error = interleave(row, 3, ours, theirs))
        return error;
      printRow(row);
    }
  }
  return llvm::Error::success();
}

/// An untimed `run` optimizes at up to -O2, so the peer does too.
llvm::Error measureJit() {
  test::Scratch scratch;
  std::string input = scratch.write("matmul.mlir", program(60, 128, 70));
  std::string pipeline =
      formatText("one-shot-bufferize{{bufferize-function-boundaries},{0}", toLlvm);
  std::string vectorized = scratch.write(
      "vectorized.mlir",
      test::run({"tilescope", "show", input, "-p", "host", "--step", "tile-contract-to-dot"}).out);
  std::string answer = test::run({"tilescope", "run", input, "-p", "none"}).out;
  int caches = 0;
  for (const auto &[name, file] :
       {std::pair("a matmul in loops", input), {"a vectorized matmul", vectorized}})
    for (bool repeat : {false, true}) {
      Row row{.job = formatText("lower and JIT {0}{1}", name, repeat ? ", again" : ""),
              .peer = "mlir-opt | mlir-runner -O2"};
      auto ours = [&] {
        std::string cache = scratch.path(std::to_string(repeat ? caches : ++caches));
        return timed({"env", "XDG_CACHE_HOME=" + cache, test::findProgram("tilescope"), "run", file,
                      "-p", pipeline},
                     answer);
      };
      auto theirs = [&] {
        return timed({"sh", "-c", stockCommand(pipeline, "-O2"), "sh", file}, answer);
      };
      if (llvm::Error error = interleave(row, rounds, ours, theirs))
        return error;
      printRow(row);
    }
  return llvm::Error::success();
}

Registered<Benchmark> check({"check", measureCheck}), jit({"jit", measureJit});

} // namespace
} // namespace tilescope

// The diff against git's, and the real window under Xvfb.
#include "test/bench/Bench.h"
#include "test/tools/Screen.h"

#include "llvm/ADT/StringExtras.h"

#include <random>
#include <thread>

namespace tilescope {
namespace {

constexpr const char *dumpHeader = "// -----// IR Dump After Rename (rename) //----- //\n";

/// Functions of integer arithmetic, in which `cse` and `canonicalize` find something here and
/// there.
std::string generateModule(size_t lines) {
  constexpr int opsPerFunction = 197;
  const char *ops[] = {"addi", "muli", "subi", "divsi", "shli", "remsi", "maxsi"};
  std::mt19937 random(std::random_device{}());
  std::string text;
  for (size_t function = 0; function * (opsPerFunction + 3) < lines; ++function) {
    text += formatText(
        "func.func @f{0}(%v0: vector<16xi32>, %v1: vector<16xi32>) -> vector<16xi32> {{\n",
        function);
    std::string last;
    for (int value = 2; value < opsPerFunction + 2; ++value) {
      if (last.empty() || random() % 25 != 0)
        last = formatText("arith.{0} %v{1}, %v{2} : vector<16xi32>", ops[random() % std::size(ops)],
                          value - 1, random() % value);
      text += formatText("  %v{0} = {1}\n", value, last);
    }
    text += formatText("  return %v{0} : vector<16xi32>\n}\n", opsPerFunction + 1);
  }
  return text;
}

llvm::Expected<std::string> optimize(const std::string &text, llvm::StringRef pass) {
  std::vector<std::string> command{"mlir-opt"};
  if (!pass.empty())
    command.push_back(pass.str());
  test::Result result = test::run(command, text);
  if (result.status != 0)
    return makeError("mlir-opt failed: {0}", result.err);
  return result.out;
}

/// Each program starts, reads both texts and prints the whole diff.
llvm::Error measureDiff() {
  std::string before, after;
  if (llvm::Error error = optimize(generateModule(200'000), "").moveInto(before))
    return error;
  for (const char *pass : {"--cse", "--convert-arith-to-llvm"}) {
    if (llvm::Error error = optimize(before, pass).moveInto(after))
      return error;
    test::Scratch scratch;
    std::string first = scratch.write("before", before), second = scratch.write("after", after);
    std::string log = scratch.write("log", dumpHeader + before + dumpHeader + after);
    int64_t growth = llvm::count(after, '\n') - llvm::count(before, '\n');
    auto ours = [&]() -> llvm::Expected<double> {
      test::Result result = test::run({"tilescope", "diff", log});
      // The heading's second line starts with a plus too.
      llvm::StringRef printed = result.out;
      int64_t added = printed.count("\n+") - 1, removed = printed.count("\n-");
      if (result.status != 0 || removed == 0 || added - removed != growth)
        return makeError("the diff does not account for the lines: {0}", result.err);
      return result.seconds;
    };
    auto git = [&]() -> llvm::Expected<double> {
      test::Result result = test::run({"git", "diff", "--no-index", first, second});
      if (result.status != 1)
        return makeError("git diff found no difference: {0}", result.err);
      return result.seconds;
    };
    Row row{formatText("diff, 200,000 lines, {0}", pass + 2), "git diff --no-index", {}, {}, 2};
    if (llvm::Error error = interleave(row, 5, ours, git))
      return error;
    printRow(row);
  }
  return llvm::Error::success();
}

llvm::Error measureFirstFrame() {
  test::Screen screen;
  std::string sample = test::sourcePath("samples/matmul_bf16.mlir");
  auto ours = [&]() -> llvm::Expected<double> {
    auto start = std::chrono::steady_clock::now();
    test::WindowProcess window(screen, {sample});
    if (llvm::Error error = window.waitUntil([&] { return window.probe("ir line 3"); }))
      return error;
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  Row row{"launch to the first frame with IR", "mlir-opt loads and prints", {}, {}, 0.2};
  if (llvm::Error error =
          interleave(row, 7, ours, [&] { return test::run({"mlir-opt", sample}).seconds; }))
    return error;
  printRow(row);
  return llvm::Error::success();
}

/// A dump log of `lines` lines a step, in which each step changes one op in seven.
llvm::Expected<std::string> generateLog(size_t lines, int steps) {
  std::string text, log;
  if (llvm::Error error = optimize(generateModule(lines), "").moveInto(text))
    return error;
  for (int step = 0; step < steps; ++step) {
    log += dumpHeader + text;
    std::string from = step % 2 ? "arith.andi" : "arith.addi",
                to = step % 2 ? "arith.addi" : "arith.andi";
    for (size_t at = 0; (at = text.find(from, at)) != text.npos;)
      text.replace(at, to.size(), to);
  }
  return log;
}

/// The time from the window's getting `key` to its having drawn the result.
llvm::Expected<double> timeKey(test::WindowProcess &window, const char *key) {
  // A user reads a step before moving on, and the window readies its neighbours meanwhile.
  std::this_thread::sleep_for(std::chrono::milliseconds(600));
  if (llvm::Error error = window.send({"key", key}))
    return error;
  if (llvm::Error error = window.waitUntil([&] { return window.flag("settled"); }))
    return error;
  return window.number("response_seconds");
}

llvm::Error measureLargeIr() {
  constexpr int rounds = 3;
  test::Scratch scratch;
  test::Screen screens[2];
  std::optional<test::WindowProcess> windows[2];
  for (int which : {0, 1}) {
    llvm::Expected<std::string> log = generateLog(which ? 1000 : 1'000'000, rounds + 1);
    if (!log)
      return log.takeError();
    test::WindowProcess &window = windows[which].emplace(
        screens[which], std::vector<std::string>{scratch.write(std::to_string(which), *log),
                                                 "--step", "1", "--view", "results"});
    if (llvm::Error error =
            window.waitUntil([&] { return window.flag("settled") && window.probe("ir"); }))
      return error;
  }
  for (auto [job, key] : {std::pair("move to the next step", "F10"), {"a frame", "n"}}) {
    Row row{formatText("{0}, 1,000,000 lines", job), "ours at 1,000 lines", {}, {}, 0.5};
    if (llvm::Error error = interleave(
            row, rounds, [&] { return timeKey(*windows[0], key); },
            [&] { return timeKey(*windows[1], key); }))
      return error;
    printRow(row);
  }
  const llvm::json::Array *step = windows[0]->probe("selected step");
  if (step->front().getAsString() != std::to_string(rounds + 1))
    return makeError("the window did not step:\n{0}", windows[0]->describe());

  double frames = windows[0]->number("frames");
  std::this_thread::sleep_for(std::chrono::seconds(2));
  if (llvm::Error error = windows[0]->waitUntil([] { return true; }))
    return error;
  frames = windows[0]->number("frames") - frames;
  llvm::outs() << formatText("{0,-44} {1:f0} frames in 2 s: {2}\n", "an idle window", frames,
                             frames == 0 ? "met" : "MISSED");
  return llvm::Error::success();
}

llvm::Error withScreen(llvm::Error (*measure)()) {
  return test::Screen::available() ? measure() : makeError("this needs Xvfb and xdotool");
}

Registered<Benchmark> diff({"diff", measureDiff});
Registered<Benchmark> firstFrame({"window-launch", [] { return withScreen(measureFirstFrame); }});
Registered<Benchmark> largeIr({"window-large", [] { return withScreen(measureLargeIr); }});

} // namespace
} // namespace tilescope

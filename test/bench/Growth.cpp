// Each command and pane on a small input and on one ten times its size.
#include "test/bench/Bench.h"
#include "test/bench/Measures.h"
#include "test/tools/Screen.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {
namespace {

/// One function of matmul and tanh layers, which share their destination as they do after CSE.
std::string layers(int count) {
  std::string text = "!t = tensor<24x24xf32>\nfunc.func @f(%v0: !t, %b: !t, %c: !t) -> !t {\n"
                     "  %empty = tensor.empty() : !t\n";
  for (int layer = 0; layer < count; ++layer)
    text += formatText("  %p{0} = linalg.matmul ins(%v{0}, %b : !t, !t) outs(%c : !t) -> !t\n"
                       "  %v{1} = linalg.tanh ins(%p{0} : !t) outs(%empty : !t) -> !t\n",
                       layer, layer + 1);
  return text + formatText("  return %v{0} : !t\n}\n", count);
}

/// `job` is what follows the input on the command line. A window needs a `screen`.
llvm::Error measureGrowth(const std::string &name, llvm::StringRef command, llvm::StringRef job,
                          int count, const test::Screen *screen = nullptr) {
  test::Scratch scratch;
  int runs = 0;
  auto timeAt = [&](int size) {
    std::string file = scratch.write(formatText("{0}.mlir", size), layers(size));
    return [&, file]() -> llvm::Expected<double> {
      Words words{"env", "XDG_CACHE_HOME=" + scratch.path(formatText("cache{0}", ++runs)),
                  "XDG_CONFIG_HOME=" + scratch.path(), test::findProgram("tilescope")};
      if (!command.empty())
        words.push_back(command.str());
      words.push_back(file);
      for (llvm::StringRef word : llvm::split(job, ' '))
        words.push_back(word.starts_with("out.") ? scratch.path(word) : word.str());
      test::Result result = test::run(screen ? screen->onDisplay(words) : words);
      if (result.status != 0)
        return makeError("{0} failed: {1}{2}", name, result.out, result.err);
      return result.seconds;
    };
  };
  Row row{formatText("{0}, {1} layers", name, 10 * count),
          formatText("ours at {0}", count),
          {},
          {},
          1 / 12.0};
  if (llvm::Error error = interleave(row, 3, timeAt(10 * count), timeAt(count)))
    return error;
  printRow(row);
  return llvm::Error::success();
}

llvm::Error measureCommands() {
  struct Job {
    const char *command, *flags;
    int count = 10;
  };
  for (auto [command, flags, count] :
       std::initializer_list<Job>{{"steps", "--json"},
                                  {"show", "--emit asm"},
                                  {"diff", "--step convert-to-llvm"},
                                  {"inside", "--step convert-to-llvm"},
                                  {"why", "--json"},
                                  {"lineage", "--line 4"},
                                  {"lowerings", "--step 0 --line 4"},
                                  {"break", "--appears llvm.br"},
                                  {"reproduce", "-o out.mlir"},
                                  {"layout", "--step tile-pack-panels"},
                                  {"graph", "--step last -o out.svg"},
                                  {"conflicts", "--step last"},
                                  {"run", "--json"},
                                  {"inspect", "--step 0 --value %p1"},
                                  {"check", "--json", 1},
                                  {"sweep", "--tile 4x16 --tile 6x16", 1},
                                  {"report", "-o out.html", 1}})
    if (llvm::Error error = measureGrowth(command, command, flags, count))
      return error;
  return llvm::Error::success();
}

llvm::Error measurePanes() {
  if (!test::Screen::available())
    return makeError("this needs Xvfb and xdotool");
  test::Screen screen;
  for (auto [pane, flags] : {std::pair("layout", "--step tile-pack-panels"),
                             {"graph", "--step last"},
                             {"why", "--step last"},
                             {"results", "--step last --do run.run"},
                             {"assembly", "--step last"}})
    if (llvm::Error error = measureGrowth(
            formatText("launch to the {0} pane", pane), "",
            formatText("--view {0} {1} --screenshot out.png", pane, flags), 10, &screen))
      return error;
  return llvm::Error::success();
}

Registered<Benchmark> commands({"growth-commands", measureCommands}),
    panes({"growth-panes", measurePanes});

} // namespace
} // namespace tilescope

// Times each command and pane once on each sample and public model, and prints the slowest.
#include "test/bench/Bench.h"
#include "test/bench/Measures.h"
#include "test/tools/Screen.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

namespace tilescope {
namespace {

using namespace test;

constexpr size_t rowCount = 10;
constexpr int mostSeconds = 60;

/// A command with its flags, or the flags of the window.
constexpr std::array commands{"steps",
                              "show --emit asm",
                              "diff",
                              "find matmul",
                              "inside",
                              "why",
                              "conflicts",
                              "layout",
                              "graph -o out.svg",
                              "reproduce -o out.mlir",
                              "save-test -o out.mlir",
                              "record -o out.trace",
                              "run",
                              "profile",
                              "traffic",
                              "ladder",
                              "check",
                              "report -o out.html"};
constexpr std::array panes{"layout", "graph", "source", "why", "outline", "assembly"};

llvm::Error measureAll() {
  std::vector<std::string> files = filesBelow(sourcePath("samples"));
  if (std::optional<std::string> models = publicCorpus("models"))
    llvm::append_range(files, filesBelow(*models));
  std::optional<Screen> screen;
  if (Screen::available())
    screen.emplace();

  Scratch scratch;
  std::vector<std::pair<double, std::string>> times;
  // A command that has nothing to say of a file still counts, so the status does not matter.
  auto measure = [&](llvm::StringRef job, const std::string &file, bool isWindow) {
    Words words{"env",
                "XDG_CACHE_HOME=" + scratch.path(formatText("cache{0}", times.size())),
                "XDG_CONFIG_HOME=" + scratch.path(),
                "timeout",
                "--signal=KILL",
                std::to_string(mostSeconds),
                findProgram("tilescope")};
    auto [command, flags] = isWindow ? std::pair(llvm::StringRef(), job) : job.split(' ');
    if (!isWindow)
      words.push_back(command.str());
    words.push_back(file);
    for (llvm::StringRef word : llvm::split(flags, ' '))
      if (!word.empty())
        words.push_back(word.starts_with("out.") ? scratch.path(word) : word.str());
    times.emplace_back(run(isWindow ? screen->onDisplay(words) : words).seconds,
                       formatText("{0} of {1}", isWindow ? job.split(" --step").first : command,
                                  llvm::sys::path::filename(file)));
  };
  for (const std::string &file : files) {
    for (const char *command : commands)
      measure(command, file, false);
    for (const char *pane : panes)
      if (screen)
        measure(formatText("--view {0} --step last --screenshot out.png", pane), file, true);
  }

  std::ranges::sort(times, std::greater());
  llvm::outs() << formatText("\nthe slowest of {0} jobs, of which half take under {1:F2} s\n",
                             times.size(), times[times.size() / 2].first);
  for (const auto &[seconds, job] : llvm::ArrayRef(times).take_front(rowCount))
    llvm::outs() << formatText("{0,8:F1} s  {1}{2}\n", seconds, job,
                               seconds >= mostSeconds ? ", stopped" : "");
  llvm::outs() << '\n';
  return llvm::Error::success();
}

Registered<Benchmark> registration({"slowest", measureAll});

} // namespace
} // namespace tilescope

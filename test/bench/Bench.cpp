#include "test/bench/Bench.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <chrono>

namespace tilescope {

constexpr const char *rowFormat = "{0,-44} {1,-26} {2,19} {3,19} {4,7} {5,7} {6}\n";

double Samples::median() const {
  std::vector<double> sorted = values;
  llvm::sort(sorted);
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

double Samples::spread() const {
  auto [least, most] = std::ranges::minmax(values);
  return most == least ? 0 : (most - least) / median();
}

llvm::Error interleave(Row &row, int rounds, const std::function<llvm::Expected<double>()> &ours,
                       const std::function<llvm::Expected<double>()> &theirs) {
  for (int round = 0; round < rounds; ++round) {
    if (llvm::Error error = ours().moveInto(row.ours.values.emplace_back()))
      return error;
    if (llvm::Error error = theirs().moveInto(row.theirs.values.emplace_back()))
      return error;
  }
  return llvm::Error::success();
}

double secondsOf(const std::function<void()> &action) {
  auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

static std::string cell(const Samples &samples, llvm::StringRef unit) {
  double value = samples.median();
  if (unit == "s" && value < 1)
    std::tie(value, unit) =
        value < 1e-3 ? std::pair(value * 1e6, "us") : std::pair(value * 1e3, "ms");
  return formatText("{0:f2} {1} ({2,2:f0}%)", value, unit, samples.spread() * 100);
}

void printRow(const Row &row) {
  double ratio = row.theirs.median() / row.ours.median();
  const char *outcome = "unlike work";
  if (row.target)
    outcome = ratio >= *row.target ? "met" : "MISSED";
  llvm::outs() << formatText(rowFormat, row.job, row.peer, cell(row.ours, row.unit),
                             cell(row.theirs, row.unit), formatText("{0:f2}x", ratio),
                             row.target ? formatText("{0:f2}x", *row.target) : "", outcome);
  llvm::outs().flush();
}

} // namespace tilescope

int main(int argc, char **argv) {
  using namespace tilescope;
  std::vector<llvm::StringRef> wanted(argv + 1, argv + argc);
  std::vector<Benchmark> &benchmarks = Registered<Benchmark>::all();
  std::ranges::sort(benchmarks, {}, &Benchmark::name);
  llvm::outs() << formatText(rowFormat, "job", "peer", "ours (spread)", "peer (spread)", "ratio",
                             "target", "");
  int status = 0;
  for (const Benchmark &benchmark : benchmarks) {
    auto named = [&](llvm::StringRef word) {
      return llvm::StringRef(benchmark.name).contains(word);
    };
    if (!wanted.empty() && llvm::none_of(wanted, named))
      continue;
    if (llvm::Error error = benchmark.run()) {
      llvm::errs() << benchmark.name << ": " << llvm::toString(std::move(error)) << "\n";
      status = 1;
    }
  }
  return status;
}

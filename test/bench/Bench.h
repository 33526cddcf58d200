// `./dev bench` prints one table. A file adds its rows with
//
//     static Registered<Benchmark> registration({"diff", measureDiff});
#pragma once

#include "core/base/Error.h"
#include "core/base/Registered.h"

#include <functional>
#include <optional>

namespace tilescope {

/// Repeated measurements of one thing, in which less is better.
struct Samples {
  std::vector<double> values;
  double median() const;
  /// (largest - smallest) / median.
  double spread() const;
};

struct Row {
  std::string job, peer;
  Samples ours, theirs;
  /// The least `theirs / ours` that the row aims at; absent where the two do unlike work.
  std::optional<double> target = 1;
  std::string unit = "s";
};

/// Calls the two in turn, `rounds` times each, and stores what they return in `row`.
llvm::Error interleave(Row &row, int rounds, const std::function<llvm::Expected<double>()> &ours,
                       const std::function<llvm::Expected<double>()> &theirs);

/// The wall time of `action`, in seconds.
double secondsOf(const std::function<void()> &action);

void printRow(const Row &row);

struct Benchmark {
  /// `./dev bench NAME` runs the benchmarks whose names hold NAME.
  std::string name;
  /// Measures and prints its rows. It checks the results of what it times.
  llvm::Error (*run)();
};

} // namespace tilescope

// Faults of stock MLIR 22, each as one layer of a generated model. For tests and benchmarks.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tilescope::test {

struct StockFault {
  std::string name, pipeline;
  /// What `reduce` should call it, and an op that the result must hold.
  std::string finding, op;
  /// Makes `%OUT` from `%IN`, both of type `!x`. `$` stands for a suffix that is its own.
  std::string layer;
};

const std::vector<StockFault> &stockFaults();

/// A function of `layers` sound layers of uneven sizes, with the fault somewhere among them.
std::string buriedInModel(const StockFault &fault, int layers, uint64_t seed);

} // namespace tilescope::test

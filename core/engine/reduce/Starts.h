#pragma once

#include "core/engine/Engine.h"
#include "core/engine/reduce/OptTool.h"
#include "core/engine/reduce/Specimen.h"
#include "core/protocol/requests/ReduceRequest.h"

#include <deque>

namespace tilescope {

/// The programs and pipelines from which a reduction may start.
class Starts {
public:
  Starts(Engine &engine, const ReduceRequest &request, const OptTool &tool)
      : engine(engine), request(request), tool(tool) {}

  /// Hands them to `take`, the nearest to the finding first, until it returns true. Their IR lives
  /// as long as this object. The error says why the last could not be made.
  llvm::Error offer(llvm::function_ref<bool(Specimen)> take);
  /// The ops of the input.
  uint64_t inputOps();

private:
  /// The IR after `step`, with no passes yet.
  llvm::Expected<Specimen> specimenAt(uint32_t step);
  llvm::Expected<Specimen> readWithTool(const std::string &text);

  Engine &engine;
  const ReduceRequest &request;
  const OptTool &tool;
  mlir::DialectRegistry noDialects;
  std::deque<std::unique_ptr<mlir::MLIRContext>> contexts;
};

} // namespace tilescope

// The features that read figures and conflicts. Each request says what its answer means.
#pragma once

#include "core/engine/Engine.h"
#include "core/protocol/requests/ConflictsRequest.h"
#include "core/protocol/requests/FigureRequest.h"

namespace tilescope {

class PrintedModule;

/// How many figures an answer has at most.
constexpr size_t figureLimit = 200;

inline void sortByInterest(llvm::MutableArrayRef<Figure> figures) {
  std::ranges::stable_sort(figures, std::greater(), &Figure::interest);
}

llvm::Expected<std::vector<Figure>> readFigures(Replay &replay, const FigureRequest &request);
llvm::Expected<bool> hasFigures(Replay &replay, uint32_t step);
llvm::Expected<std::vector<Figure>> readTypedFigures(Engine &engine,
                                                     const TypedFigureRequest &request);
/// Fills in what the user's file calls the conflict's value and layouts.
void addNames(Conflict &conflict, const PrintedModule &printed);
llvm::Error findConflicts(Replay &replay, const ConflictsRequest &request,
                          Progress<ConflictsRequest> progress);

} // namespace tilescope

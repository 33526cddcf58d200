#pragma once

#include "core/base/Registered.h"
#include "core/engine/PrintedModule.h"
#include "core/model/Figure.h"

#include <map>
#include <memory>

namespace tilescope {

/// Takes the figures that readers find during one request.
class FigureSink {
public:
  FigureSink(const Program &program, const PrintedModule *printed)
      : program(program), printed(printed) {}

  /// The figure's lines and value are filled in from what is being read.
  template <class Data>
  void add(const Data &data, std::string title, Interest interest = Interest::Normal) {
    figures.push_back(Figure::of(data, std::move(title), interest));
  }
  /// Says why something of the reader's kind cannot be drawn. The user sees it if nothing can.
  void refuse(std::string reason) { refusals.push_back(std::move(reason)); }

  /// A `T` made from the module once for each request, for an analysis that many figures share.
  template <class T>
  T &shared() {
    static const char key = 0;
    std::shared_ptr<void> &slot = analyses[&key];
    if (!slot)
      slot = std::make_shared<T>(printed->module());
    return *static_cast<T *>(slot.get());
  }

  const Program &program;
  /// Names and lines. Null for what the user typed.
  const PrintedModule *printed;
  std::vector<Figure> figures;
  std::vector<std::string> refusals;

private:
  std::map<const void *, std::shared_ptr<void>> analyses;
};

/// A target lists its readers in its `TargetHooks`. Others are `Registered<FigureReader>`.
///
/// Each hook sees every op or value of a step, so it returns at once from what is not its own. None
/// changes the IR. A selected op shows its own figures, then those of its results and operands,
/// then those of the ops around it, such as its loop and its function.
struct FigureReader {
  void (*ofOp)(mlir::Operation *op, FigureSink &sink) = nullptr;
  void (*ofValue)(mlir::Value value, FigureSink &sink) = nullptr;
  /// These three read `--attr` and the playground. `shape` is empty where none was given.
  void (*ofAttribute)(mlir::Attribute attribute, llvm::ArrayRef<int64_t> shape,
                      FigureSink &sink) = nullptr;
  void (*ofType)(mlir::Type type, FigureSink &sink) = nullptr;
  /// For text that is neither an attribute nor a type.
  void (*ofText)(llvm::StringRef text, llvm::ArrayRef<int64_t> shape, FigureSink &sink) = nullptr;
};

/// Those that belong to no target, then each target's.
llvm::ArrayRef<FigureReader> figureReaders();

} // namespace tilescope

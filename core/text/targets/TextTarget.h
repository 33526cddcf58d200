// A project whose dialects no engine has, and whose layouts are read from text.
#pragma once

#include "core/base/Registered.h"
#include "core/model/Conflict.h"
#include "core/model/Conversion.h"
#include "core/model/Figure.h"
#include "core/model/Trace.h"
#include "core/text/structure/DefUse.h"
#include "core/text/structure/TextStep.h"

namespace tilescope {

using FiguresOrError = llvm::Expected<std::vector<Figure>>;

/// The layouts of one step. An error says why one of them cannot be drawn.
class TextLayouts {
public:
  virtual ~TextLayouts() = default;

  /// The figures' lines and value are left for the caller to fill in.
  virtual FiguresOrError ofOp(Structure::Id op) { return std::vector<Figure>(); }
  virtual FiguresOrError ofValue(Structure::Id value) = 0;
  /// Absent where the target does not look for any.
  virtual std::optional<std::vector<Conflict>> conflicts() { return std::nullopt; }
  /// With the op of each.
  using Conversions = std::vector<std::pair<Structure::Id, Conversion>>;
  /// Absent where the target has no such op, or has lowered its tiles.
  virtual std::optional<Conversions> conversions() { return std::nullopt; }
  /// The regions of one layout, and the ops between them.
  virtual std::optional<Graph> graph(const GraphWindow &window) { return std::nullopt; }
};

/// `static Registered<TextTarget> target({...});`
struct TextTarget {
  std::string project;
  /// The dialect of its ops, with the dot.
  std::string opPrefix;
  /// A text that holds one of these has its layouts.
  std::vector<std::string> layoutPrefixes;
  /// Its op that converts a layout, or empty.
  std::string conversion;
  /// Parts of the names or the text of its matrix products, at any level.
  std::vector<std::string> products;
  /// The endings of the files in which its compiler leaves a kernel's stages, in order.
  std::vector<std::string> stages;
  std::unique_ptr<TextLayouts> (*read)(const TextStep &step) = nullptr;
  /// For `--attr` and the playground. `text` has no aliases, and `shape` may be empty.
  FiguresOrError (*readTyped)(llvm::StringRef text, llvm::ArrayRef<int64_t> shape) = nullptr;
};

/// The target whose layouts `text` has, or null.
const TextTarget *textTargetOf(llvm::StringRef text);

/// Whether some step has the op with which a text target converts layouts.
bool mayHaveConversions(const Trace &trace);

/// Why a step that does not load is not run, where it is a text target's; otherwise empty.
std::string whyNotRun(llvm::StringRef text);
/// The same of a whole input.
std::string whyNotRun(const Trace &trace);

} // namespace tilescope

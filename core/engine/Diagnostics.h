#pragma once

#include "core/base/Registered.h"
#include "core/model/Diagnostic.h"
#include "core/model/Program.h"
#include "core/model/Snapshot.h"

#include "mlir/IR/Diagnostics.h"

namespace tilescope {

/// The first place in a file that `location` mentions.
SourcePosition sourcePosition(mlir::Location location);

/// What the verifier first objects to in `op`, or empty.
std::string verificationError(mlir::Operation *op, bool recursively = true);

/// Reports an error that a `DiagnosticCollector` takes as one that `needsTrust`.
void emitRefusal(mlir::Location location, llvm::StringRef message);

/// Adds what one of MLIR's messages leaves out.
struct DiagnosticExplainer {
  /// A note for the message, or empty.
  std::string (*explain)(llvm::StringRef message);
};

/// Takes a context's diagnostics for as long as it lives.
class DiagnosticCollector {
public:
  using Sink = std::function<void(const Diagnostic &)>;

  /// `source`, where given, supplies the excerpts. `sink` sees each diagnostic as it comes.
  explicit DiagnosticCollector(mlir::MLIRContext *context, const Source *source = nullptr,
                               Sink sink = {});

  const std::vector<Diagnostic> &diagnostics() const { return collected; }
  /// The first errors, rendered a line each or more; empty where there were none.
  std::string errors() const;

private:
  void add(mlir::Diagnostic &diagnostic);

  const Source *source;
  Snapshot sourceLines;
  Sink sink;
  std::vector<Diagnostic> collected;
  mlir::ScopedDiagnosticHandler handler;
};

} // namespace tilescope

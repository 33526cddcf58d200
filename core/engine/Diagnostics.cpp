#include "core/engine/Diagnostics.h"

#include "core/base/Error.h"
#include "core/model/LineText.h"

#include "llvm/ADT/StringExtras.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"
#include "mlir/IR/Verifier.h"

namespace tilescope {

SourcePosition sourcePosition(mlir::Location location) {
  auto place = location->findInstanceOf<mlir::FileLineColRange>();
  if (!place)
    return {};
  return {place.getFilename().str(), place.getStartLine(), place.getStartColumn()};
}

std::string verificationError(mlir::Operation *op, bool recursively) {
  std::string first;
  mlir::ScopedDiagnosticHandler handler(op->getContext(), [&](mlir::Diagnostic &diagnostic) {
    if (first.empty() && diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
      first = diagnostic.str();
  });
  if (mlir::succeeded(mlir::verify(op, recursively)))
    return "";
  return first.empty() ? "the verifier gave no reason" : first;
}

constexpr llvm::StringLiteral needsTrustTag = "tilescope.needs_trust";

void emitRefusal(mlir::Location location, llvm::StringRef message) {
  mlir::InFlightDiagnostic error = mlir::emitError(location, message.str());
  error.getUnderlyingDiagnostic()->getMetadata().emplace_back(llvm::StringRef(needsTrustTag));
}

static bool isTrustTag(const mlir::DiagnosticArgument &tag) {
  return tag.getKind() == mlir::DiagnosticArgument::DiagnosticArgumentKind::String &&
         tag.getAsString() == needsTrustTag;
}

static Severity severityOf(const mlir::Diagnostic &diagnostic) {
  switch (diagnostic.getSeverity()) {
  case mlir::DiagnosticSeverity::Error:
    return Severity::Error;
  case mlir::DiagnosticSeverity::Warning:
    return Severity::Warning;
  case mlir::DiagnosticSeverity::Note:
    return Severity::Note;
  case mlir::DiagnosticSeverity::Remark:
    return Severity::Remark;
  }
  llvm_unreachable("unknown severity");
}

/// A note can quote a whole function.
static std::string shortened(const std::string &text) {
  constexpr size_t limit = 2000;
  return text.size() <= limit ? text
                              : text.substr(0, text.rfind(' ', limit)).substr(0, limit) + " ...";
}

DiagnosticCollector::DiagnosticCollector(mlir::MLIRContext *context, const Source *source,
                                         Sink sink)
    : source(source), sourceLines([source] { return source->bytes; }), sink(std::move(sink)),
      handler(context, [this](mlir::Diagnostic &diagnostic) { add(diagnostic); }) {}

void DiagnosticCollector::add(mlir::Diagnostic &diagnostic) {
  Diagnostic result{severityOf(diagnostic), diagnostic.str(),
                    sourcePosition(diagnostic.getLocation())};
  result.needsTrust = llvm::any_of(diagnostic.getMetadata(), isTrustTag);
  if (source && result.position.file == source->name) {
    llvm::StringRef line = sourceLines.line(result.position.line);
    if (!line.contains('\0'))
      result.excerpt = line.take_front(result.position.column + 1000).str();
  }
  for (mlir::Diagnostic &note : diagnostic.getNotes()) {
    SourcePosition at = sourcePosition(note.getLocation());
    std::string where =
        at.line && at != result.position ? lineText(at.line, unlessInput(at.file)) + ": " : "";
    result.notes.push_back(where + shortened(note.str()));
  }
  for (const DiagnosticExplainer &explainer : Registered<DiagnosticExplainer>::all())
    if (std::string note = explainer.explain(result.message); !note.empty())
      result.notes.push_back(std::move(note));
  if (sink)
    sink(result);
  collected.push_back(std::move(result));
}

std::string DiagnosticCollector::errors() const {
  constexpr size_t limit = 5;
  std::vector<std::string> rendered;
  for (const Diagnostic &diagnostic : collected)
    if (diagnostic.severity == Severity::Error && rendered.size() < limit)
      rendered.push_back(render(diagnostic));
  return llvm::join(rendered, "\n");
}

} // namespace tilescope

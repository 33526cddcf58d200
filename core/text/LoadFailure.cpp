#include "core/text/LoadFailure.h"

#include "core/base/Error.h"
#include "core/model/TargetDescriptor.h"

#include "llvm/Support/Regex.h"

namespace tilescope {
namespace {

constexpr VersionChange changes[] = {
    {R"(linalg\.(un)?pack.*memref)", "a newer", "MLIR 22 packs and unpacks tensors only"},
    {R"(lower_unpack.*expected 4 results)", "a newer", "in MLIR 22, lower_unpack has 4 results"},
    {R"(inner_tile_alignments)", "a newer", "MLIR 22 has no inner_tile_alignments"},
    {R"(tensor\.(un)?pack)", "an older",
     "tensor.pack and tensor.unpack are now linalg.pack and linalg.unpack"},
    {R"(linalg\.(batch_)?matmul_transpose_[ab])", "an older",
     "a transposed matmul is now a linalg.matmul with indexing_maps"},
    {R"(vector\.(splat|(insert|extract)element))", "an older",
     "vector.splat, insertelement and extractelement are now vector.broadcast, insert and extract"},
    {R"(bufferization\.to_memref)", "an older",
     "bufferization.to_memref is now bufferization.to_buffer"},
    {R"(bytecode version)", "a newer", "its bytecode format is one that MLIR 22 cannot read"},
};

} // namespace

std::string explainLoadFailure(const Diagnostic &error, llvm::StringRef nextLine, uint32_t mlir) {
  std::string subject =
      llvm::StringRef(error.excerpt).split("//").first.str() + " " + error.message;
  if (error.position.column > error.excerpt.size())
    subject += nextLine;
  std::vector<VersionChange> known = ofAllTargets(&TargetDescriptor::versionChanges);
  llvm::append_range(known, changes);
  // What the tables call newer is newer than MLIR 22.
  for (const VersionChange &change : known)
    if ((mlir == 22 || llvm::StringRef(change.age) != "a newer") &&
        llvm::Regex(change.expression).match(subject))
      return formatText("this looks like IR from {0} MLIR: {1}", change.age, change.advice);

  llvm::SmallVector<llvm::StringRef> parts;
  if (llvm::Regex("Dialect `([^']+)' not found|dialect '([^']+)' is "
                  "unknown|[!#]\"([^\"]+)\".*unregistered dialect|"
                  "op(eration)? '([^.']+)\\.[^']*'.*unregistered dialect")
          .match(error.message, &parts))
    return formatText(
        "the dialect '{0}' is not part of MLIR {1}. Load it with --load-dialect-plugin, or "
        "step with your own tool through --opt",
        parts[1].str() + parts[2].str() + parts[3].str() + parts[5].str(), mlir);
  if (llvm::StringRef(error.message).contains("unregistered dialect")) {
    constexpr const char *advice =
        "Try --allow-unregistered-dialect, --load-dialect-plugin or --opt";
    if (llvm::Regex(R"re("([^".]+)\.[^"]*" *\()re").match(error.excerpt, &parts))
      return formatText("the dialect '{0}' is not part of MLIR {1}. {2}", parts[1], mlir, advice);
    return formatText("it uses a dialect that is not part of MLIR {0}. {1}", mlir, advice);
  }
  // A project can add ops to the transform dialect, under its own name.
  if (llvm::Regex(R"(custom op 'transform\.(apply_patterns\.)?iree\.)").match(error.message))
    return formatText("the dialect 'transform.iree' is not part of MLIR {0}", mlir);
  if (llvm::Regex("custom op '([^.']+\\.[^']+)' is unknown").match(error.message, &parts))
    return formatText("MLIR {1} has no op '{0}'. If it is not misspelt, the file is from an older "
                      "or a newer MLIR",
                      parts[1], mlir);
  return "";
}

/// Names of three letters, such as `gpu` and `tpu`, often differ in one of them by design.
static bool mayBeMisspelling(llvm::StringRef name, llvm::StringRef known) {
  return std::ranges::is_permutation(name, known) ||
         name.edit_distance(known, /*AllowReplacements=*/known.size() > 3) == 1;
}

bool isOfOtherMlir(llvm::StringRef cause) {
  if (!cause.consume_front("the dialect '"))
    return cause.starts_with("this looks like") || cause.starts_with("it uses a dialect");
  std::vector<llvm::StringRef> stock{
      "affine",        "arith", "async",  "bufferization", "builtin",   "complex", "func",
      "gpu",           "index", "linalg", "llvm",          "math",      "memref",  "scf",
      "sparse_tensor", "spirv", "tensor", "tosa",          "transform", "vector"};
  for (const Preset &preset : allPresets())
    if (!preset.chosenByDialect.empty())
      stock.emplace_back(preset.chosenByDialect);
  llvm::StringRef dialect = cause.split('\'').first;
  return llvm::none_of(stock,
                       [&](llvm::StringRef known) { return mayBeMisspelling(dialect, known); });
}

} // namespace tilescope

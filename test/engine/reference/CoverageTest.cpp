#include "test/engine/reference/Harness.h"
#include "test/support/Test.h"

using namespace tilescope;
using namespace tilescope::test;

TEST_CASE("reference: the ops that have no meaning are the listed ones") {
  mlir::MLIRContext &context = upstreamContext();
  std::vector<std::string> missing, listed;
  for (llvm::StringRef dialect : llvm::split(
           "affine arith bufferization cf func index linalg math memref scf tensor ub vector",
           ' ')) {
    REQUIRE(context.getOrLoadDialect(dialect));
    for (mlir::RegisteredOperationName name : context.getRegisteredOperations()) {
      if (name.getDialectNamespace() != dialect)
        continue;
      mlir::OperationState state(mlir::UnknownLoc::get(&context), name);
      mlir::OwningOpRef<mlir::Operation *> op = mlir::Operation::create(state);
      if (!reference::hasMeaning(*op))
        missing.push_back(name.getStringRef().str());
    }
  }
  std::string list = readFile(sourcePath("test/engine/reference/without-meaning.txt"));
  for (llvm::StringRef line : llvm::split(list, '\n'))
    if (!line.empty() && !line.starts_with("#"))
      listed.push_back(line.str());
  llvm::sort(missing);
  llvm::sort(listed);
  CHECK(llvm::join(missing, " ") == llvm::join(listed, " "));
}

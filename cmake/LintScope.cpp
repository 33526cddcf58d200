// A plugin that keeps clang-tidy's checks to our own declarations. Without it, they read all of
// MLIR's precompiled headers back for each source, which takes five times as long as the rest.
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

namespace {

struct OwnDeclarations : clang::ASTConsumer {
  void HandleTranslationUnit(clang::ASTContext &context) override {
    std::vector<clang::Decl *> own;
    for (clang::Decl *each : context.getTranslationUnitDecl()->noload_decls())
      if (each->getLocation().isValid() &&
          !context.getSourceManager().isInSystemHeader(each->getLocation()))
        own.push_back(each);
    context.setTraversalScope(own);
  }
};

struct LintScope : clang::PluginASTAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &,
                                                        llvm::StringRef) override {
    return std::make_unique<OwnDeclarations>();
  }
  bool ParseArgs(const clang::CompilerInstance &, const std::vector<std::string> &) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

clang::FrontendPluginRegistry::Add<LintScope> registration("lint-scope", "Skips library headers");

} // namespace

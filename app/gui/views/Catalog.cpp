#include "app/gui/views/Catalog.h"

#include "core/text/Glossary.h"

namespace tilescope::gui {
namespace {
/// It outlives runs, since only plugins change it.
struct Catalog {
  Dialects dialects;
  std::vector<PassEntry> entries;
};
} // namespace

llvm::ArrayRef<PassEntry> catalog(App &app) {
  auto &known = app.state<Catalog>();
  Run &run = *app.run();
  if (known.entries.empty() || known.dialects != run.options().dialects)
    if (const std::vector<PassEntry> *entries = run.ask(CatalogRequest()).answer())
      known = {run.options().dialects, *entries};
  return known.entries;
}

const PassEntry *findPass(App &app, llvm::StringRef name) {
  llvm::ArrayRef<PassEntry> entries = catalog(app);
  const PassEntry *found = std::ranges::lower_bound(entries, name, {}, &PassEntry::name);
  return found != entries.end() && found->name == name ? found : nullptr;
}

std::string describePass(App &app, llvm::StringRef name) {
  if (llvm::StringRef plain = explainPass(name); !plain.empty())
    return plain.str();
  const PassEntry *entry = findPass(app, name);
  return entry ? entry->description : "";
}

} // namespace tilescope::gui

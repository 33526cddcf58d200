#include "app/gui/platform/Probes.h"

#include "app/gui/widgets/Widgets.h"
#include "core/base/Error.h"
#include "core/base/WriteWhole.h"

#include "llvm/Support/JSON.h"

#include <cstdlib>

namespace tilescope::gui {

static const char *const statePath = std::getenv("TILESCOPE_UI_STATE");
static llvm::json::Object probes;

bool probing() { return statePath != nullptr; }

static std::string valid(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

void probe(llvm::StringRef name, llvm::StringRef text, ImVec2 min, ImVec2 max) {
  if (probing())
    probes[valid(name)] = llvm::json::Array{valid(text), min.x, min.y, max.x, max.y};
}

void probe(llvm::StringRef name, llvm::StringRef text) {
  if (probing())
    probe(name, text, ImGui::GetItemRectMin(), ImGui::GetItemRectMax());
}

void writeProbes(const FrameReport &report) {
  if (!probing())
    return;
  llvm::json::Value state = llvm::json::Object{{"frames", report.frames},
                                               {"pauses", report.pauses},
                                               {"caught_up", report.caughtUp},
                                               {"settled", report.settled},
                                               {"response_seconds", report.responseSeconds},
                                               {"probes", std::exchange(probes, {})}};
  llvm::consumeError(writeWhole(statePath, formatText("{0}", state)));
}

} // namespace tilescope::gui

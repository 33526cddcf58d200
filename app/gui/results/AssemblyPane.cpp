#include "app/gui/Extensions.h"
#include "app/gui/widgets/CodeView.h"
#include "app/gui/widgets/FileDialog.h"
#include "app/gui/widgets/Widgets.h"
#include "core/model/TargetDescriptor.h"
#include "core/protocol/requests/ExecuteRequest.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::gui {
namespace {

struct AssemblyState {
  int form = static_cast<int>(CodeForm::Assembly);
  /// The run and the request whose answer `text` holds.
  std::string key;
  CodeView view;
  CodeView::Text text;
};

/// Where the longest stretch of multiply-adds starts, or else the first line. That is the inner
/// kernel, which most readers have come for; packing and edges have shorter ones.
uint32_t lineOfInterest(const Snapshot &text) {
  constexpr uint32_t widestGap = 4;
  uint32_t best = 1, most = 0, start = 0, count = 0, previous = 0;
  for (uint32_t line = 1; line <= text.lineCount(); ++line) {
    llvm::StringRef code = text.line(line);
    bool multiplies = code.contains("madd") || code.contains("fmuladd") ||
                      holdsTargetWord(code, &TargetDescriptor::multiplyInstructions);
    if (!multiplies)
      continue;
    if (std::exchange(previous, line) + widestGap < line || count == 0) {
      start = line;
      count = 0;
    }
    if (++count > most) {
      best = start;
      most = count;
    }
  }
  return best;
}

/// LLVM's tabs would take a third of the pane, and leave the operands ragged.
std::string narrowed(llvm::StringRef assembly) {
  std::string text;
  for (llvm::StringRef line : llvm::split(assembly, '\n')) {
    auto [mnemonic, operands] = line.substr(1).split('\t');
    text += !line.starts_with("\t") ? line.str()
            : operands.empty()      ? "  " + mnemonic.str()
                                    : formatText("  {0,-10} {1}", mnemonic, operands);
    text += '\n';
  }
  text.pop_back();
  return text;
}

void drawAssembly(App &app) {
  auto &state = app.state<AssemblyState>();
  segmented({"LLVM IR", "Machine code"}, state.form);
  EmitRequest request{app.selection().step, static_cast<CodeForm>(state.form),
                      /*withoutLargeConstants=*/true};
  const EmitRequest::Answer *answer = answerOrProgress(*app.run(), request);
  if (!answer)
    return;
  bool assembly = request.form == CodeForm::Assembly;
  std::string key = encode(std::pair(app.run()->id(), request));
  if (std::exchange(state.key, key) != key) {
    state.text = std::make_shared<Snapshot>(assembly ? narrowed(answer->text) : answer->text);
    state.view.language = assembly ? Language::Assembly : Language::LlvmIr;
    state.view.selectedLine = lineOfInterest(*state.text);
    state.view.reveal(state.view.selectedLine);
  }
  ImGui::SameLine();
  label("for " + answer->machine, theme().muted);
  probe("machine", answer->machine);
  alignRight(buttonWidth("Save"));
  if (button("Save", Look::Quiet))
    saveFile(app, "Save the code",
             formatText("step{0}.{1}", request.step.text(), assembly ? "s" : "ll"), answer->text);
  if (answer->constantsLeftOut)
    paragraph("Constants of more than 4 KiB are left out. tilescope show --emit has them.",
              theme().faint, Font::Small);
  state.view.draw("assembly", state.text);
}

Registered<Pane>
    pane({.id = "assembly",
          .title = "Assembly",
          .order = 50,
          .draw = drawAssembly,
          .help = "The LLVM IR and the machine code that the selected step ends up as"});

} // namespace
} // namespace tilescope::gui

#include "app/gui/Extensions.h"
#include "app/gui/speed/SpeedState.h"
#include "app/gui/teaching/Staging.h"
#include "app/gui/widgets/CodeView.h"
#include "app/gui/widgets/FileDialog.h"
#include "app/gui/widgets/Widgets.h"
#include "core/model/TargetDescriptor.h"

namespace tilescope::gui {
namespace {

struct AssemblyState {
  int form = static_cast<int>(CodeForm::Assembly);
  /// The run and the request whose answer `text` holds, and the profile that it is from.
  std::string key;
  std::shared_ptr<const StepProfile> profile;
  CodeView view;
  CodeView::Text text;
  /// The selected printed line that the view has last followed.
  std::optional<uint32_t> followed;
  /// What the user has asked to save, until it has been compiled.
  std::optional<EmitRequest> saving;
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

/// The lines of the code that stem from the op on `printedLine`, or from an op inside it.
std::vector<uint32_t> linesFrom(const Listing &code, uint32_t printedLine) {
  uint32_t last = code.endOfOp(printedLine);
  std::vector<uint32_t> lines;
  for (auto [index, origin] : llvm::enumerate(code.printedLines))
    if (origin && origin >= printedLine && origin <= last)
      lines.push_back(index + 1);
  return lines;
}

/// Of `lines`, the start of the loop that matters most, or else the line with most samples.
uint32_t lineToShow(const Listing &code, uint32_t printedLine, llvm::ArrayRef<uint32_t> lines) {
  uint32_t last = code.endOfOp(printedLine);
  for (const LoopFacts &loop : code.loops)
    if (loop.listingLine && loop.place.printedLine >= printedLine && loop.place.printedLine <= last)
      return loop.listingLine;
  return *std::ranges::max_element(
      lines, {}, [&](uint32_t line) { return code.shares.empty() ? 0 : code.shares[line - 1]; });
}

void followSelection(AssemblyState &state, const Listing &code, uint32_t printedLine) {
  bool isNewText = !state.followed;
  if (std::exchange(state.followed, printedLine) == printedLine)
    return;
  CodeView &view = state.view;
  view.related = linesFrom(code, printedLine);
  if (!view.related.empty())
    view.selectedLine = lineToShow(code, printedLine, view.related);
  else if (!isNewText)
    return;
  else if (state.profile && !code.loops.empty())
    view.selectedLine = code.loops.front().listingLine;
  else
    view.selectedLine = lineOfInterest(*state.text);
  view.reveal(view.selectedLine);
}

/// The file is LLVM's own text, which an assembler takes.
void offerSaving(App &app, AssemblyState &state, const ListingRequest &shown) {
  alignRight(buttonWidth("Save"));
  if (button("Save", Look::Quiet, !state.saving))
    state.saving = EmitRequest{shown.step, shown.form, /*withoutLargeConstants=*/true};
  if (!state.saving)
    return;
  const Reply<EmitRequest::Answer> &reply = app.run()->ask(*state.saving);
  if (!reply.done())
    return;
  EmitRequest request = *std::exchange(state.saving, std::nullopt);
  if (!reply.answer())
    return app.report(reply.error());
  saveFile(app, "Save the code",
           formatText("step{0}.{1}", request.step.text(),
                      request.form == CodeForm::Assembly ? "s" : "ll"),
           reply.answer()->text);
}

void drawSelectionNote(const AssemblyState &state, const Listing &code) {
  if (code.printedLines.empty())
    return;
  double share = 0;
  for (uint32_t line : state.view.related)
    share += code.shares.empty() ? 0 : code.shares[line - 1];
  size_t count = state.view.related.size();
  std::string note = "Select an op to see its instructions, or an instruction to see its op.";
  if (count)
    note = formatText("The selected op has {0}{1}.", countOf(count, "instruction"),
                      share > 0 ? ", with " + percentText(share) + " of the time" : "");
  else if (*state.followed)
    note = "The selected op has no instructions of its own.";
  label(note, theme().muted, Font::Small);
  probe("assembly note", note);
}

void drawAssembly(App &app) {
  auto &state = app.state<AssemblyState>();
  segmented({"LLVM IR", "Machine code"}, state.form);
  ListingRequest request{app.selection().step, static_cast<CodeForm>(state.form)};
  bool assembly = request.form == CodeForm::Assembly;
  std::shared_ptr<const StepProfile> profile = assembly ? knownProfile(app) : nullptr;
  if (profile && !profile->answer.profile.samples)
    profile = nullptr;
  const Listing *code =
      profile ? &profile->answer.profile.code : answerOrProgress(*app.run(), request);
  if (!code)
    return;
  std::string key = encode(std::pair(app.run()->id(), request));
  if (state.key != key || state.profile != profile) {
    std::tie(state.key, state.profile) = std::pair(key, profile);
    state.text = std::make_shared<Snapshot>(code->text);
    state.view.language = assembly ? Language::Assembly : Language::LlvmIr;
    state.view.notes = profile ? &profile->ofCode : nullptr;
    state.followed.reset();
  }
  followSelection(state, *code, app.selection().line);

  ImGui::SameLine();
  label("for " + code->machine, theme().muted);
  probe("machine", code->machine);
  offerSaving(app, state, request);
  if (code->constantsLeftOut && !assembly)
    paragraph("Constants of more than 4 KiB are left out. tilescope show --emit has them.",
              theme().faint, Font::Small);
  drawSelectionNote(state, *code);
  CodeView::Events events = state.view.draw("assembly", state.text);
  uint32_t clicked = events.selected && events.current ? state.view.selectedLine : 0;
  if (clicked == 0 || clicked > code->printedLines.size() || !code->printedLines[clicked - 1])
    return;
  state.followed = code->printedLines[clicked - 1];
  state.view.related = linesFrom(*code, *state.followed);
  app.select(request.step, *state.followed);
}

Registered<PaneSetter> setter({renewForPage<AssemblyState>});
Registered<Pane>
    pane({.id = "assembly",
          .title = "Assembly",
          .order = 50,
          .draw = drawAssembly,
          .help = "The LLVM IR and the machine code that the selected step ends up as"});

} // namespace
} // namespace tilescope::gui

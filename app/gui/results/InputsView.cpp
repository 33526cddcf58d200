// The Inputs view of the Results pane: a form for all that `run` takes as flags.
#include "app/gui/results/ExecutionState.h"
#include "app/gui/widgets/FileDialog.h"
#include "app/gui/widgets/Widgets.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::gui {
namespace {

/// What the user has typed. It takes effect with Run or Check, so that half a word runs nothing.
struct Form {
  /// The input and its settings, from which the form was filled.
  std::string basis;
  RunSettings choices;
  std::string seed, relative, absolute, libraries, backend;
};

std::string basisOf(App &app) {
  const RunSettings &choices = app.state<ExecutionState>().settings(app);
  return encode(std::tuple(app.run()->options().path, choices.execution, choices.tolerance,
                           choices.vectorLengths));
}

Form &formOf(App &app) {
  auto &form = app.state<Form>();
  if (form.basis == basisOf(app))
    return form;
  const RunSettings &choices = app.state<ExecutionState>().settings(app);
  auto text = [](std::optional<double> figure) {
    return figure ? formatText("{0:e}", *figure) : "";
  };
  return form = {basisOf(app),
                 choices,
                 std::to_string(choices.execution.seed),
                 text(choices.tolerance.relative),
                 text(choices.tolerance.absolute),
                 llvm::join(choices.execution.sharedLibraries, ","),
                 choices.execution.backend.name};
}

llvm::Error readTolerance(llvm::StringRef text, std::optional<double> &figure) {
  figure.reset();
  if (!text.trim().empty() && !llvm::to_float(text.trim(), figure.emplace()))
    return makeError("a tolerance is a number from 0 up, not '{0}'", text);
  return llvm::Error::success();
}

llvm::Error apply(App &app, Form &form) {
  RunSettings choices = form.choices;
  if (llvm::StringRef(form.seed).trim().getAsInteger(10, choices.execution.seed))
    return makeError("the seed is a whole number, not '{0}'", form.seed);
  if (llvm::Error error =
          llvm::joinErrors(readTolerance(form.relative, choices.tolerance.relative),
                           readTolerance(form.absolute, choices.tolerance.absolute)))
    return error;
  choices.execution.backend = BackendId::typed(form.backend);
  choices.execution.sharedLibraries = {form.libraries};
  if (llvm::Error error = choices.settle())
    return error;
  // The verdicts so far were for other data.
  auto &state = app.state<ExecutionState>();
  const Run &run = *app.run();
  if (encode(checkRequest(run, state.settings(app))) != encode(checkRequest(run, choices)))
    state.executing(app) = {};
  state.settings(app) = std::move(choices);
  form.basis = basisOf(app);
  state.executing(app).usualInputs = true;
  return llvm::Error::success();
}

void field(const char *id, llvm::StringRef title, llvm::StringRef hint, std::string &text) {
  ImGui::AlignTextToFramePadding();
  label(title, theme().muted);
  ImGui::SameLine(px(150));
  textField(id, hint, text);
}

void drawArgument(App &app, const Parameter &argument, size_t index, std::string &text) {
  ImGui::PushID(static_cast<int>(index));
  label(argument.name, theme().value, Font::Code);
  ImGui::SameLine();
  label(argument.typeText, theme().muted, Font::Code);
  bool dynamic =
      argument.unranked || llvm::any_of(argument.shape, [](int64_t extent) { return extent < 0; });
  textField(formatText("input {0}", index).c_str(),
            dynamic ? "sizes, such as 37x23 or 37x23:iota" : "random", text,
            ImGui::GetContentRegionAvail().x - buttonWidth("Choose") -
                ImGui::GetStyle().ItemSpacing.x);
  ImGui::SameLine();
  if (button("Choose"))
    ImGui::OpenPopup("fills");
  if (ImGui::BeginPopup("fills")) {
    llvm::StringRef sizes = llvm::StringRef(text).split(':').first;
    bool keepsSizes = dynamic && !sizes.empty() &&
                      sizes.find_first_not_of("0123456789x") == llvm::StringRef::npos;
    std::string prefix = keepsSizes ? sizes.str() + ":" : "";
    for (const char *fill : {"random", "noise", "iota", "identity", "0", "1"}) {
      if (ImGui::MenuItem(fill))
        text = prefix + fill;
      probe(fill);
    }
    if (ImGui::MenuItem("A .npy file…"))
      chooseFile(app, {.title = "Data for " + argument.name,
                       .chosen = [&app, index](const std::string &path) {
                         if (app.run() && index < formOf(app).choices.execution.inputs.size())
                           formOf(app).choices.execution.inputs[index] = path;
                         return llvm::Error::success();
                       }});
    ImGui::EndPopup();
  }
  ImGui::PopID();
}

void drawEntry(App &app, Form &form, const EntryRequest::Answer &answer) {
  ExecutionSettings &settings = form.choices.execution;
  if (answer.entries.size() > 1) {
    ImGui::SetNextItemWidth(-1);
    if (ImGui::BeginCombo("##entry", ("@" + answer.signature.entry).c_str())) {
      for (const std::string &entry : answer.entries)
        if (ImGui::Selectable(("@" + entry).c_str(), entry == answer.signature.entry))
          settings = {.entry = entry};
      ImGui::EndCombo();
    }
  }
  heading(formatText(answer.signature.arguments.empty() ? "@{0} takes no arguments"
                                                        : "Arguments of @{0}",
                     answer.signature.entry));
  settings.inputs.resize(answer.signature.arguments.size());
  for (auto [index, argument, text] : llvm::enumerate(answer.signature.arguments, settings.inputs))
    drawArgument(app, argument, index, text);
  if (!settings.inputs.empty())
    paragraph("Check tries many sets of data for each argument that is left empty.", theme().muted,
              Font::Small);
  field("seed", "Seed", "0", form.seed);
  if (answer.signature.launch) {
    field("grid", "Grid", "from the kernel; X,Y,Z", settings.grid);
    field("block", "Block", "from the kernel; X,Y,Z", settings.block);
  }
}

} // namespace

void drawInputs(App &app) {
  Form &form = formOf(app);
  std::string &entry = form.choices.execution.entry;
  if (!entry.empty() && app.run()->ask(EntryRequest{entry}).done() &&
      !app.run()->ask(EntryRequest{entry}).succeeded() && button("Back to the first entry"))
    entry.clear();
  const auto *answer = answerOrProgress(
      *app.run(), EntryRequest{entry.empty() ? app.run()->trace().choice.entry : entry});
  if (!answer)
    return;
  drawEntry(app, form, *answer);
  heading("Comparison");
  field("rtol", "Relative tolerance", "derived from the ops that feed each output", form.relative);
  field("atol", "Absolute tolerance", "derived from the ops that feed each output", form.absolute);
  bool everyLength = !form.choices.vectorLengths.empty();
  if (ImGui::Checkbox("Check at every vector length, 128 to 2048 bits", &everyLength))
    form.choices.vectorLengths =
        everyLength ? llvm::ArrayRef(allVectorLengths).vec() : std::vector<uint32_t>();
  probe("every length");
  heading("Running");
  field("libraries", "Shared libraries", "paths, with commas between", form.libraries);
  field("backend name", "Back end", "auto", form.backend);
  ImGui::Spacing();
  bool runs = button("Apply and run", Look::Primary);
  ImGui::SameLine();
  if (!button("Apply and check") && !runs)
    return;
  if (llvm::Error error = apply(app, form))
    return app.report(std::move(error));
  app.execute(runs ? "run.run" : "run.check");
}

} // namespace tilescope::gui

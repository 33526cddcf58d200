#include "app/gui/platform/ImGuiVersion.h"
#include "app/gui/views/Catalog.h"
#include "app/gui/views/Views.h"
#include "app/gui/widgets/Picker.h"
#include "core/text/PipelineText.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope::gui {
namespace {

struct DraftStep {
  PassSpec pass;
  bool enabled = true;
  bool operator==(const DraftStep &) const = default;
};

std::vector<PassSpec> enabledPasses(llvm::ArrayRef<DraftStep> steps) {
  std::vector<PassSpec> passes;
  for (const DraftStep &step : steps)
    if (step.enabled)
      passes.push_back(step.pass);
  return passes;
}

std::string textOf(llvm::ArrayRef<DraftStep> steps) {
  std::vector<std::string> texts;
  for (const PassSpec &pass : enabledPasses(steps))
    texts.push_back(pass.text());
  return llvm::join(texts, ",");
}

/// An empty `value` takes the option out.
void setOption(PassSpec &pass, const std::string &name, const std::string &value) {
  std::vector<std::string> parts;
  for (const auto &[key, held] : splitOptions(pass.options))
    if (key != name)
      parts.push_back(held.empty() ? key : key + "=" + held);
  if (!value.empty())
    parts.push_back(
        name + "=" +
        (value.find(' ') != value.npos && value.front() != '{' ? "{" + value + "}" : value));
  pass.options = llvm::join(parts, " ");
}

class PipelineEditor {
public:
  void start(App &app);
  void draw(App &app);
  /// Whether there are changes that were not applied.
  bool hasDraft() const { return halfTyped || (steps != original && steps != applied); }
  void discardDraft();

  bool open = false;

private:
  void drawSteps(App &app);
  void drawStepButtons();
  void drawOption(PassSpec &pass, const PassOption &option);
  void drawOptions(App &app);
  void drawCatalog(App &app);
  void drawFooter(App &app);

  std::vector<DraftStep> steps, original;
  /// What was last sent to be opened, which the user may yet have called off.
  std::optional<std::vector<DraftStep>> applied;
  /// Whether `text` has been edited into something that is no pipeline.
  bool halfTyped = false;
  size_t current = 0, listed = 0;
  bool revealCurrent = false;
  Picker passes;
  std::string text, problem;
  /// The file for which `steps` was last edited.
  std::string editedFor;
};

void PipelineEditor::start(App &app) {
  const Run &run = *app.run();
  const std::vector<PassSpec> &running = run.trace().program.passes;
  if (applied && enabledPasses(*applied) == running)
    original = *applied;
  // A draft that Escape closed stays. Steps that are switched off stay for as long as the run is
  // the one that they belong to.
  if (!hasDraft() && (editedFor != run.options().path || enabledPasses(original) != running)) {
    steps.clear();
    for (const PassSpec &pass : running)
      steps.push_back({pass});
    original = steps;
  }
  applied.reset();
  editedFor = run.options().path;
  if (!halfTyped) {
    bool showsRefused = run.feed().refusal() && !hasDraft();
    text = showsRefused ? run.options().pipeline.value_or("") : textOf(steps);
    problem = showsRefused ? *run.feed().refusal() : "";
  }
  current = std::max(app.selection().step.index, 1U) - 1;
  open = revealCurrent = true;
  listed = 0;
}

void PipelineEditor::discardDraft() {
  steps = original;
  open = halfTyped = false;
}

void PipelineEditor::drawStepButtons() {
  bool any = current < steps.size();
  if (button("Up", Look::Normal, any && current > 0)) {
    std::swap(steps[current], steps[current - 1]);
    --current;
    revealCurrent = true;
  }
  ImGui::SameLine();
  if (button("Down", Look::Normal, current + 1 < steps.size())) {
    std::swap(steps[current], steps[current + 1]);
    ++current;
    revealCurrent = true;
  }
  ImGui::SameLine();
  if (button("Remove", Look::Normal, any))
    steps.erase(steps.begin() + current);
  ImGui::SameLine();
  if (button("Remove all", Look::Quiet, any))
    steps.clear();
}

void PipelineEditor::drawSteps(App &app) {
  float height = ImGui::GetFrameHeight();
  label("Steps", 0, Font::Strong);
  beginPadded("steps", {0, -ImGui::GetFrameHeightWithSpacing()});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, px(4, 2));
  if (std::exchange(revealCurrent, false))
    scrollToRow(current, height + px(2));
  if (steps.empty())
    paragraph("No passes yet. Pick some on the right.", theme().muted);
  for (auto [index, step] : llvm::enumerate(steps)) {
    ImGui::PushID(static_cast<int>(index));
    ImGui::Checkbox("##enabled", &step.enabled);
    probe(formatText("switch {0}", index + 1), step.enabled ? "on" : "off");
    ImGui::PopID();
    ImGui::SameLine();
    if (listRow(formatText("draft {0}", index + 1), index == current, height))
      current = index;
    probe(formatText("draft {0}", index + 1), step.pass.text());
    bool known = catalog(app).empty() || findPass(app, step.pass.name);
    paintText(ImGui::GetItemRectMin() + px(6, 5), step.pass.name,
              !known         ? theme().bad
              : step.enabled ? theme().text
                             : theme().faint,
              Font::Text, ImGui::GetItemRectSize().x - px(12));
  }
  ImGui::PopStyleVar();
  ImGui::EndChild();
  drawStepButtons();
}

void PipelineEditor::drawOption(PassSpec &pass, const PassOption &option) {
  std::string value;
  for (const auto &[name, held] : splitOptions(pass.options))
    if (name == option.name)
      value = held.empty() ? "true" : held;
  std::string id = "option " + option.name;
  std::vector<std::string> choices = option.choices;
  if (choices.empty() && option.valueHint.empty())
    choices = {"true", "false"};
  ImGui::Dummy(px(0, 2));
  label(option.name, value.empty() ? 0 : theme().accent, Font::Code);
  paragraph(option.description, theme().muted, Font::Small);
  if (choices.empty()) {
    if (textField(id.c_str(), option.defaultValue.empty() ? option.valueHint : option.defaultValue,
                  value))
      setOption(pass, option.name, value);
  } else if (dropDown(id.c_str(), value.empty() ? "default " + option.defaultValue : value)) {
    if (ImGui::MenuItem("default"))
      setOption(pass, option.name, "");
    for (const std::string &choice : choices) {
      if (ImGui::MenuItem(choice.c_str(), nullptr, choice == value))
        setOption(pass, option.name, choice);
      probe("choice " + choice);
    }
    ImGui::EndPopup();
  }
}

void PipelineEditor::drawOptions(App &app) {
  if (current >= steps.size())
    return label("Options", 0, Font::Strong);
  PassSpec &pass = steps[current].pass;
  paragraph(pass.name, 0, Font::Strong);
  beginPadded("options", {0, 0});
  ImGui::PushID(static_cast<int>(current));
  paragraph(describePass(app, pass.name));
  std::string anchors = llvm::join(pass.anchors, ",");
  label("Runs on", theme().muted, Font::Small);
  if (textField("anchors", "the module; or func.func, gpu.module", anchors)) {
    llvm::SmallVector<llvm::StringRef> names;
    llvm::SplitString(anchors, names, ", ");
    pass.anchors.assign(names.begin(), names.end());
  }
  if (const PassEntry *entry = findPass(app, pass.name))
    for (const PassOption &option : entry->options)
      drawOption(pass, option);
  ImGui::PopID();
  ImGui::EndChild();
}

void PipelineEditor::drawCatalog(App &app) {
  llvm::ArrayRef<PassEntry> entries = catalog(app);
  label("Add a pass", 0, Font::Strong);
  if (entries.empty()) {
    answerOrProgress(*app.run(), CatalogRequest());
    return;
  }
  if (std::exchange(listed, entries.size()) != entries.size()) {
    std::vector<Picker::Item> items;
    for (const PassEntry &entry : entries)
      items.push_back({entry.name, entry.description, entry.isPipeline ? "pipeline" : ""});
    passes.reset(std::move(items));
    passes.focus();
  }
  if (std::optional<size_t> picked = passes.draw("pass search", "Search the passes", -px(76))) {
    current = std::min(current + 1, steps.size());
    steps.insert(steps.begin() + current, {{{}, entries[*picked].name}});
    revealCurrent = true;
  }
  ImGui::BeginChild("about");
  if (std::optional<size_t> pointed = passes.pointedAt()) {
    std::string about = describePass(app, entries[*pointed].name);
    paragraph(about, theme().muted, Font::Small);
    probe("pass description", about);
  }
  ImGui::EndChild();
}

void PipelineEditor::drawFooter(App &app) {
  if (textField("pipeline text", "cse,func.func(canonicalize)", text)) {
    llvm::Expected<std::vector<PassSpec>> parsed = splitPipeline(text.empty() ? "none" : text);
    if (parsed) {
      steps.clear();
      for (PassSpec &pass : *parsed)
        steps.push_back({std::move(pass)});
    }
    problem = llvm::toString(parsed.takeError());
    halfTyped = !problem.empty();
  }
  ImGui::AlignTextToFramePadding();
  label(llvm::StringRef(problem).split('\n').first.take_front(90), theme().bad, Font::Small);
  alignRight(buttonWidth("Cancel") + buttonWidth("Open as a new run") + buttonWidth("Apply") +
             px(16));
  if (button("Cancel"))
    discardDraft();
  ImGui::SameLine();
  bool beside = button("Open as a new run", Look::Normal, problem.empty());
  tooltip("Keeps the present run, to compare with");
  ImGui::SameLine();
  bool apply = button("Apply", Look::Primary, problem.empty());
  tooltip("Ctrl+Enter");
  if (!beside && !apply && !(keyPressed("Ctrl+Enter") && problem.empty()))
    return;
  std::string pipeline = enabledPasses(steps).empty() ? "none" : textOf(steps);
  beside ? app.openBeside(app.withPipeline(pipeline)) : app.open(app.withPipeline(pipeline));
  applied = steps;
  open = false;
}

void PipelineEditor::draw(App &app) {
  open &= app.run() != nullptr;
  if (!beginDialog("Pipeline", open, {1120, 680}))
    return;
  current = std::min(current, std::max<size_t>(steps.size(), 1) - 1);
  std::vector<DraftStep> before = steps;
  ImVec2 room = ImGui::GetContentRegionAvail() -
                ImVec2(px(32), 2 * ImGui::GetFrameHeightWithSpacing() + px(14));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, px(2, 2));
  std::pair<void (PipelineEditor::*)(App &), float> columns[] = {
      {&PipelineEditor::drawSteps, 0.3F},
      {&PipelineEditor::drawOptions, 0.33F},
      {&PipelineEditor::drawCatalog, 0.37F}};
  for (auto [index, column] : llvm::enumerate(columns)) {
    if (index)
      ImGui::SameLine(0, px(16));
    beginPadded(std::to_string(index).c_str(), {room.x * column.second, room.y});
    (this->*column.first)(app);
    ImGui::EndChild();
  }
  ImGui::PopStyleVar();
  if (steps != before) {
    text = textOf(steps);
    problem.clear();
    halfTyped = false;
  }
  ImGui::Dummy(px(0, 2));
  drawFooter(app);
  endDialog();
}

Registered<Overlay> overlay({[](App &app) { app.state<PipelineEditor>().draw(app); }});

Registered<Guard> guard({[](App &app, const Leaving &) {
                           return app.state<PipelineEditor>().hasDraft()
                                      ? "your changes to the pipeline"
                                      : "";
                         },
                         [](App &app) { app.state<PipelineEditor>().discardDraft(); }});

Commands commands{{.id = "pipeline.edit",
                   .menu = "Pipeline",
                   .title = "Edit the pipeline…",
                   .shortcuts = "Ctrl+Shift+E",
                   .run = [](App &app) { app.state<PipelineEditor>().start(app); },
                   .enabled = canChangePipeline,
                   .order = 100}};

} // namespace
} // namespace tilescope::gui

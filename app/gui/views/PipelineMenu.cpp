#include "app/gui/shell/Commands.h"
#include "app/gui/shell/Files.h"
#include "app/gui/views/Views.h"
#include "app/gui/widgets/Widgets.h"
#include "core/model/TargetDescriptor.h"

namespace tilescope::gui {
namespace {

std::vector<Preset> menuEntries() {
  std::vector<Preset> entries = allPresets();
  entries.push_back({"none", "No passes"});
  return entries;
}

void letFileChoose(App &app) {
  OpenOptions options = currentOptions(*app.run());
  options.pipeline.reset();
  app.open(options);
}

Commands commands{{.id = "pipeline.fromFile",
                   .menu = "Pipeline",
                   .title = "Let the file choose",
                   .run = letFileChoose,
                   .enabled = canChangePipeline,
                   .order = 290}};

} // namespace

std::vector<Command> presetCommands() {
  std::vector<Command> list;
  int order = 200;
  for (const Preset &preset : menuEntries())
    list.push_back(
        {.id = "pipeline." + preset.name,
         .menu = "Pipeline",
         .title = "Preset " + preset.name,
         .run = [name = preset.name](App &app) { app.open(app.withPipeline(name)); },
         .enabled = canChangePipeline,
         .checked = [name = preset.name](App &app) { return pipelineNameOf(*app.run()) == name; },
         .order = order++});
  return list;
}

bool canChangePipeline(App &app) {
  return app.run() && app.run()->trace().program.has(Capability::Passes);
}

void drawPipelineMenu(App &app, Run &run, float maxWidth) {
  if (!dropDown("pipeline", pipelineNameOf(run), maxWidth))
    return;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, px(10, 9));
  auto item = [&](const char *title, const char *aside, const std::string &command) {
    if (ImGui::MenuItem(title, aside, pipelineNameOf(run) == title, canChangePipeline(app)))
      app.execute(command);
    probe(title, aside);
  };
  for (const Preset &preset : menuEntries())
    item(preset.name.c_str(), preset.summary.c_str(), "pipeline." + preset.name);
  ImGui::Separator();
  item("Let the file choose", "", "pipeline.fromFile");
  item("Edit…", "Ctrl+Shift+E", "pipeline.edit");
  ImGui::PopStyleVar();
  ImGui::EndPopup();
}

} // namespace tilescope::gui

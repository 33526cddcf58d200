#include "app/gui/shell/Files.h"
#include "app/gui/views/Views.h"
#include "app/gui/widgets/Widgets.h"

namespace tilescope::gui {
namespace {

constexpr std::pair<const char *, const char *> presets[] = {
    {"host", "The best that this CPU has"},
    {"pack", "Block packing and FMA"},
    {"vnni", "VNNI packing and dot products"},
    {"amx", "Intel AMX tiles"},
    {"sme", "Arm SME outer products"},
    {"xegpu", "Intel GPU, from workgroup to lane"},
    {"none", "No passes"}};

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

[[maybe_unused]] const bool presetCommands = [] {
  int order = 200;
  for (const char *name : llvm::make_first_range(presets))
    Registered<Command>::all().push_back(
        {.id = std::string("pipeline.") + name,
         .menu = "Pipeline",
         .title = std::string("Preset ") + name,
         .run = [name](App &app) { app.open(app.withPipeline(name)); },
         .enabled = canChangePipeline,
         .checked = [name](App &app) { return pipelineNameOf(*app.run()) == name; },
         .order = order++});
  return true;
}();

} // namespace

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
  for (auto [name, about] : presets)
    item(name, about, std::string("pipeline.") + name);
  ImGui::Separator();
  item("Let the file choose", "", "pipeline.fromFile");
  item("Edit…", "Ctrl+Shift+E", "pipeline.edit");
  ImGui::PopStyleVar();
  ImGui::EndPopup();
}

} // namespace tilescope::gui

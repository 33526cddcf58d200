// The Graph pane. A graph stays in place while the selection moves within it.
#include "app/gui/Extensions.h"
#include "app/gui/pictures/DrawnPlace.h"
#include "app/gui/pictures/MenuEntry.h"
#include "app/gui/pictures/PictureView.h"
#include "app/gui/teaching/Staging.h"
#include "core/protocol/requests/GraphRequest.h"
#include "viz/graph/GraphPicture.h"

namespace tilescope::gui {
namespace {

/// Places a graph on a thread of its own. Dropping it kills Graphviz.
class Placer {
public:
  explicit Placer(Graph toPlace)
      : graph(std::move(toPlace)), thread([this] {
          progress.outcome = toOutcome(viz::placeGraph(graph, 12, &cancelled).moveInto(placement));
          finished = true;
          wakeWindow();
        }) {}
  ~Placer() {
    cancelled = true;
    thread.join();
  }

  const Graph graph;
  /// To be read only once `finished`.
  viz::Placement placement;
  Progress progress;
  std::atomic<bool> finished = false, cancelled = false;

private:
  std::thread thread;
};

class GraphPane {
public:
  void draw(App &app) {
    Run &run = *app.run();
    follow(run, drawnPlace(app));
    if (encode(request) != shownRequest && !update(run))
      return;
    drawHeader(app.selection());
    viz::Viewer &viewer = *view.viewer();
    const Graph &graph = picture().graph;
    bool explains = !graph.moments.empty() || kind != "def-use";
    if (std::optional<PictureView::Click> click = view.draw(app, "graph", explains ? px(92) : 0))
      takeClick(app, *click);
    if (!explains)
      return;
    const std::optional<viz::Hit> &pinned = viewer.view().pinned;
    bool playing = viewer.view()["moment"] < int64_t(graph.moments.size());
    std::string words = playing  ? picture().caption(viewer.view())
                        : pinned ? graph.nodes[pinned->index.front()].explanation
                                 : "Click a node to have it explained.";
    ImGui::BeginChild("explanation");
    paragraph(words, playing || pinned ? 0 : theme().muted);
    probe("graph explanation", words);
    ImGui::EndChild();
  }

private:
  viz::GraphPicture &picture() const {
    return static_cast<viz::GraphPicture &>(view.viewer()->picture());
  }

  void follow(Run &run, const Selection &selection) {
    if (std::exchange(runId, run.id()) != run.id() || request.step != selection.step) {
      request = {selection.step, request.kind, selection.line, request.nodeLimit};
      shownRequest.clear();
      placer.reset();
      outdated = true;
    }
    bool moved = selected != std::pair(selection.line, selection.value);
    selected = {selection.line, selection.value};
    if (!moved || !selection.line)
      return;
    std::optional<viz::Hit> node =
        outdated ? std::nullopt : picture().nodeAt(selection.line, selection.value);
    if (node)
      view.viewer()->pin(node);
    else
      request.printedLine = selection.line;
  }

  /// Brings the picture up to the request. Returns whether there is one to draw meanwhile.
  bool update(Run &run) {
    const Reply<GraphAnswer> &reply = run.ask(request);
    if (!reply.answer())
      return (!reply.done() && !outdated) || answerOrProgress(run, request);
    std::string key = encode(request);
    if (!placer || std::exchange(placedRequest, key) != key)
      placer = std::make_unique<Placer>(reply.answer()->graph);
    placedRequest = key;
    if (!placer->finished)
      markUnsettled();
    if (!placer->finished || !placer->progress.succeeded())
      return (!placer->finished && !outdated) || drawPlacing();

    view.show(std::make_unique<viz::GraphPicture>(placer->graph, placer->placement), "graph");
    view.viewer()->pin(picture().nodeAt(selected.first, selected.second));
    kinds = reply.answer()->kinds;
    kind = reply.answer()->kind;
    shownRequest = key;
    outdated = false;
    placer.reset();
    return true;
  }

  bool drawPlacing() {
    Progress progress{"placing the graph"};
    if (placer->finished)
      progress.outcome = placer->cancelled ? Cancelled{} : *placer->progress.outcome;
    ProgressChoice choice = progressView(progress);
    if (choice == ProgressChoice::Cancel)
      placer->cancelled = true;
    if (choice == ProgressChoice::TryAgain) {
      request.nodeLimit = std::min(request.nodeLimit, GraphRequest().nodeLimit);
      placer.reset();
    }
    return false;
  }

  void drawHeader(const Selection &selection) {
    const Graph &graph = picture().graph;
    std::string step =
        selection.step == request.step ? "" : formatText("Step {0}, ", request.step.text());
    paragraph(step + graph.title +
                  (graph.note.empty() || graph.nodes.empty() ? "" : ": " + graph.note),
              theme().muted, Font::Small);
    if (kinds.size() > 1) {
      if (dropDown("graph kind", kind, px(200))) {
        for (const std::string &each : kinds)
          if (menuEntry(each, each == kind))
            request.kind = each;
        ImGui::EndPopup();
      }
      ImGui::SameLine();
    }
    if (dropDown("graph size", formatText("{0} nodes", request.nodeLimit), px(140))) {
      for (uint32_t limit : {20, 60, 150, 400})
        if (menuEntry(formatText("{0} nodes", limit), limit == request.nodeLimit))
          request.nodeLimit = limit;
      ImGui::EndPopup();
    }
    ImGui::SameLine();
    if (button("Centre", Look::Normal, selection.line && selection.line != request.printedLine))
      request.printedLine = selection.line;
    tooltip("Draw the graph around the selected op");
    if (placer) {
      ImGui::SameLine();
      spinner();
    }
    view.continueHeader();
    if (encode(request) != shownRequest && !placer)
      redrawIn(0.02);
  }

  void takeClick(App &app, const PictureView::Click &click) {
    if (!click.hit)
      return;
    if (click.hit->part == viz::GraphPicture::Node) {
      if (click.hint.printedLine)
        app.select(request.step, click.hint.printedLine, click.hint.value);
      return;
    }
    const Graph &graph = picture().graph;
    bool opens = click.hit->part == viz::GraphPicture::OpenButton;
    size_t index = click.hit->index.front();
    uint32_t line = opens ? graph.nodes[index].printedLine : graph.groups[index].printedLine;
    llvm::erase(opens ? request.folded : request.opened, line);
    (opens ? request.opened : request.folded).push_back(line);
    request.printedLine = line;
    app.select(request.step, line);
    redrawIn(0);
  }

  uint64_t runId = 0;
  GraphRequest request;
  /// The encoded requests whose graphs are on screen and being placed.
  std::string shownRequest, placedRequest;
  /// Whether the picture, if there is one, is of another step or run.
  bool outdated = true;
  std::pair<uint32_t, std::string> selected;
  std::vector<std::string> kinds;
  std::string kind;
  std::unique_ptr<Placer> placer;
  PictureView view;
};

Registered<PaneSetter> setter({renewForPage<GraphPane>});
Registered<Pane> pane({.id = "graph",
                       .title = "Graph",
                       .order = 20,
                       .draw = [](App &app) { app.state<GraphPane>().draw(app); },
                       .help = "Which ops define and use the values around the selection."});

} // namespace
} // namespace tilescope::gui

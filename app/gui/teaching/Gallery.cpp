#include "app/gui/teaching/Gallery.h"

#include "app/gui/App.h"
#include "app/gui/teaching/Lesson.h"
#include "core/model/requests/FigureRequest.h"
#include "viz/Picture.h"

#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace tilescope::gui {

static std::string firstComment(const std::string &path) {
  auto file = llvm::MemoryBuffer::getFile(path);
  llvm::StringRef line = file ? (*file)->getBuffer().split('\n').first : "";
  return line.consume_front("//") ? line.trim().str() : "";
}

Gallery::Gallery() {
  for (const std::string &path : bundledFiles(".mlir")) {
    llvm::StringRef name = llvm::sys::path::stem(path);
    std::string summary = firstComment(path);
    auto says = [&](llvm::StringRef word) {
      return llvm::StringRef(name.str() + summary).contains(word);
    };
    const char *brokenWords[] = {"broken", "conflict", "declined", "wrong"};
    samples.push_back({path, name.str(), summary, llvm::any_of(brokenWords, says)});
  }
  // The plain matmuls are where to start.
  std::ranges::stable_partition(
      samples, [](const Sample &sample) { return sample.title.starts_with("matmul"); });
}

/// A figure's shapes without its text, which nobody could read at this size. Absent where little
/// else is left, as of a table.
static std::optional<Gallery::Thumbnail> thumbnailOf(const Figure &figure) {
  auto picture = llvm::expectedToOptional(viz::makePicture(figure));
  if (!picture)
    return std::nullopt;
  viz::Scene whole = viz::drawWhole(**picture, (*picture)->initialView(), {720, 380}), shapes;
  viz::Point least{1e9, 1e9}, most;
  auto cover = [&](viz::Point point) {
    least = {std::min(least.x, point.x), std::min(least.y, point.y)};
    most = {std::max(most.x, point.x), std::max(most.y, point.y)};
  };
  double coloured = 0;
  for (const viz::Shape &shape : whole.shapes())
    if (const auto *box = std::get_if<viz::Box>(&shape)) {
      shapes.add(*box);
      cover(box->rect.corner());
      cover({box->rect.right(), box->rect.bottom()});
      coloured += box->fill.role == viz::Color::Series ? box->rect.width * box->rect.height : 0;
    } else if (const auto *path = std::get_if<viz::Path>(&shape)) {
      shapes.add(*path);
      llvm::for_each(path->points, cover);
    }
  if (coloured == 0)
    return std::nullopt;
  return {{std::move(shapes), {least.x, least.y, most.x - least.x, most.y - least.y}}};
}

bool Gallery::findPicture(Run &run, Sample &sample) {
  // A run keeps only so many replies.
  constexpr size_t stepsLookedAt = 14;
  if (!run.feed().done())
    return false;
  const Reply<uint32_t> &steps = run.ask(FigureStepsRequest{run.trace().lastGoodStep()});
  if (!steps.done())
    return false;
  std::vector<std::pair<uint32_t, const Figure *>> candidates;
  for (uint32_t step : llvm::ArrayRef(steps.answers).take_front(stepsLookedAt)) {
    const Reply<std::vector<Figure>> &figures = run.ask(FigureRequest{{step}});
    if (!figures.done())
      return false;
    if (figures.answer())
      for (const Figure &figure : *figures.answer())
        candidates.emplace_back(step, &figure);
  }
  std::ranges::stable_sort(candidates, {}, [&](const auto &candidate) {
    return 2 * used[candidate.second->kind] - 3 * static_cast<int>(candidate.second->interest);
  });
  for (auto [step, figure] : candidates)
    if ((sample.picture = thumbnailOf(*figure))) {
      ++used[figure->kind];
      // A sample to debug opens at its input, and keeps its secret.
      if (!sample.broken)
        std::tie(sample.step, sample.printedLine) = std::pair(step, figure->printedLine);
      break;
    }
  return true;
}

void Gallery::advance() {
  auto next = std::ranges::find(samples, false, &Sample::done);
  if (next == samples.end())
    return session.reset();
  markUnsettled();
  if (!session)
    session.emplace();
  if (!session->run() || session->run()->options().path != next->path)
    next->done = llvm::errorToBool(
        session->open({.path = next->path, .timeoutSeconds = 10, .interactive = true}));
  session->poll();
  next->done = next->done || findPicture(*session->run(), *next);
}

} // namespace tilescope::gui

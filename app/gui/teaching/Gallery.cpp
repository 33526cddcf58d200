#include "app/gui/teaching/Gallery.h"

#include "app/gui/App.h"
#include "core/base/Installation.h"
#include "core/protocol/requests/FigureRequest.h"
#include "core/session/queries/Lessons.h"
#include "core/text/Lexer.h"
#include "viz/Picture.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tilescope::gui {

static std::string firstComment(const std::string &path) {
  auto file = llvm::MemoryBuffer::getFile(path);
  llvm::StringRef line = file ? (*file)->getBuffer().split('\n').first : "";
  return line.consume_front("//") ? line.trim().str() : "";
}

Gallery::Gallery() {
  for (const std::string &path : bundledFiles(".mlir")) {
    llvm::StringRef name = llvm::StringRef(path).drop_front(dataPath("samples/").size());
    name.consume_back(".mlir");
    std::string summary = firstComment(path);
    auto says = [&](llvm::StringRef word) {
      return llvm::StringRef(name.str() + summary).contains(word);
    };
    const char *brokenWords[] = {"broken", "conflict", "declined", "miscompile", "wrong"};
    Shelf shelf = name.contains('/')                ? Shelf::More
                  : llvm::any_of(brokenWords, says) ? Shelf::Broken
                                                    : Shelf::Targets;
    samples.push_back({path, name.str(), summary, shelf});
  }
  // The plain matmuls are where to start.
  std::ranges::stable_partition(
      samples, [](const Sample &sample) { return sample.title.starts_with("matmul"); });
}

/// Whether `box` is a legend's swatch or a label's backing: a mere speck without the `next` shape,
/// which is its text.
static bool servesText(const viz::Box &box, const viz::Shape *next) {
  constexpr double largest = 20;
  const viz::Rect &rect = box.rect;
  const auto *text = std::get_if<viz::Text>(next);
  if (!text || box.radius == 0 || rect.height > largest || text->at.y < rect.y ||
      text->at.y > rect.bottom())
    return false;
  return text->at.x > rect.right() ? text->at.x < rect.right() + largest && rect.width < largest
                                   : text->at.x > rect.x && box.fill.role != viz::Color::Series;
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
      if (servesText(*box, &shape == &whole.shapes().back() ? nullptr : &shape + 1))
        continue;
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
  viz::Rect bounds{least.x, least.y, most.x - least.x, most.y - least.y};
  // A card is about twice as wide as it is high.
  double height = std::max(bounds.height, bounds.width / 2);
  return {{std::move(shapes), bounds, coloured / (2 * height * height)}};
}

/// The first lines of `text`, with a bar for each token.
static Gallery::Thumbnail outlineOf(llvm::StringRef text) {
  constexpr double columns = 100, rows = 16, rowHeight = 3;
  viz::Scene bars;
  double y = 0;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    if (y >= rows * rowHeight || line.trim().empty() || line.trim().starts_with("//"))
      continue;
    for (const Token &token : lexLine(line.take_front(columns)))
      if (token.kind != TokenKind::Punctuation)
        bars.fill({double(token.text.begin() - line.begin()), y, double(token.text.size()),
                   rowHeight / 2},
                  viz::Color::series(static_cast<int>(token.kind) - static_cast<int>(TokenKind::Op))
                      .faded(0.8));
    y += rowHeight;
  }
  return {std::move(bars), {0, 0, columns, std::max(y, rowHeight)}};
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
  std::ranges::stable_sort(candidates, std::greater(),
                           [](const auto &each) { return each.second->interest; });
  std::map<std::string, int> tried;
  const Figure *best = nullptr;
  double bestScore = 0;
  for (auto [step, figure] : candidates) {
    std::optional<Thumbnail> picture =
        ++tried[figure->kind] <= 6 ? thumbnailOf(*figure) : std::nullopt;
    double score = picture ? picture->coloured * (1 + static_cast<int>(figure->interest)) /
                                 (1 + used[figure->kind])
                           : 0;
    if (score <= bestScore)
      continue;
    std::tie(best, bestScore, sample.picture) = std::tuple(figure, score, std::move(picture));
    // A sample to debug opens at its input, and keeps its secret.
    sample.step = sample.shelf == Shelf::Broken ? 0 : step;
  }
  if (best)
    ++used[best->kind];
  return true;
}

void Gallery::advance() {
  auto next =
      llvm::find_if(samples, [](const Sample &sample) { return sample.wanted && !sample.picture; });
  if (next == samples.end())
    return session.reset();
  markUnsettled();
  if (!session)
    session.emplace(wakeWindow);
  if ((!session->run() || session->run()->options().path != next->path) &&
      llvm::errorToBool(
          session->open({.path = next->path, .timeoutSeconds = 10, .interactive = true}))) {
    next->picture = outlineOf("");
    return;
  }
  session->poll();
  if (findPicture(*session->run(), *next) && !next->picture)
    next->picture = outlineOf(session->run()->trace().program.source.bytes);
}

} // namespace tilescope::gui

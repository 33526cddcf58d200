#include "app/cli/Command.h"
#include "app/cli/InputFlags.h"
#include "app/cli/PictureFlags.h"
#include "app/cli/Terminal.h"
#include "core/model/Conflict.h"
#include "core/model/figures/ThreadFigures.h"
#include "core/protocol/requests/FigureRequest.h"
#include "core/session/WithoutInput.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {
namespace {

namespace json = llvm::json;

constexpr size_t ownerLimit = 4096;

std::string settingText(const viz::Control &control, int64_t value) {
  if (control.kind == viz::Control::Toggle)
    return value ? "true" : "false";
  return control.choices.empty() ? std::to_string(value) : control.choices[value];
}

/// A figure, as the flags set it up.
struct Shown {
  std::unique_ptr<viz::Picture> picture;
  viz::View view;
  std::optional<Layout> layout;
  std::optional<Indices> element;
};

/// The pictures of a move start with a heading and a few lines on its cost. This gives their text,
/// up to the title of the first grid.
std::string costOfMove(const Figure &figure, const Shown &shown) {
  if (figure.kind != SharedLayoutFigure::kind && figure.kind != ConflictFigure::kind)
    return "";
  std::string words;
  viz::Scene scene = drawWhole(*shown.picture, shown.view);
  for (const viz::Shape &shape : scene.shapes()) {
    const auto *text = std::get_if<viz::Text>(&shape);
    bool isHeading = text && text->style.face == viz::Face::Bold;
    if (isHeading && !words.empty())
      break;
    if (isHeading || (text && !words.empty()))
      words += text->text + "\n";
  }
  return words;
}

struct AxisReport {
  std::string name;
  int64_t size;
  TILESCOPE_FIELDS(name, size)
};

struct LayoutReport {
  Indices shape;
  std::vector<AxisReport> axes;
  TILESCOPE_FIELDS(shape, axes)
};

struct ElementReport {
  Indices element;
  /// The keys of each are the layout's axes.
  std::vector<json::Object> owners;
  std::string explanation;
  TILESCOPE_FIELDS(element, owners, explanation)
};

struct FigureReport {
  Figure chosen;
  llvm::ArrayRef<Figure> figures;
  std::string text;
  json::Object controls;
  std::optional<LayoutReport> layout;
  std::optional<ElementReport> lookUp;
  TILESCOPE_FIELDS(JSON_INLINE(chosen), figures, text, controls, JSON_INLINE(layout),
                   JSON_INLINE(lookUp))
};

class LayoutCommand : public Command {
  void declare(Flags &flags) override {
    input.declare(flags, /*inputRequired=*/false);
    declareStep(flags, stepName);
    flags.option("--value", value,
                 "A value, by its printed name or, at step 0, its name in the file");
    flags.option("--line", line, "The ops that stem from this line of the file");
    flags.option("--printed-line", printedLine, "The op on this line of the step's printed IR");
    flags.option("--attr", typed,
                 "An attribute, a type or the parameters of a pack, in place of INPUT");
    flags.option("--shape", shape, "The shape for --attr, such as 64x64");
    flags.option("--figure", chosen, "Which of the figures found: a number from 0, or a kind");
    flags.option("--at", at, "Look up an element, such as 3,17, and light it up");
    picture.declare(flags, ".svg, .png or .pdf");
  }

  llvm::Expected<std::vector<Figure>> typedFigures() {
    if (!input.options.path.empty())
      return makeError("--attr takes the place of INPUT; give one of them");
    std::optional<Indices> sizes = parseIndices(shape);
    if (!sizes || llvm::is_contained(*sizes, 0))
      return makeError("--shape takes sizes such as 64x64, not '{0}'", shape);
    input.options = withoutInput(input.options);
    llvm::Expected<Run &> run = input.open("0");
    if (!run)
      return run.takeError();
    return run->answerTo(TypedFigureRequest{*typed, *sizes});
  }

  llvm::Expected<std::vector<Figure>> figuresInInput() {
    if (input.options.path.empty())
      return makeError("give an INPUT, or --attr");
    llvm::Expected<RunAtStep> opened = openAtStep(input, stepName, "0");
    if (!opened)
      return opened.takeError();
    Run &run = opened->run;
    inputFiles = filesReadBy(run);
    FigureRequest request{opened->step, printedLine,          value,
                          line,         /*sourceNames=*/true, /*withLoops=*/chosen == "loop"};
    const Reply<std::vector<Figure>> &reply = run.await(request);
    if (llvm::Error error = reply.error())
      return error;
    if (!reply.answer()->empty())
      return *reply.answer();
    std::string subject = !value.empty() ? " for " + value
                          : line         ? formatText(" on line {0}", line)
                          : printedLine  ? formatText(" on printed line {0}", printedLine)
                                         : "";
    const auto &steps =
        run.await(FigureStepsRequest{uint32_t(run.trace().program.passes.size())}).answers;
    return makeError("step {0} has no layout to draw{1}{2}", opened->step.text(), subject,
                     steps.empty() ? ""
                                   : formatText("; these steps have some: {0}",
                                                llvm::make_range(steps.begin(), steps.end())));
  }

  /// A look-up wants the first figure that has a layout.
  llvm::Expected<size_t> choose(llvm::ArrayRef<Figure> figures) const {
    for (auto [index, figure] : llvm::enumerate(figures)) {
      if (chosen == std::to_string(index) || chosen == figure.kind)
        return index;
      if (!chosen.empty())
        continue;
      auto candidate = llvm::expectedToOptional(viz::makePicture(figure));
      if (!at || (candidate && (*candidate)->layout((*candidate)->initialView())))
        return index;
    }
    if (chosen.empty())
      return makeError("'{0}' has no elements to look up", figures.front().title);
    return makeError("there is no figure '{0}' among the {1} found", chosen, figures.size());
  }

  llvm::Expected<Shown> setUp(const Figure &figure) const {
    Shown shown;
    if (llvm::Error error = viz::makePicture(figure).moveInto(shown.picture))
      return error;
    if (llvm::Error error = picture.viewOf(*shown.picture).moveInto(shown.view))
      return error;
    shown.layout = shown.picture->layout(shown.view);
    if (!at)
      return shown;
    shown.element = parseIndices(*at);
    if (!shown.element)
      return makeError("--at takes indices such as 3,17, not '{0}'", *at);
    if (!shown.layout)
      return makeError("'{0}' has no elements to look up", figure.title);
    if (!shown.layout->contains(*shown.element))
      return makeError("{0} is not an element of shape {1}", indicesText(*shown.element),
                       shapeText(shown.layout->shape()));
    shown.view.pinned = shown.picture->hitOf(*shown.element, shown.view);
    return shown;
  }

  static std::string explanation(const Shown &shown) {
    return shown.view.pinned ? shown.picture->explain(*shown.view.pinned, shown.view).text : "";
  }

  static void printAsJson(llvm::ArrayRef<Figure> figures, size_t index, const Shown &shown) {
    FigureReport report{figures[index], figures, drawWhole(*shown.picture, shown.view).allText()};
    for (const viz::Control &control : shown.picture->controls())
      report.controls[control.name] = settingText(control, shown.view[control.name]);
    if (shown.layout) {
      report.layout = {.shape = shown.layout->shape()};
      for (const Axis &axis : shown.layout->axes())
        report.layout->axes.push_back({axis.name, axis.size()});
    }
    if (shown.element) {
      report.lookUp = {.element = *shown.element, .explanation = explanation(shown)};
      for (const Indices &position : shown.layout->ownersOf(*shown.element, ownerLimit)) {
        json::Object &owner = report.lookUp->owners.emplace_back();
        for (auto [axis, place] : llvm::zip(shown.layout->axes(), position))
          owner[axis.name] = place;
      }
    }
    printJson(toJson(report));
  }

  static std::string positionText(const Layout &layout, const Indices &position, const char *form) {
    std::vector<std::string> parts;
    for (auto [axis, place] : llvm::zip(layout.axes(), position))
      parts.push_back(formatText(form, axis.name, place));
    return llvm::join(parts, ", ");
  }

  /// A line for each owner, and what the picture's tooltip adds to that.
  static std::string lookUpText(const Shown &shown) {
    std::string text, element = indicesText(*shown.element), tooltip = explanation(shown);
    for (const Indices &position : shown.layout->ownersOf(*shown.element, ownerLimit))
      if (std::string owner =
              element + " is at " + positionText(*shown.layout, position, "{0} {1}");
          !tooltip.starts_with(owner + ":"))
        text += owner + "\n";
    for (llvm::StringRef line : llvm::split(tooltip, '\n'))
      if (!line.empty() && !line.ltrim("ABC").starts_with(element + " is in "))
        text += (line + "\n").str();
    return text;
  }

  static void printAsText(llvm::ArrayRef<Figure> figures, size_t index, const Shown &shown) {
    llvm::raw_ostream &out = llvm::outs();
    out << tinted(Tint::Bold, figures[index].title) << "\n";
    if (shown.layout)
      out << shapeText(shown.layout->shape()) << " on "
          << positionText(*shown.layout, shown.layout->extents(), "{0} ({1})") << "\n";
    else
      out << drawWhole(*shown.picture, shown.view).allText();
    if (shown.element) {
      out << lookUpText(shown);
      return;
    }
    out << costOfMove(figures[index], shown);
    for (const viz::Control &control : shown.picture->controls())
      out << tinted(Tint::Dim, formatText("  --set {0}={1}\n", control.name,
                                          settingText(control, shown.view[control.name])));
    for (auto [other, figure] : llvm::enumerate(figures))
      if (other != index)
        out << tinted(Tint::Dim, formatText("  --figure {0}: {1}{2}\n", other, figure.title,
                                            figure.printedLine ? formatText(" (printed line {0})",
                                                                            figure.printedLine)
                                                               : ""));
  }

  llvm::Expected<ExitStatus> execute() override {
    inputFiles = {input.options.path};
    llvm::Expected<std::vector<Figure>> figures = typed ? typedFigures() : figuresInInput();
    if (!figures)
      return figures.takeError();
    llvm::Expected<size_t> index = choose(*figures);
    if (!index)
      return index.takeError();
    llvm::Expected<Shown> shown = setUp((*figures)[*index]);
    if (!shown)
      return shown.takeError();
    if (!picture.output.empty())
      if (llvm::Error error = picture.write(*shown->picture, shown->view, inputFiles))
        return error;
    if (picture.output != "-")
      (input.json ? printAsJson : printAsText)(*figures, *index, *shown);
    return ExitStatus::Clean;
  }

  InputFlags input;
  InputFiles inputFiles;
  PictureFlags picture;
  std::string stepName = "0", value, shape, chosen;
  std::optional<std::string> typed, at;
  uint32_t line = 0, printedLine = 0;
};

CommandRegistration<LayoutCommand> registration("layout",
                                                "Draw a layout, or look an element up in it");

} // namespace
} // namespace tilescope

// IREE's `nested_layout` cuts each dimension five times: into subgroups, batches, outers, threads
// and elements. Strides say how the number of a subgroup or a thread gives its place.
#include "core/base/Error.h"
#include "core/model/figures/ThreadFigures.h"
#include "core/text/Scanner.h"
#include "core/text/structure/Pieces.h"
#include "core/text/targets/AttributeFields.h"
#include "core/text/targets/ShapedType.h"
#include "core/text/targets/TextTarget.h"

#include "llvm/ADT/STLExtras.h"

namespace tilescope {
namespace {

constexpr llvm::StringLiteral prefix = "#iree_vector_ext.nested_layout";

/// An id gives its place along a dimension as `id / stride % size`.
Axis axisOf(std::string name, llvm::ArrayRef<Digit> digits, llvm::StringRef key,
            AttributeFields &fields) {
  Indices strides = fields.numbers(key, digits.size());
  std::vector<Digit> spread;
  llvm::copy_if(digits, std::back_inserter(spread), [](Digit digit) { return digit.size > 1; });
  std::ranges::stable_sort(spread, {}, [&](Digit digit) { return strides[digit.dimension]; });
  Axis axis{std::move(name)};
  int64_t ids = 1;
  for (const Digit &digit : spread) {
    int64_t stride = strides[digit.dimension];
    if (stride < ids || stride % ids) {
      fields.refuse(formatText("has {0} = {1}, which leave some elements without a {2}", key,
                               indicesText(strides), axis.name));
      break;
    }
    if (stride > ids)
      axis.digits.push_back(Digit::copies(stride / ids));
    axis.digits.push_back(digit);
    ids = stride * digit.size;
  }
  std::ranges::reverse(axis.digits);
  return axis;
}

llvm::Expected<Layout> readNested(llvm::StringRef attribute, llvm::ArrayRef<int64_t> shape) {
  AttributeFields fields(attribute);
  size_t rank = fields.numbers("element_tile").size();
  Indices whole(rank, 1);
  auto cut = [&](llvm::StringRef key) {
    std::vector<Digit> digits;
    for (auto [dimension, size] : llvm::enumerate(fields.numbers(key, rank))) {
      digits.push_back({size, uint32_t(dimension), whole[dimension]});
      whole[dimension] = std::min<int64_t>(whole[dimension] * size, int64_t(1) << 32);
    }
    return digits;
  };
  std::vector<Digit> elements = cut("element_tile"), threads = cut("thread_tile"),
                     outers = cut("outer_tile"), registers = cut("batch_tile"),
                     subgroups = cut("subgroup_tile");
  llvm::append_range(registers, llvm::concat<Digit>(outers, elements));
  std::vector<Axis> axes{axisOf("subgroup", subgroups, "subgroup_strides", fields),
                         axisOf("lane", threads, "thread_strides", fields),
                         {"register", registers}};
  if (!shape.empty() && shape != llvm::ArrayRef(whole))
    fields.refuse(formatText("lays out {0}, not {1}", shapeText(whole), shapeText(shape)));
  if (llvm::Error error = fields.finish())
    return error;
  return Layout::create(rank ? whole : Indices{1}, axes);
}

/// On one line, and without comments.
std::string tidied(llvm::StringRef text) {
  std::string result;
  while (!(text = withoutLeadingSpace(text)).empty()) {
    llvm::StringRef word = text.take_until(llvm::isSpace);
    bool joins = result.empty() || result.back() == '<' || word.starts_with(">");
    result.append(joins ? "" : " ").append(word);
    text = text.drop_front(word.size());
  }
  return result;
}

FiguresOrError figureOf(llvm::StringRef attribute, llvm::ArrayRef<int64_t> shape,
                        std::string title) {
  llvm::Expected<Layout> layout = readNested(attribute, shape);
  if (!layout)
    return layout.takeError();
  return std::vector{Figure::of(ThreadLayoutFigure{tidied(attribute), *layout}, std::move(title))};
}

class NestedLayouts : public TextLayouts {
public:
  explicit NestedLayouts(const TextStep &step) : step(step) {}

  /// A layout belongs to the result of the op that names it.
  FiguresOrError ofValue(Structure::Id value) override {
    Structure::Id definer = step.ir.definerOf(value);
    if (definer == Structure::none)
      return std::vector<Figure>();
    const Structure::Op &op = step.ir.ops[definer];
    std::string head = step.spelledOut(op.head);
    size_t start = head.find(prefix);
    if (start == std::string::npos)
      return std::vector<Figure>();
    llvm::StringRef rest = llvm::StringRef(head).drop_front(start);
    rest = rest.take_front(prefix.size() + bracketedAt(rest.drop_front(prefix.size())).size());
    std::string type =
        op.name.ends_with("to_layout") && !op.types.empty() ? step.spelledOut(op.types.back()) : "";
    std::optional<ShapedType> shaped = ShapedType::read(type);
    return figureOf(rest, shaped ? shaped->shape : Indices(),
                    ("Layout of " + step.ir.values[value].name).str());
  }

private:
  const TextStep &step;
};

Registered<TextTarget> target({.project = "IREE",
                               .opPrefix = "iree_vector_ext.",
                               .layoutPrefixes = {prefix.str()},
                               .read = [](const TextStep &step) -> std::unique_ptr<TextLayouts> {
                                 return std::make_unique<NestedLayouts>(step);
                               },
                               .readTyped =
                                   [](llvm::StringRef text, llvm::ArrayRef<int64_t> shape) {
                                     return figureOf(text, shape, "Layout");
                                   }});

} // namespace
} // namespace tilescope

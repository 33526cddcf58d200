#include "core/numerics/Inputs.h"

#include "core/base/Error.h"
#include "core/numerics/Npy.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"

#include <cmath>
#include <cstring>
#include <map>
#include <random>

namespace tilescope {
namespace {

enum class Fill { Random, Noise, Iota, Identity, Constant, File };

/// One `--input`, understood.
struct InputSpec {
  Fill fill = Fill::Random;
  std::optional<std::vector<int64_t>> shape;
  /// The file's contents, or the constant.
  Tensor data;
};

std::optional<std::vector<int64_t>> parseShape(llvm::StringRef text) {
  std::vector<int64_t> shape;
  for (llvm::StringRef extent : llvm::split(text, 'x'))
    if (extent.getAsInteger(10, shape.emplace_back()) || shape.back() < 0)
      return std::nullopt;
  return shape;
}

/// Whether the argument's integers are `iN`, whose bits may stand for either sign.
bool isSignless(const Parameter &argument) {
  static const llvm::Regex withSign("(^|[<x])[su]i[0-9]");
  bool isUnsigned = argument.type >= ElementType::U8;
  return !isUnsigned && !withSign.match(argument.typeText);
}

/// `tensor` in the argument's type. Floats may round, but an integer must keep its value or, where
/// it is signless, its bits.
llvm::Expected<Tensor> fitted(const Tensor &tensor, const Parameter &argument) {
  ElementType type = argument.type;
  bool bitsOfBf16 = type == ElementType::BF16 && tensor.type == ElementType::U16;
  bool sameWidth = !isFloat(type) && !isFloat(tensor.type) && type != ElementType::I1 &&
                   byteSize(type) == byteSize(tensor.type);
  Tensor result =
      bitsOfBf16 || sameWidth ? Tensor{type, tensor.shape, tensor.bytes} : tensor.convertedTo(type);
  if (type == tensor.type || bitsOfBf16 || (sameWidth && isSignless(argument)))
    return result;
  for (int64_t offset = 0; offset < tensor.size(); ++offset) {
    double given = tensor.at(offset), kept = result.at(offset);
    // A float type without infinities overflows to NaN.
    if (isFloat(type) ? std::isnan(kept) != std::isnan(given) : kept != given)
      return makeError("{0} does not fit in {1}", tensor.textAt(offset), typeName(type));
  }
  return result;
}

llvm::Expected<InputSpec> specOf(Fill fill, std::optional<std::vector<int64_t>> shape,
                                 const Tensor &data, const Parameter &argument) {
  InputSpec spec{fill, std::move(shape)};
  if (llvm::Error error = fitted(data, argument).moveInto(spec.data))
    return error;
  return spec;
}

/// A number as a scalar that holds it exactly, where it is an integer of 64 bits.
std::optional<Tensor> parseConstant(llvm::StringRef word) {
  auto scalar = [](ElementType type, auto value) {
    Tensor constant = Tensor::zeros(type, {});
    std::memcpy(constant.bytes.data(), &value, sizeof value);
    return constant;
  };
  if (int64_t whole = 0; !word.getAsInteger(10, whole))
    return scalar(ElementType::I64, whole);
  if (uint64_t large = 0; !word.getAsInteger(10, large))
    return scalar(ElementType::U64, large);
  if (double number = 0; llvm::to_float(word, number))
    return scalar(ElementType::F64, number);
  return std::nullopt;
}

llvm::Expected<InputSpec> parseSpec(llvm::StringRef text, const Parameter &argument) {
  auto [prefix, rest] = text.split(':');
  std::optional<std::vector<int64_t>> shape;
  if (prefix != text || text.contains('x'))
    shape = parseShape(prefix);
  llvm::StringRef word = shape ? rest : text;
  if (word.empty() || word == "random")
    return InputSpec{Fill::Random, shape};
  if (word == "noise" && isFloat(argument.type))
    return InputSpec{Fill::Noise, shape};
  if (word == "noise")
    return InputSpec{Fill::Random, shape};
  if (word == "iota" || word == "identity")
    return InputSpec{word == "iota" ? Fill::Iota : Fill::Identity, shape};

  if (std::optional<Tensor> constant = parseConstant(word))
    return specOf(Fill::Constant, shape, *constant, argument);

  auto file = llvm::MemoryBuffer::getFile(text);
  if (!file)
    return makeError(
        "{0}; an input is a .npy file, random, noise, iota, identity, a number or a shape "
        "such as 37x23",
        file.getError().message());
  llvm::Expected<Tensor> read = parseNpy((*file)->getBuffer(), argument.type);
  if (!read)
    return read.takeError();
  shape = read->shape;
  return specOf(Fill::File, shape, *read, argument);
}

/// Settles every dynamic size: from the user, from a dimension that must be as long, or by default.
class Sizes {
public:
  explicit Sizes(llvm::ArrayRef<Parameter> arguments) {
    // Four open sizes of one argument may mean six nested loops, as in an mmt4d.
    auto hasMany = [](const Parameter &argument) {
      return llvm::count_if(argument.shape, [](int64_t extent) { return extent < 0; }) >= 4;
    };
    tied = llvm::any_of(arguments, hasMany) ? 7 : 37;
  }

  llvm::Error learn(const Parameter &argument, const InputSpec &spec) {
    std::vector<int64_t> shape = spec.shape.value_or(argument.shape);
    auto fits = [](int64_t declared, int64_t given) { return declared < 0 || declared == given; };
    if (argument.unranked && !spec.shape)
      return makeError("{0} has no rank: give it a shape, as in --input 4x8", argument.name);
    if (!argument.unranked && !std::ranges::equal(argument.shape, shape, fits))
      return makeError("{0} is {1}, but its input has the shape [{2}]", argument.name,
                       argument.typeText, extentsText(shape));
    for (auto [axis, group] : llvm::enumerate(argument.sizeGroups)) {
      if (shape[axis] < 0)
        continue;
      std::string place = formatText("dimension {0} of {1}", axis, argument.name);
      const auto &[size, origin] = known.try_emplace(group, shape[axis], place).first->second;
      if (size != shape[axis])
        return makeError("{0} is {1}, but must equal {2}, which is {3}", place, shape[axis], origin,
                         size);
    }
    return llvm::Error::success();
  }

  std::vector<int64_t> shapeOf(const Parameter &argument, const InputSpec &spec, bool independent) {
    constexpr std::array<int64_t, 4> uneven{37, 23, 29, 5};
    std::vector<int64_t> shape = spec.shape.value_or(argument.shape);
    for (auto [extent, group] : llvm::zip(shape, argument.sizeGroups)) {
      if (!known.contains(group)) {
        known[group].first = independent ? uneven[std::min(defaults, uneven.size() - 1)] : tied;
        ++defaults;
      }
      extent = known[group].first;
    }
    return shape;
  }

  /// Gives `chosen` to those sizes of `argument` that were neither given nor made small.
  void resize(const Parameter &argument, int64_t chosen) {
    for (uint32_t group : argument.sizeGroups)
      if (auto &[size, origin] = known[group]; origin.empty() && size != small)
        size = chosen;
  }

  static constexpr int64_t small = 3, large = 37;

  size_t defaults = 0;

private:
  /// The default where sizes may have to be equal.
  int64_t tied;
  std::map<uint32_t, std::pair<int64_t, std::string>> known;
};

/// The largest generated float for which sums stay exact, six standard deviations out.
int largestFloat(const Workload &workload) {
  double exactUpTo = 1 / roundingError(workload.narrowestFloat.value_or(ElementType::F32));
  int largest = 4;
  while (largest > 1 &&
         2 * largest * (largest + 1) * std::sqrt(workload.reductionLength) > exactUpTo)
    --largest;
  return largest;
}

std::pair<int, int> randomRange(const Tensor &tensor, const Workload &workload) {
  if (tensor.type == ElementType::I1)
    return {0, 1};
  if (isFloat(tensor.type)) {
    int largest = largestFloat(workload);
    return workload.needsPositiveFloats || tensor.shape.empty()
               ? std::pair(1 + tensor.shape.empty(), 4)
               : std::pair(-largest, largest);
  }
  // A lone integer is mostly a size or an offset.
  if (tensor.shape.empty())
    return {2, 2};
  if (workload.needsPositiveIntegers)
    return {1, 3};
  // The whole range of a byte shows up a wrong sign or a saturating add.
  bool isUnsigned = tensor.type >= ElementType::U8;
  return isUnsigned ? std::pair(0, 255) : std::pair(-128, 127);
}

std::mt19937 randomBits(uint64_t seed, uint32_t position) {
  std::seed_seq seeds{static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32), position};
  return std::mt19937(seeds);
}

void fillWithNoise(Tensor &tensor, const Workload &workload, std::mt19937 random) {
  bool positive = workload.needsPositiveFloats;
  double scale = tensor.shape.empty() ? 1 : layerScale(workload, positive ? 1.5 : 0.6, false);
  for (int64_t offset = 0; offset < tensor.size(); ++offset)
    tensor.set(offset, scale * (std::ldexp(random(), -31) + (positive ? 0.5 : -1)));
}

void fillRandomly(Tensor &tensor, const Workload &workload, std::mt19937 random) {
  auto [least, most] = randomRange(tensor, workload);
  double scale =
      isFloat(tensor.type) && !tensor.shape.empty() ? layerScale(workload, 0.7 * most, true) : 1;
  // Converting each possible value once is far quicker than converting each element.
  Tensor values = Tensor::zeros(tensor.type, {most - least + 1});
  uint64_t count = values.size();
  for (uint64_t index = 0; index < count; ++index)
    values.set(index, scale * (least + static_cast<int>(index)));

  size_t width = byteSize(tensor.type);
  for (size_t at = 0; at < tensor.bytes.size(); at += width)
    std::memcpy(&tensor.bytes[at], &values.bytes[(random() * count >> 32) * width], width);
}

void fillRegularly(Tensor &tensor, const InputSpec &spec) {
  int64_t columns = tensor.shape.empty() ? 1 : tensor.shape.back();
  int64_t rows = tensor.shape.size() < 2 ? 1 : tensor.shape.end()[-2];
  size_t width = byteSize(tensor.type);
  for (int64_t offset = 0; offset < tensor.size(); ++offset) {
    if (spec.fill == Fill::Constant)
      std::memcpy(&tensor.bytes[offset * width], spec.data.bytes.data(), width);
    else if (spec.fill == Fill::Iota)
      tensor.set(offset, offset);
    else if (offset / columns % rows == offset % columns)
      tensor.set(offset, 1);
  }
}

llvm::Error checkLimit(llvm::ArrayRef<Tensor> inputs) {
  uint64_t total = 0;
  for (const Tensor &input : inputs) {
    uint64_t bytes = byteSize(input.type);
    for (int64_t extent : input.shape)
      bytes = llvm::SaturatingMultiply<uint64_t>(bytes, extent);
    total = llvm::SaturatingAdd(total, bytes);
    if (total > inputLimitBytes)
      return makeError("with {0}, the arguments take more than the limit of {1} GiB",
                       input.typeText(), inputLimitBytes >> 30);
  }
  return llvm::Error::success();
}

Tensor contentsOf(InputSpec spec, ElementType type, std::vector<int64_t> shape,
                  const Workload &workload, std::mt19937 random) {
  if (spec.fill == Fill::File)
    return std::move(spec.data);
  Tensor tensor = Tensor::zeros(type, std::move(shape));
  if (spec.fill == Fill::Random)
    fillRandomly(tensor, workload, random);
  else if (spec.fill == Fill::Noise)
    fillWithNoise(tensor, workload, random);
  else
    fillRegularly(tensor, spec);
  return tensor;
}

} // namespace

double layerScale(const Workload &workload, double size, bool whole) {
  double terms = workload.reductionLength;
  double gain = size * (workload.needsPositiveFloats ? terms : std::sqrt(terms));
  double exactUpTo = 1 / roundingError(workload.narrowestFloat.value_or(ElementType::F32));
  bool exact =
      whole && !workload.makesFractions && 6 * size * std::pow(gain, workload.layers) <= exactUpTo;
  return workload.layers < 2 || exact ? 1 : std::exp2(-std::round(std::log2(gain)));
}

llvm::Error checkFits(const DataSet &data, const Signature &signature) {
  auto fits = [](const Tensor &input, const Parameter &argument) {
    auto allows = [](int64_t declared, int64_t size) {
      return size >= 0 && (declared < 0 || declared == size);
    };
    return input.type == argument.type &&
           (argument.unranked || std::ranges::equal(argument.shape, input.shape, allows));
  };
  bool sound = std::ranges::equal(data.inputs, signature.arguments, fits) && data.calls - 1 < 2;
  if (auto [first, second] = data.shared.value_or(std::pair(0, 0)); sound && data.shared)
    sound = first < second && second < data.inputs.size() &&
            signature.arguments[first].kind == ValueKind::MemRef &&
            signature.arguments[first].typeText == signature.arguments[second].typeText;
  if (!sound)
    return makeError("the data that was kept does not fit the arguments of @{0}", signature.entry);
  return llvm::Error::success();
}

llvm::Error checkSizesFit(const Experiment &experiment) {
  if (experiment.workload.misfit.empty())
    return llvm::Error::success();
  return makeError("the dynamic sizes do not fit: {0}. Give each argument a shape as its input",
                   experiment.workload.misfit);
}

Tensor givenContents(const Experiment &experiment, size_t index, std::vector<int64_t> shape,
                     uint64_t seed) {
  if (shape == experiment.data.inputs[index].shape)
    return experiment.data.inputs[index];
  const Parameter &argument = experiment.signature.arguments[index];
  return contentsOf(llvm::cantFail(parseSpec(experiment.given[index].text, argument)),
                    argument.type, std::move(shape), experiment.workload, randomBits(seed, index));
}

llvm::Expected<Experiment>
makeExperiment(Signature signature, const ExecutionSettings &settings,
               llvm::function_ref<Workload(llvm::ArrayRef<Tensor> shapes)> workloadFor) {
  Experiment experiment{std::move(signature)};
  llvm::ArrayRef<Parameter> arguments = experiment.signature.arguments;
  if (settings.data) {
    if (llvm::Error error = checkFits(*settings.data, experiment.signature))
      return error;
    experiment.data = *settings.data;
    experiment.given.assign(arguments.size(), {"", /*shape=*/true, /*contents=*/true});
    experiment.workload = workloadFor(experiment.data.inputs);
    return experiment;
  }
  if (settings.inputs.size() > arguments.size())
    return makeError("@{0} takes {1} arguments, but {2} inputs were given",
                     experiment.signature.entry, arguments.size(), settings.inputs.size());
  std::vector<InputSpec> specs(arguments.size());
  Sizes sizes(arguments);
  for (auto [index, argument, spec] : llvm::enumerate(arguments, specs)) {
    llvm::StringRef text =
        index < settings.inputs.size() ? settings.inputs[index] : llvm::StringRef();
    if (llvm::Error error = parseSpec(text, argument).moveInto(spec))
      return makeError("cannot use '{0}' for {1}: {2}", text, argument.name,
                       llvm::toString(std::move(error)));
    if (llvm::Error error = sizes.learn(argument, spec))
      return error;
    experiment.given.push_back(
        {text.str(), spec.shape.has_value(), !text.empty() && !parseShape(text)});
    // A lone number is a constant, and no shape.
    experiment.given.back().contents |= spec.fill != Fill::Random;
  }

  // A convolution's result and filter come after its image, and have to be smaller.
  for (size_t untried = arguments.size();;) {
    experiment.data.inputs.clear();
    for (auto [argument, spec] : llvm::zip(arguments, specs))
      experiment.data.inputs.push_back(
          {argument.type, sizes.shapeOf(argument, spec, experiment.signature.sizesIndependent)});
    experiment.workload = workloadFor(experiment.data.inputs);
    if (experiment.workload.misfit.empty() || !sizes.defaults || untried == 0)
      break;
    --untried;
    sizes.resize(arguments[untried], untried > 0 ? Sizes::small : Sizes::large);
  }
  std::vector<std::string> chosen;
  for (auto [argument, spec, input] : llvm::zip(arguments, specs, experiment.data.inputs))
    if (!spec.shape && input.shape != argument.shape)
      chosen.push_back(argument.name + " is " + extentsText(input.shape));
  if (sizes.defaults)
    experiment.notes.push_back(
        formatText("dynamic sizes were not given, so {0}", llvm::join(chosen, ", ")));
  if (llvm::Error error = checkLimit(experiment.data.inputs))
    return error;

  for (auto [index, input, spec] : llvm::enumerate(experiment.data.inputs, specs))
    input = contentsOf(std::move(spec), input.type, input.shape, experiment.workload,
                       randomBits(settings.seed, index));
  if (llvm::any_of(experiment.given, std::mem_fn(&Given::contents)))
    experiment.data.title = "the given inputs";
  else if (!arguments.empty())
    experiment.data.title = "small whole numbers";
  if (!chosen.empty())
    experiment.data.title += ", where " + llvm::join(chosen, ", ");
  return experiment;
}

} // namespace tilescope

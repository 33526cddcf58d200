// The `host` preset against oneDNN. Both sides get the same inputs, run in a process of their own,
// and report their best single call; their results must agree.
#include "core/numerics/Npy.h"
#include "core/numerics/PeakSpeed.h"
#include "test/bench/Bench.h"
#include "test/tools/Tools.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/Threading.h"

#include <cmath>
#include <random>
#include <set>

namespace tilescope {
namespace {

constexpr int rounds = 3;
constexpr const char *peerProgram = "tilescope-onednn";

struct Shape {
  int64_t m, n, k, batch = 1;
  bool transposedB = false;
};

struct Kernel {
  std::string type;
  Shape shape;
  bool biasRelu = false;
  /// A file of three layers with constant weights, in place of one generated matmul.
  std::string model;

  std::string name() const {
    return formatText("{0} {1}{2}x{3}x{4}{5}{6}{7}", type,
                      shape.batch > 1 ? formatText("{0} of ", shape.batch) : "", shape.m, shape.n,
                      shape.k, shape.transposedB ? " Bt" : "", model.empty() ? "" : " x3",
                      biasRelu ? " bias relu" : "");
  }
};

std::string generatedSource(const Kernel &kernel) {
  auto [m, n, k, batch, transposedB] = kernel.shape;
  bool integer = kernel.type == "i8";
  std::string sum = integer ? "i32" : "f32", front = batch > 1 ? formatText("{0}x", batch) : "";
  std::string text =
      formatText("!a = tensor<{0}{1}x{2}x{3}>\n", front, m, k, kernel.type) +
      formatText("!b = tensor<{0}{1}x{2}x{3}>\n", front, transposedB ? n : k, transposedB ? k : n,
                 kernel.type) +
      formatText("!c = tensor<{0}{1}x{2}x{3}>\n!bias = tensor<{2}x{3}>\n", front, m, n, sum);
  text +=
      formatText("func.func @kernel(%a: !a, %b: !b, %bias: !bias) -> !c {{\n"
                 "  %zero = arith.constant {0} : {1}\n"
                 "  %empty = tensor.empty() : !c\n"
                 "  %zeros = linalg.fill ins(%zero : {1}) outs(%empty : !c) -> !c\n"
                 "  %product = linalg.{2} {3} ins(%a, %b : !a, !b) outs(%zeros : !c) -> !c\n",
                 integer ? "0" : "0.0", sum, batch > 1 ? "batch_matmul" : "matmul",
                 transposedB ? "indexing_maps = [affine_map<(m, n, k) -> (m, k)>, "
                               "affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]"
                             : "");
  if (!kernel.biasRelu)
    return text + "  return %product : !c\n}\n";
  return text +
         formatText(
             "  %rows = linalg.broadcast ins(%bias : !bias) outs(%empty : !c) dimensions = [0]\n"
             "  %biased = linalg.add ins(%product, %rows : !c, !c) outs(%empty : !c) -> !c\n"
             "  %relu = linalg.max ins(%biased, %zeros : !c, !c) outs(%empty : !c) -> !c\n"
             "  return %relu : !c\n}\n");
}

/// oneDNN multiplies bf16 only on a CPU that has AVX-512. Elsewhere its f32 stands in, and the row
/// has no target.
ElementType typeForPeer(ElementType type) {
  static const bool hasBf16 = test::run({peerProgram, "has-bf16"}).status == 0;
  return type == ElementType::BF16 && !hasBf16 ? ElementType::F32 : type;
}

std::string bytesForPeer(const Tensor &tensor) {
  std::vector<uint8_t> bytes = tensor.convertedTo(typeForPeer(tensor.type)).bytes;
  return {bytes.begin(), bytes.end()};
}

/// Writes the model's constants, which it lists from the last layer to the first, for the peer.
void writeConstants(const Kernel &kernel, const test::Scratch &folder) {
  llvm::Regex constant("dense<([0-9.]+)> : tensor<[0-9]+x([0-9]+x)?b?f");
  std::string text = test::readFile(kernel.model);
  int weights = 3, biases = 3;
  llvm::SmallVector<llvm::StringRef> parts;
  for (llvm::StringRef line : llvm::split(text, '\n')) {
    if (!constant.match(line, &parts))
      continue;
    bool isBias = parts[2].empty();
    Tensor tensor =
        Tensor::zeros(*typeNamed(kernel.type), {isBias ? 1 : kernel.shape.k, kernel.shape.n});
    for (int64_t offset = 0; offset < tensor.size(); ++offset)
      tensor.set(offset, std::stod(parts[1].str()));
    folder.write(isBias ? formatText("bias{0}", --biases) : formatText("b{0}", --weights),
                 bytesForPeer(tensor));
  }
}

/// Writes the inputs for both sides, and returns the flags that give them to `tilescope run`.
std::vector<std::string> writeInputs(const Kernel &kernel, const test::Scratch &folder) {
  auto [m, n, k, batch, transposedB] = kernel.shape;
  ElementType type = *typeNamed(kernel.type);
  // Without VNNI, oneDNN's sums of bytes saturate unless the bytes have only seven bits.
  int largest = isFloat(type) ? 4 : 63;
  std::mt19937 random;
  std::vector<std::string> flags;
  auto add = [&](const std::string &name, ElementType element, std::vector<int64_t> shape) {
    if (batch > 1 && shape.size() == 2)
      shape.insert(shape.begin(), batch);
    Tensor tensor = Tensor::zeros(element, std::move(shape));
    for (int64_t offset = 0; offset < tensor.size(); ++offset)
      tensor.set(offset, std::uniform_int_distribution(-largest, largest)(random));
    folder.write(name, bytesForPeer(tensor));
    flags.insert(flags.end(), {"--input", folder.write(name + ".npy", npyBytes(tensor))});
  };
  add("a", type, {m, k});
  if (!kernel.model.empty()) {
    writeConstants(kernel, folder);
    return flags;
  }
  add("b0", type, {transposedB ? n : k, transposedB ? k : n});
  add("bias0", isFloat(type) ? ElementType::F32 : ElementType::I32, {n});
  return flags;
}

llvm::Error compareResults(const Kernel &kernel, const test::Scratch &folder) {
  llvm::Expected<Tensor> ours = parseNpy(test::readFile(folder.path("result0.npy")));
  if (!ours)
    return ours.takeError();
  std::string bytes = test::readFile(folder.path("result"));
  Tensor theirs{typeForPeer(ours->type), ours->shape, {bytes.begin(), bytes.end()}};
  if (theirs.size() != ours->size())
    return makeError("{0}: the peer's result has another size", kernel.name());
  double largest = 0;
  for (int64_t offset = 0; offset < theirs.size(); ++offset)
    largest = std::max(largest, std::abs(theirs.at(offset)));
  double allowed =
      largest * roundingError(ours->type) * (ours->type == ElementType::F32 ? 1024 : 8);
  for (int64_t offset = 0; offset < theirs.size(); ++offset)
    if (!(std::abs(ours->at(offset) - theirs.at(offset)) <= allowed))
      return makeError("{0}: element {1} is {2}, and the peer has {3}", kernel.name(), offset,
                       ours->textAt(offset), theirs.textAt(offset));
  return llvm::Error::success();
}

/// Left to the scheduler, two spinning threads can share a core, and a call then takes
/// milliseconds.
std::vector<std::string> withThreads(unsigned threads, llvm::StringRef program) {
  return {"env", formatText("OMP_NUM_THREADS={0}", threads),
          formatText("OMP_PROC_BIND={0}", threads > 1), test::findProgram(program)};
}

std::vector<std::string> peerCommand(const Kernel &kernel, unsigned threads,
                                     llvm::StringRef folder) {
  std::vector<std::string> command = withThreads(threads, peerProgram);
  command.insert(command.end(),
                 {folder.str(), typeName(typeForPeer(*typeNamed(kernel.type))).str()});
  auto [m, n, k, batch, transposedB] = kernel.shape;
  for (int64_t number : {batch, m, n, k, int64_t(kernel.model.empty() ? 1 : 3)})
    command.push_back(std::to_string(number));
  if (transposedB)
    command.emplace_back("transposed-b");
  if (kernel.biasRelu)
    command.emplace_back("bias-relu");
  if (!kernel.model.empty())
    command.insert(command.end(), {"constant", "narrow"});
  return command;
}

llvm::Expected<Row> measure(const Kernel &kernel, unsigned threads, double target) {
  if (test::findProgram(peerProgram).empty())
    return makeError("{0} is not built; ./dev bench builds it", peerProgram);
  test::Scratch folder;
  std::string file =
      kernel.model.empty() ? folder.write("kernel.mlir", generatedSource(kernel)) : kernel.model;
  Row row{.job = formatText("{0}, {1} thread{2}", kernel.name(), threads, threads > 1 ? "s" : ""),
          .peer = test::run({peerProgram}).out,
          .target = target};
  if (ElementType type = *typeNamed(kernel.type); typeForPeer(type) != type) {
    row.peer += " in f32";
    row.target.reset();
  }
  std::vector<std::string> inputs = writeInputs(kernel, folder);
  auto ours = [&]() -> llvm::Expected<double> {
    std::vector<std::string> command = withThreads(threads, "tilescope");
    command.insert(command.end(), {"run", file, "-p", "host", "--bench", "--json", "--threads",
                                   std::to_string(threads)});
    llvm::append_range(command, inputs);
    if (row.theirs.values.empty())
      command.insert(command.end(), {"--output", folder.path()});
    test::Result result = test::run(command);
    llvm::json::Value answer = result.json();
    if (result.status != 0 || !answer.getAsObject() || !answer.getAsObject()->getNumber("seconds"))
      return makeError("{0}: {1}", kernel.name(), result.err);
    return *answer.getAsObject()->getNumber("seconds");
  };
  auto theirs = [&]() -> llvm::Expected<double> {
    test::Result result = test::run(peerCommand(kernel, threads, folder.path()));
    if (result.status != 0)
      return makeError("{0}: oneDNN: {1}", kernel.name(), result.err);
    return std::stod(result.out);
  };
  if (llvm::Error error = interleave(row, rounds, ours, theirs))
    return error;
  if (llvm::Error error = compareResults(kernel, folder))
    return error;
  printRow(row);
  return row;
}

unsigned allThreads() { return llvm::heavyweight_hardware_concurrency().compute_thread_count(); }

std::vector<Shape> shapes() {
  std::vector<Shape> list = {{64, 64, 64},       {256, 256, 256},    {1024, 1024, 1024},
                             {2048, 2048, 2048}, {8192, 64, 256},    {32, 4096, 512},
                             {1, 2048, 1024},    {128, 128, 64, 32}, {512, 512, 512, 1, true},
                             {1000, 997, 1003}};
  static const unsigned seed = std::random_device()();
  std::mt19937 random(seed);
  auto size = [&] { return int64_t(std::exp2(std::uniform_real_distribution(4.0, 11.0)(random))); };
  for (int drawn = 0; drawn < 3; ++drawn)
    list.push_back({size(), size(), size()});
  return list;
}

llvm::Error measureShapes(const std::string &type, unsigned threads) {
  std::vector<Shape> list = shapes();
  Row mean{
      .job = formatText("{0} geometric mean, {1} thread{2}", type, threads, threads > 1 ? "s" : ""),
      .ours = {std::vector(rounds, 1.0)},
      .theirs = {std::vector(rounds, 1.0)}};
  for (const Shape &shape : list) {
    llvm::Expected<Row> row = measure({type, shape}, threads, 0.8);
    if (!row)
      return row.takeError();
    mean.peer = row->peer;
    if (!row->target)
      mean.target.reset();
    for (int round = 0; round < rounds; ++round) {
      mean.ours.values[round] *= std::pow(row->ours.values[round], 1.0 / list.size());
      mean.theirs.values[round] *= std::pow(row->theirs.values[round], 1.0 / list.size());
    }
  }
  printRow(mean);
  return llvm::Error::success();
}

llvm::Error measureEach(llvm::ArrayRef<Kernel> kernels) {
  for (unsigned threads : std::set{1u, allThreads()})
    for (const Kernel &kernel : kernels)
      if (llvm::Error error = measure(kernel, threads, 1).takeError())
        return error;
  return llvm::Error::success();
}

llvm::Error measureFused() {
  std::vector<Kernel> kernels;
  for (const char *type : {"f32", "bf16", "i8"})
    kernels.push_back({type, {512, 1024, 512}, true});
  return measureEach(kernels);
}

/// Where the kernels have least to spare: exact bytes at an uneven size, and a batch that is over
/// in microseconds.
llvm::Error measureHardCases() {
  constexpr Shape uneven{1000, 997, 1003};
  for (unsigned threads : std::set{1u, allThreads()}) {
    llvm::Expected<Row> row = measure({"i8", uneven}, threads, 1);
    if (!row)
      return row.takeError();
    if (double peak = threads * peakGflops(ElementType::I8); peak > 0) {
      double seconds = 2e-9 * uneven.m * uneven.n * uneven.k / peak;
      printRow({row->job, "its work at the peak", row->ours, {{seconds}}, 0.85});
    }
  }
  return measureEach({{"f32", {16, 16, 16, 64}}, {"bf16", {16, 16, 16, 64}}});
}

llvm::Error measureModels() {
  std::optional<std::string> folder = test::publicCorpus("kernels");
  if (!folder) {
    llvm::errs() << "kernel-mlp: skipped, since TILESCOPE_PUBLIC_CORPUS is not set\n";
    return llvm::Error::success();
  }
  std::vector<Kernel> kernels;
  for (bool mlp : {false, true})
    for (auto [type, spelled] : {std::pair("f32", "fp32"), std::pair("bf16", "bf16")})
      kernels.push_back({type,
                         {256, 1024, 1024},
                         mlp,
                         formatText("{0}/torch-dynamo-{1}-{2}-3x1024.mlir", *folder,
                                    mlp ? "mlp" : "gemm", spelled)});
  return measureEach(kernels);
}

Registered<Benchmark> f32One({"kernel-f32-1", [] { return measureShapes("f32", 1); }});
Registered<Benchmark> f32All({"kernel-f32-all", [] { return measureShapes("f32", allThreads()); }});
Registered<Benchmark> bf16One({"kernel-bf16-1", [] { return measureShapes("bf16", 1); }});
Registered<Benchmark> bf16All({"kernel-bf16-all",
                               [] { return measureShapes("bf16", allThreads()); }});
Registered<Benchmark> i8One({"kernel-i8-1", [] { return measureShapes("i8", 1); }});
Registered<Benchmark> i8All({"kernel-i8-all", [] { return measureShapes("i8", allThreads()); }});
Registered<Benchmark> fused({"kernel-fused", measureFused});
Registered<Benchmark> hard({"kernel-hard", measureHardCases});
Registered<Benchmark> models({"kernel-mlp", measureModels});

} // namespace
} // namespace tilescope

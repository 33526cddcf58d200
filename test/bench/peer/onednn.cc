// Times a chain of oneDNN matmuls, as the peer of the kernel rows. `./dev bench` builds it against
// oneDNN 2 or 3, so that nothing else in the project needs that library.
//
//     tilescope-onednn FOLDER TYPE BATCH M N K LAYERS [transposed-b] [bias-relu] [constant] [narrow]
//
// FOLDER holds the raw elements of `a` and of each layer's `b0`, `bias0`, ..., and gets `result`.
// It prints the best time of one call in seconds. Without arguments it prints oneDNN's version, and
// with `has-bf16` its exit status says whether oneDNN multiplies bf16 on this CPU.
#include <oneapi/dnnl/dnnl.hpp>

#include <chrono>
#include <cstdio>
#include <fstream>
#include <set>
#include <string>

namespace {

using dnnl::memory;
using Type = memory::data_type;
using Tag = memory::format_tag;

struct Problem {
  std::string folder, type;
  memory::dim batch, m, n, k;
  std::set<std::string> flags;
  dnnl::engine engine{dnnl::engine::kind::cpu, 0};

  Type input() const { return type == "f32" ? Type::f32 : type == "bf16" ? Type::bf16 : Type::s8; }
  Type output() const { return flags.count("narrow") ? input() : type == "i8" ? Type::s32 : Type::f32; }

  memory::desc matrix(memory::dim rows, memory::dim columns, Type element, bool transposed) const {
    if (batch == 1)
      return {{rows, columns}, element, transposed ? Tag::ba : Tag::ab};
    return {{batch, rows, columns}, element, transposed ? Tag::acb : Tag::abc};
  }

  memory load(const std::string &name, const memory::desc &layout) const {
    memory loaded(layout, engine);
    if (!std::ifstream(folder + "/" + name, std::ios::binary)
             .read(static_cast<char *>(loaded.get_data_handle()), layout.get_size()))
      throw std::runtime_error("cannot read " + name);
    return loaded;
  }
};

struct Layer {
  dnnl::matmul primitive;
  std::unordered_map<int, memory> arguments;
};

Layer makeLayer(const Problem &problem, int index, const memory &source, dnnl::stream &stream) {
  Layer layer;
  memory weights =
      problem.load("b" + std::to_string(index), problem.matrix(problem.k, problem.n, problem.input(),
                                                               problem.flags.count("transposed-b")));
  // Constant weights are packed ahead of time on both sides.
  memory::desc weightLayout = problem.flags.count("constant")
                                  ? memory::desc({problem.k, problem.n}, problem.input(), Tag::any)
                                  : weights.get_desc();
  memory::desc result = problem.matrix(problem.m, problem.n, problem.output(), false), bias;
  dnnl::primitive_attr attributes;
  if (problem.flags.count("bias-relu")) {
    bias = problem.matrix(1, problem.n, problem.output(), false);
    layer.arguments[DNNL_ARG_BIAS] = problem.load("bias" + std::to_string(index), bias);
    dnnl::post_ops relu;
#if DNNL_VERSION_MAJOR < 3
    relu.append_eltwise(1, dnnl::algorithm::eltwise_relu, 0, 0);
#else
    relu.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
#endif
    attributes.set_post_ops(relu);
  }
#if DNNL_VERSION_MAJOR < 3
  dnnl::matmul::primitive_desc plan({source.get_desc(), weightLayout, bias, result}, attributes,
                                    problem.engine);
#else
  dnnl::matmul::primitive_desc plan(problem.engine, source.get_desc(), weightLayout, bias, result,
                                    attributes);
#endif
  memory packed(plan.weights_desc(), problem.engine);
  dnnl::reorder(weights, packed).execute(stream, weights, packed);
  stream.wait();
  layer.primitive = dnnl::matmul(plan);
  layer.arguments[DNNL_ARG_SRC] = source;
  layer.arguments[DNNL_ARG_WEIGHTS] = packed;
  layer.arguments[DNNL_ARG_DST] = memory(result, problem.engine);
  return layer;
}

/// As `tilescope run --bench` does: the best of at least four calls and 0.3 seconds.
double bestSeconds(std::vector<Layer> &layers, dnnl::stream &stream) {
  auto now = [] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  };
  double best = 1e9, begin = now();
  for (int calls = 0; calls < 4 || now() - begin < 0.3; ++calls) {
    double start = now();
    for (Layer &layer : layers)
      layer.primitive.execute(stream, layer.arguments);
    stream.wait();
    best = std::min(best, now() - start);
  }
  return best;
}

} // namespace

int main(int argc, char **argv) try {
  if (argc == 2) {
    auto avx512 = static_cast<int>(dnnl::cpu_isa::avx512_core);
    return (static_cast<int>(dnnl::get_effective_cpu_isa()) & avx512) == avx512 ? 0 : 1;
  }
  if (argc < 8) {
    std::printf("oneDNN %d.%d", dnnl::version()->major, dnnl::version()->minor);
    return 0;
  }
  Problem problem{argv[1],            argv[2],
                  std::stol(argv[3]), std::stol(argv[4]),
                  std::stol(argv[5]), std::stol(argv[6]),
                  {argv + 8, argv + argc}};
  dnnl::stream stream(problem.engine);
  memory values = problem.load("a", problem.matrix(problem.m, problem.k, problem.input(), false));
  std::vector<Layer> layers;
  for (int index = 0; index < std::stoi(argv[7]); ++index) {
    layers.push_back(makeLayer(problem, index, values, stream));
    values = layers.back().arguments[DNNL_ARG_DST];
  }
  std::printf("%.9g\n", bestSeconds(layers, stream));
  std::ofstream(problem.folder + "/result", std::ios::binary)
      .write(static_cast<char *>(values.get_data_handle()), values.get_desc().get_size());
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

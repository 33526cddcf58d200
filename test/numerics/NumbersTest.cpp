// Tensors, .npy files, comparison, and the places of errors.
#include "core/numerics/Compare.h"
#include "core/numerics/ErrorPlaces.h"
#include "core/numerics/Npy.h"
#include "test/support/Test.h"
#include "viz/results/ResultsPicture.h"

#include <cmath>
#include <random>

using namespace tilescope;
using namespace tilescope::test;
using namespace std::string_literals;

namespace {

Tensor listOf(const std::vector<double> &values, ElementType type = ElementType::F32) {
  Tensor tensor = Tensor::zeros(type, {static_cast<int64_t>(values.size())});
  for (auto [offset, value] : llvm::enumerate(values))
    tensor.set(offset, value);
  return tensor;
}

Comparison compare(const Tensor &expected, const Tensor &actual, const Tolerance &tolerance = {},
                   const NamedTensor *exact = nullptr) {
  return compareTensors({{"", expected}, {"", actual}, exact}, tolerance);
}

std::string npyFile(const std::string &header, const std::string &data) {
  return "\x93NUMPY\x01\x00"s + static_cast<char>(header.size()) + '\0' + header + data;
}

/// A run whose one output is wrong where `isWrong` says.
ExecuteRequest::Answer wrongWhere(const Indices &shape,
                                  llvm::function_ref<bool(const Indices &)> isWrong) {
  Tensor expected = Tensor::zeros(ElementType::F32, shape), actual = expected;
  for (int64_t offset = 0; offset < actual.size(); ++offset)
    actual.set(offset, isWrong(actual.indicesOf(offset)) ? 1 + offset : 0);
  return {.execution = {.outputs = {{"result 0", actual}}},
          .reference = Execution{.outputs = {{"result 0", expected}}},
          .verdict = Verdict{.comparisons = {compare(expected, actual, {})}}};
}

std::string placesOf(const Layout &layout, const ExecuteRequest::Answer &answer) {
  return placeErrors(layout, answer.execution.outputs[0].tensor, answer.verdict->comparisons[0])
      .text;
}

} // namespace

TEST_CASE("tensor: narrow types round and wrap as the hardware does") {
  CHECK(listOf({257}, ElementType::BF16).at(0) == 256);
  CHECK(listOf({259}, ElementType::BF16).at(0) == 260);
  CHECK(listOf({1}, ElementType::F16).bitsAt(0) == 0x3c00);
  CHECK(std::isinf(listOf({70000}, ElementType::F16).at(0)));
  CHECK(listOf({200}, ElementType::I8).at(0) == -56);
  CHECK(listOf({-1}, ElementType::U8).textAt(0) == "255");
}

TEST_CASE("npy: any tensor comes back as it was saved") {
  std::mt19937 random(5);
  for (int type = 0; type <= static_cast<int>(ElementType::F64); ++type)
    for (const Indices &shape : {Indices{}, {0}, {7}, {2, 3, 5}}) {
      Tensor tensor = Tensor::zeros(static_cast<ElementType>(type), shape);
      std::ranges::generate(tensor.bytes, std::ref(random));
      std::string bytes = npyBytes(tensor);
      CHECK((bytes.size() - tensor.bytes.size()) % 64 == 0);
      CHECK(unwrap(parseNpy(bytes, tensor.type)) == tensor);
    }
}

TEST_CASE("npy: reads Fortran order and big-endian data, and refuses what is broken") {
  Tensor tensor =
      unwrap(parseNpy(npyFile("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }\n",
                              "\0\1\0\4\0\2\0\5\0\3\0\6"s)));
  CHECK(tensor.shape == Indices{2, 3});
  CHECK(tensor.bytes == listOf({1, 2, 3, 4, 5, 6}, ElementType::I16).bytes);
  CHECK_HOLDS(errorOf(parseNpy("1,2,3")), "not a .npy file");
  CHECK_HOLDS(
      errorOf(parseNpy(npyFile("{'descr': '|O', 'fortran_order': False, 'shape': (1,)}", ""))),
      "'|O'");
  CHECK_HOLDS(
      errorOf(parseNpy(npyFile(
          "{'descr': '<f4', 'fortran_order': False, 'shape': (4611686018427387904, 4)}", "abcd"))),
      "too few");
}

TEST_CASE("compare: NaN and infinity are compared, not skipped") {
  Comparison result = compare(listOf({NAN, NAN, 1, INFINITY, INFINITY, INFINITY, 0.0}),
                              listOf({-NAN, 1, NAN, INFINITY, -INFINITY, 3e38, -0.0}), {1, 1e30});
  using enum ElementVerdict;
  CHECK(result.elements == std::vector{Equal, Wrong, Wrong, Equal, Wrong, Wrong, Equal});
}

TEST_CASE("compare: the f64 result clears only what is at least as near to it") {
  NamedTensor wide{"", listOf({600, 600, 600, 10}, ElementType::F64)};
  Comparison result = compare(listOf({256, 256, 256, 10}), listOf({600, 250, 2000, 11}), {}, &wide);
  CHECK(result.moreAccurate == 1);
  CHECK(result.wrong == 3);
  CHECK(result.first->indices == Indices{1});
  CHECK(result.worst->actual == "2000");
}

TEST_CASE("compare: large integers are told apart") {
  Tensor a = listOf({0x1p60}, ElementType::I64), b = a;
  b.bytes[0] = 1;
  CHECK(compare(a, b, {}).wrong == 1);
}

TEST_CASE("errors: are placed by owner and by padded block") {
  Layout subgroups = unwrap(Layout::create(
      {8, 8}, {{"subgroup", {{2, 0, 4}, {2, 1, 4}}}, {"value", {{4, 0, 1}, {4, 1, 1}}}}));
  CHECK(placesOf(subgroups, wrongWhere({16, 8}, [](const Indices &at) {
                   return at[0] % 8 / 4 != at[1] / 4;
                 })) == "All are in subgroups 1 and 2");
  CHECK(placesOf(subgroups, wrongWhere({8, 8}, [](const Indices &) { return true; })).empty());
  Layout blocks = unwrap(Layout::create({10, 6}, {{"block row", {{3, 0, 4}}},
                                                  {"block column", {{2, 1, 4}}},
                                                  {"row", {{4, 0, 1}}},
                                                  {"column", {{4, 1, 1}}}}));
  CHECK(placesOf(blocks, wrongWhere({10, 6}, [](const Indices &at) {
                   return at[0] >= 8 || at[1] >= 4;
                 })) == "All are in padded blocks");
}

TEST_CASE("results: one wrong element shows at any size, and a click goes to its slice") {
  std::unique_ptr<viz::Picture> picture = viz::outputPicture(
      wrongWhere({2, 601, 603},
                 [](const Indices &at) { return at[1] == 333 && at[2] == 77 + at[0]; }),
      0);
  viz::View view = picture->initialView();
  viz::Scene scene = viz::drawWhole(*picture, view);
  auto isRed = [](const viz::Shape &shape) {
    const auto *box = std::get_if<viz::Box>(&shape);
    return box && box->fill == viz::Color(viz::Color::Danger) && box->rect.width < 8;
  };
  CHECK(llvm::count_if(scene.shapes(), isRed) == 1);
  CHECK_HOLDS(scene.allText(), "Worst [1, 333, 78]");
  picture->click(scene.areas()[1].hit, view);
  CHECK(view["index-0"] == 1);
  CHECK_HOLDS(picture->explain(*view.pinned, view).text, "result 0 [1, 333, 78]");
}

#include "core/base/Error.h"
#include "core/session/feeds/Decoder.h"
#include "core/session/feeds/LogStream.h"
#include "core/text/logs/LogImport.h"
#include "test/support/Cli.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/ConvertUTF.h"

#include <random>
#include <unistd.h>

using namespace tilescope;
using namespace tilescope::test;

namespace {

using Words = std::vector<std::string>;

/// Printed, it has lines that end in a blank, a list over several lines, and braces in a string.
constexpr llvm::StringLiteral unevenSource = R"(
func.func @sum(%a: tensor<5x3xf32>, %b: tensor<5xf32>) -> tensor<5xf32> attributes {note = "} {"} {
  %r = linalg.reduce ins(%a : tensor<5x3xf32>) outs(%b : tensor<5xf32>) dimensions = [1]
    (%x: f32, %y: f32) {
      %s = arith.addf %x, %y : f32
      %t = arith.addf %x, %y : f32
      %u = arith.mulf %s, %t : f32
      linalg.yield %u : f32
    }
  return %r : tensor<5xf32>
}
func.func @pick(%i: index, %x: i32) -> i32 {
  %r = scf.index_switch %i -> i32
  case 2 { %y = arith.muli %x, %x : i32
           scf.yield %y : i32 }
  default { scf.yield %x : i32 }
  return %r : i32
}
)";

std::string unevenLog(Words flags) {
  flags.insert(flags.begin(), {"mlir-opt", "--pass-pipeline=builtin.module(symbol-dce,func.func("
                                           "cse,cse,linalg-generalize-named-ops),convert-scf-to-cf,"
                                           "cse)"});
  // Threads would dump the functions in any order.
  if (!llvm::is_contained(flags, "--mlir-disable-threading"))
    flags.emplace_back("--mlir-disable-threading");
  Result tool = run(flags, unevenSource);
  REQUIRE(tool.status == 0);
  return tool.err + tool.out;
}

std::string paddingLog(Words flags) {
  flags.insert(flags.begin(), {"mlir-opt", sourcePath("samples/wrong_padding.mlir"), "--cse",
                               "--linalg-block-pack-matmul=block-factors=16,16,16"});
  return run(flags).err;
}

const Words bothDumps{"--mlir-print-ir-before-all", "--mlir-print-ir-after-all"};

using LineEdit = std::function<std::string(llvm::StringRef line, size_t number)>;

std::string eachLine(llvm::StringRef text, const LineEdit &edit) {
  std::string edited;
  size_t number = 0;
  for (llvm::StringRef line : llvm::split(text.drop_back(text.ends_with("\n")), '\n'))
    edited += edit(line, ++number) + "\n";
  return edited;
}

/// `format` takes the line's number, a time that grows, and a word that varies.
std::string prefixed(llvm::StringRef text, const char *format) {
  return eachLine(text, [&](llvm::StringRef line, size_t number) {
    std::string prefix =
        llvm::formatv(false, format, number, number * 0.37, number % 3 ? "INFO" : "WARNING");
    return line.empty() ? llvm::StringRef(prefix).rtrim().str() : prefix + line.str();
  });
}

constexpr std::array prefixes{"2031-07-09T23:59:{1:F7}Z ",
                              "41: ",
                              "#9 {1:F3} ",
                              "# | ",
                              "> > ",
                              ">",
                              "[{1,12:F6}] ",
                              "{0,6}\t",
                              "build.log:{0}:",
                              "E       ",
                              "[{2}] (job {0}) ",
                              "web_1  | ",
                              "\t",
                              "      ",
                              "+",
                              "Jul  9 07:00:{0} box cc[{0}]: ",
                              "\xE2\x94\x82 "};

/// All that the steps of a log hold, but for what was printed between the dumps.
std::string stepsOf(llvm::StringRef text) {
  auto log = std::make_shared<DumpLog>();
  log->append(llvm::MemoryBuffer::getMemBufferCopy(text));
  std::string all;
  for (const Step &step : unwrap(importLog(log, "log")).steps)
    all += formatText("{0} {1} changed={2} ops={3} diagnostics={4}\n{5}", step.name,
                      statusName(step.status), step.changed, step.ops, step.diagnostics.size(),
                      step.ir ? step.ir->text() : "");
  return all;
}

std::string withoutTrailing(llvm::StringRef text) {
  return eachLine(text, [](llvm::StringRef line, size_t) { return line.rtrim().str(); });
}

std::string firstDifference(llvm::StringRef text, llvm::StringRef expected) {
  auto [at, expectedAt] = std::mismatch(text.begin(), text.end(), expected.begin(), expected.end());
  if (at == text.end() && expectedAt == expected.end())
    return "";
  size_t from = std::max<ptrdiff_t>(at - text.begin() - 80, 0);
  return (text.substr(from, 160) + "\nand not\n" + expected.substr(from, 160)).str();
}

std::string gzipped(llvm::StringRef text) { return run({"gzip", "-c"}, text).out; }

std::string inZstd(llvm::StringRef text) {
  llvm::SmallVector<uint8_t> packed;
  llvm::compression::zstd::compress(llvm::arrayRefFromStringRef(text), packed);
  return llvm::toStringRef(packed).str();
}

std::string inUtf16(llvm::StringRef text, bool bigEndian = false) {
  llvm::SmallVector<llvm::UTF16> units;
  REQUIRE(llvm::convertUTF8ToUTF16String(("\xEF\xBB\xBF" + text).str(), units));
  std::string bytes;
  for (llvm::UTF16 unit : units)
    for (int shift : bigEndian ? std::array{8, 0} : std::array{0, 8})
      bytes += static_cast<char>(unit >> shift);
  return bytes;
}

std::string crashOutput(llvm::StringRef module, llvm::StringRef pipeline) {
  return ("python3: Fold.cpp:12: void fold(): Assertion `rank > 0' failed.\n" + module +
          "\n{-#\n  external_resources: {\n    mlir_reproducer: {\n      pipeline: \"" + pipeline +
          "\",\n      disable_threading: false,\n      verify_each: true\n    }\n  }\n#-}\n"
          "add.py:3:0: error: a pass has failed\n"
          "add.py:3:0: note: Pipeline failed while executing [`OwnFoldLoads` on 'own.func' "
          "operation: @k]\nRuntimeError: no kernel\n")
      .str();
}

} // namespace

TEST_CASE("pasted: prefixes, padding and indentation leave a log's steps as they are") {
  std::string log = unevenLog(GENERATE(
      Words(bothDumps), Words{"--mlir-print-ir-after-all"}, Words{"--mlir-print-ir-before-all"},
      Words{"--mlir-print-ir-after-all", "--mlir-print-debuginfo", "--mlir-print-ir-module-scope",
            "--mlir-disable-threading"}));
  REQUIRE(withoutTrailing(log) != log);
  std::string clean = stepsOf(log);
  for (const char *prefix : prefixes) {
    INFO(prefix);
    CHECK(stepsOf(prefixed(log, prefix)) == clean);
  }
  CHECK(stepsOf(eachLine(log, [](llvm::StringRef line, size_t) { return line.str() + "  "; })) ==
        clean);
  CHECK(stepsOf("It broke:\n\n```mlir\n" + log + "```\nAny idea?\n") == clean);
  CHECK(stepsOf("\033]0;title\a$ opt\r\n\033[?2004l\r" + log) == clean);
  CHECK(stepsOf(llvm::join(llvm::to_vector(llvm::split(log, '\n')), "\r")) == clean);

  std::mt19937 random(14);
  for (int round = 0; round < 60; ++round) {
    const std::string unit = std::array{"", " ", "\t", "    ", "\xC2\xA0\xC2\xA0"}[random() % 5];
    bool ragged = random() % 3 == 0, padded = random() % 2 == 0;
    std::string pasted = eachLine(log, [&](llvm::StringRef line, size_t) {
      std::string edited;
      for (size_t level = ragged ? random() % 4 : (line.size() - line.ltrim().size()) / 2; level--;)
        edited += unit;
      return edited + line.ltrim().str() + std::string(padded ? random() % 3 : 0, ' ');
    });
    for (size_t depth = random() % 3; depth--;)
      pasted = prefixed(pasted, prefixes[random() % prefixes.size()]);
    INFO("round " << round);
    std::string difference =
        firstDifference(stepsOf(pasted), padded ? withoutTrailing(clean) : clean);
    INFO(difference);
    CHECK(difference.empty());
  }
}

TEST_CASE("pasted: an inner brace at the margin does not end a dump") {
  std::string start =
      "// -----// IR Dump After CSE (cse) //----- //\nmodule {\n  func.func @f() {\n"
      "    return\n";
  CHECK(stepsOf(start + "}\nfunc.func private @g()\n}\n") ==
        stepsOf(start + "  }\n  func.func private @g()\n}\n"));
}

TEST_CASE("pasted: text before a header alone is not taken from the lines below it") {
  std::string log = unevenLog(bothDumps);
  std::string lead = GENERATE("compiling ", "#4 ", "I0709 12:00:01.5 dump.cc:31] ");
  CHECK(stepsOf(eachLine(log, [&](llvm::StringRef line, size_t) {
          return (line.contains("IR Dump") ? lead : "") + line.str();
        })) == stepsOf(log));
}

TEST_CASE("pasted: headers that a lit test expects or a string quotes do not make a log") {
  std::string source = R"(// CHECK: // -----// IR Dump After CSE (cse) //----- //
// CHECK: *** IR Dump After CSE ***
func.func @f() attributes {text = "*** IR Dump After CSE ***"} { return }
)";
  CHECK_HOLDS(run({"tilescope", "show", "-", "-p", "none"}, source).out, "func.func @f()");
  CHECK(tilescopeJson({"steps", "-"}, 0, source)["steps"].at(0)["status"].text() == "ok");
}

TEST_CASE("pasted: archives and UTF-16 open from a file, a pipe and a folder") {
  SKIP_UNLESS(!findProgram("gzip").empty(), "needs gzip");
  Scratch scratch;
  std::string log = paddingLog(bothDumps), pasted = prefixed(log, "#9 {1:F3} > ");
  std::string clean = tilescopeJson({"steps", "-"}, 0, log)["steps"].dump();
  for (const std::string &bytes :
       {gzipped(log), inZstd(pasted), inUtf16(log, true), gzipped(inUtf16(pasted)),
        gzipped(log.substr(0, 700)) + gzipped(log.substr(700))}) {
    CHECK(tilescopeJson({"steps", "-"}, 0, bytes)["steps"].dump() == clean);
    CHECK(tilescopeJson({"steps", scratch.write("log", bytes)})["steps"].dump() == clean);
  }
  CHECK(tilescopeJson({"check", "-"}, 1, gzipped(pasted))["first_wrong_step"].number() == 2);

  Scratch folder;
  paddingLog({bothDumps[0], bothDumps[1], "--mlir-print-ir-tree-dir=" + folder.path()});
  std::string tree = tilescopeJson({"steps", folder.path()})["steps"].dump();
  for (const std::string &file : filesBelow(folder.path())) {
    std::string name = file.substr(file.rfind('/') + 1);
    scratch.write(name + ".gz", gzipped(inUtf16(prefixed(readFile(file), "41: "))));
  }
  CHECK(tilescopeJson({"steps", scratch.path()})["steps"].dump() == tree);
}

TEST_CASE("pasted: decoding does not depend on where the bytes are cut") {
  SKIP_UNLESS(!findProgram("gzip").empty(), "needs gzip");
  std::string text =
      "a \xF0\x9F\x99\x82 \xC3\xA9\n" + std::string(600'000, 'x') + "\xF0\x9F\x99\x82";
  size_t part = GENERATE(1, 3, 4096);
  for (llvm::StringRef bytes :
       Words{gzipped(text), inZstd(text), inZstd(inUtf16(text, true)), inUtf16(text), text}) {
    std::string plain;
    std::unique_ptr<ByteSink> decoder = makeDecoder("input", [&](llvm::StringRef more) {
      plain += more;
      return llvm::Error::success();
    });
    for (; !bytes.empty(); bytes = bytes.substr(part))
      llvm::cantFail(decoder->write(bytes.take_front(part)));
    llvm::cantFail(decoder->finish());
    CHECK((plain == text));
  }
}

TEST_CASE("pasted: an archive that is cut short, damaged or too large is refused") {
  SKIP_UNLESS(!findProgram("gzip").empty(), "needs gzip");
  Scratch scratch;
  std::string log = paddingLog(bothDumps), damaged = gzipped(log);
  damaged[damaged.size() - 6] ^= 1;
  auto cut = [](const std::string &bytes) { return bytes.substr(0, bytes.size() - 3); };
  for (const auto &[bytes, message] : {std::pair(cut(gzipped(log)), "gzip archive ends early"),
                                       {cut(inZstd(log)), "zstd archive ends early"},
                                       {cut(inUtf16(log)), "UTF-16 text ends early"},
                                       {damaged, "damaged gzip archive"}}) {
    for (const Result &result : {run({"tilescope", "steps", "-"}, bytes),
                                 run({"tilescope", "steps", scratch.write("log", bytes)})}) {
      CHECK(result.status == 2);
      CHECK_HOLDS(result.err, message);
    }
  }
  std::string frame = inZstd(std::string(64 << 20, ' ')), huge;
  for (int count = 0; count < 129; ++count)
    huge += frame;
  CHECK_HOLDS(run({"tilescope", "steps", scratch.write("huge", huge)}).err, "limit of 8 GiB");
}

TEST_CASE("pasted: a prefixed log in UTF-16 shows its steps while its pipe is open") {
  std::string log = paddingLog(bothDumps), bytes = inUtf16(prefixed(log, "41: "));
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  REQUIRE(write(ends[1], bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size()));
  size_t shown = 0;
  LogStream("pipe").read(ends[0], -1, 60, [&](const std::shared_ptr<const DumpLog> &soFar) {
    shown = unwrap(importLog(soFar, "pipe", false)).steps.size();
    close(std::exchange(ends[1], -1));
  });
  close(ends[0]);
  CHECK(shown == 3);
}

TEST_CASE("pasted: IR in a Markdown fence keeps its RUN line and its line numbers") {
  std::string text = "It fails:\n```sh\nmlir-opt a.mlir\n```\n```\n// RUN: mlir-opt %s --cse\n"
                     "func.func @f() {\n  return\n}\n```\nThanks.\n";
  CHECK(tilescopeJson({"steps", "-"}, 0, text)["steps"].at(1)["name"].text() == "cse");
  text.replace(text.find("return"), 6, "retrun");
  CHECK_HOLDS(run({"tilescope", "steps", "-"}, text).err, "<stdin>:8:3");
}

TEST_CASE("pasted: carriage returns alone end the lines of IR") {
  std::string text = "// Nothing.\r// RUN: mlir-opt %s --cse\rfunc.func @f() {\r  return\r}\r";
  CHECK(tilescopeJson({"steps", "-"}, 0, text)["steps"].at(1)["name"].text() == "cse");
}

TEST_CASE("pasted: a compiler's crash output opens as its IR and pipeline") {
  Scratch scratch;
  std::string module = "#row = #own.row<4>\nmodule {\n  own.func @k(%p: !own.ptr<#row>) {\n"
                       "    own.return\n  }\n}\n";
  std::string output = crashOutput(module, "builtin.module(cse, own.func(own-fold-loads), sccp)");
  for (const std::string &text : {output, prefixed(output, prefixes[0])}) {
    std::string file = scratch.write("crash.log", text);
    Json steps = tilescopeJson({"steps", file}, 1)["steps"];
    REQUIRE(steps.size() == 4);
    CHECK(steps.at(1)["status"].text() == "skipped");
    CHECK(steps.at(2)["name"].text() == "own-fold-loads");
    CHECK(steps.at(2)["status"].text() == "crashed");
    CHECK(run({"tilescope", "show", file, "--step", "0"}).out == module);
  }

  std::string stock = crashOutput(run({"mlir-opt"}, unevenSource).out, "builtin.module(cse)");
  CHECK(run({"tilescope", "show", "-"}, stock).out == run({"mlir-opt", "--cse"}, unevenSource).out);
}

TEST_CASE("pasted: an empty input says so") {
  Scratch scratch;
  for (const std::string &bytes : Words{"", " \r\n\t\n", "\xEF\xBB\xBF", inUtf16("\n"), inZstd("")})
    for (const Result &result : {run({"tilescope", "check", "-"}, bytes),
                                 run({"tilescope", "steps", scratch.write("a.mlir", bytes)})}) {
      CHECK(result.status == 2);
      CHECK_HOLDS(result.err, "is empty");
    }
}

// `find` against grep, on the log of a whole pipeline.
#include "test/bench/Bench.h"
#include "test/bench/LargeLog.h"

#include "llvm/ADT/StringExtras.h"

namespace tilescope {
namespace {

using namespace test;

llvm::Error measure(const std::string &log, const std::string &job, const std::string &regex) {
  Result ours, theirs;
  Row row{"find " + job + " in a 150 MB log", "grep -nE", {}, {}, 1 / 2.0};
  if (llvm::Error error = interleave(
          row, 7, [&] { return (ours = run({"tilescope", "find", log, regex})).seconds; },
          [&] { return (theirs = run({"grep", "-nE", regex, log})).seconds; }))
    return error;
  if (ours.status != 0 || theirs.status != 0)
    return makeError("the search for {0} failed: {1}{2}", regex, ours.err, theirs.err);
  llvm::StringRef lastLine = llvm::StringRef(theirs.out).rtrim().rsplit('\n').second;
  if (!llvm::StringRef(ours.out).contains(lastLine.split(':').second.trim()))
    return makeError("find misses a line that grep has for {0}", regex);
  printRow(row);
  return llvm::Error::success();
}

llvm::Error measureFinding() {
  Scratch scratch;
  std::string log = writeLog(scratch, 150);
  for (auto [job, regex] :
       {std::pair("a rare name", "func @f17\\("), std::pair("a word on most lines", "llvm"),
        std::pair("two common ops", "(arith|llvm)\\.(mulf|fmul)"),
        std::pair("a pattern without words", "[0-9]{2}x[3-4][0-9]x[a-f]")})
    if (llvm::Error error = measure(log, job, regex))
      return error;
  return llvm::Error::success();
}

Registered<Benchmark> registration({"find", measureFinding});

} // namespace
} // namespace tilescope

#include "core/engine/reduce/Search.h"

#include "core/engine/Loading.h"
#include "core/engine/reduce/Edits.h"
#include "core/text/OpCount.h"

#include "llvm/Support/Threading.h"
#include "llvm/Support/xxhash.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Verifier.h"

#include <deque>

namespace tilescope {
namespace {

std::pair<size_t, size_t> sizeOf(const Specimen &specimen) {
  size_t ops = 0;
  specimen.module.get().walk([&](mlir::Operation *) { ++ops; });
  return {specimen.passes.size(), ops};
}

/// The reductions that combine nothing with their accumulators, and so are none.
size_t hollowReductions(const Specimen &specimen) {
  size_t count = 0;
  specimen.module.get().walk([&](mlir::linalg::LinalgOp op) {
    auto isCombined = [&](mlir::Value sum) {
      return llvm::any_of(sum.getUsers(), [](mlir::Operation *user) { return !user->use_empty(); });
    };
    count += op.getNumReductionLoops() > 0 && llvm::none_of(op.getRegionOutputArgs(), isCombined);
  });
  return count;
}

uint64_t fingerprintOf(const Specimen &specimen, const std::string &text, bool withData) {
  return llvm::xxh3_64bits(text + pipelineText(specimen.passes) +
                           (withData ? encode(specimen.failing) : ""));
}

} // namespace

Search::Attempt Search::attempt(const Edit &edit, Size before, Reach reach) {
  Specimen &specimen = exhibit.specimen;
  size_t hollowBefore = hollowReductions(specimen);
  edit();
  if (sizeOf(specimen) > before || mlir::failed(mlir::verify(*specimen.module)))
    return {};
  // Any padding or reordering changes a hollow reduction's result, which is another cause.
  if (exhibit.sighting.witness && hollowReductions(specimen) > hollowBefore)
    return {};
  std::string text = specimen.text();
  Attempt result{fingerprintOf(specimen, text, reach == Reach::Data)};
  if (seen.contains(result.fingerprint))
    return result;
  specimen.refitData(target);
  result.examined = true;
  result.sighting = examiner.examine(specimen, text, exhibit.symptom,
                                     reach == Reach::Data ? &exhibit.sighting.output : nullptr);
  // An option that changes the output may well lead to another fault.
  if (reach == Reach::Options && result.sighting &&
      result.sighting->output != exhibit.sighting.output)
    result.sighting.reset();
  if (result.sighting && confirm) {
    exhibit.sighting = *result.sighting;
    if (!confirm())
      result.sighting.reset();
  }
  return result;
}

bool Search::tryAll(const char *what, llvm::function_ref<Edits(Specimen &)> propose, Reach reach) {
  size_t cores = llvm::hardware_concurrency().compute_thread_count();
  Specimen &specimen = exhibit.specimen;
  bool keptAny = false;
  // After an edit is kept the list is made anew, and those before its place are left for the next
  // round.
  for (size_t next = 0;;) {
    Edits edits = propose(specimen);
    if (next >= edits.size())
      return keptAny;
    // An edit may make a loop endless, and a smaller program need not be waited for as long.
    double &patience = exhibit.symptom.checkSeconds;
    patience = std::min(patience, 1 + 3 * exhibit.sighting.checkSeconds);
    std::string text = specimen.text();
    seen.insert(fingerprintOf(specimen, text, reach == Reach::Data));
    Size before = sizeOf(specimen);
    uint64_t ops = countOps(text);
    std::deque<Forked<Attempt>> started;
    std::optional<Sighting> sighting;
    while (!sighting && next < edits.size()) {
      std::vector<StepExecution *> running;
      for (Forked<Attempt> &fork : started)
        if (!fork.ended())
          running.push_back(&fork);
      std::string activity = formatText("{0}: {1} ops after {2} tries", what, ops, tries);
      if (size_t last = next + started.size();
          running.size() < cores && last < edits.size() && started.size() < 4 * cores) {
        started.emplace_back(*specimen.module, forks,
                             [&] { return attempt(edits[last], before, reach); });
      } else if (!started.front().ended()) {
        StepExecution::awaitAny(running, activity);
      } else {
        Attempt result = started.front().result(activity).value_or(Attempt());
        started.pop_front();
        seen.insert(result.fingerprint);
        tries += result.examined;
        sighting = std::move(result.sighting);
        next += sighting ? 0 : 1;
      }
    }
    if (!sighting)
      return keptAny;
    started.clear();
    edits[next]();
    specimen.adopt(sighting->witness ? std::optional(sighting->witness->failing) : std::nullopt);
    exhibit.sighting = std::move(*sighting);
    keptAny = true;
    improved();
  }
}

Edits Search::advanceEdits() {
  Specimen &specimen = exhibit.specimen;
  Edits edits;
  for (size_t count = std::max<size_t>(specimen.passes.size(), 1) - 1; count > 0; count /= 2)
    edits.emplace_back([this, &specimen, count] {
      llvm::ArrayRef passes(specimen.passes);
      ToolRun run = examiner.tool.run(specimen.textWithLocations(), passes.take_front(count),
                                      exhibit.symptom.limitSeconds + 10,
                                      {"--mlir-print-op-generic", "--mlir-print-debuginfo"});
      std::optional<LoadedModule> loaded =
          llvm::expectedToOptional(loadModule(*specimen.module->getContext(), {"", run.out}));
      if (!run.succeeded() || !loaded)
        return;
      specimen.module = std::move(loaded->module);
      specimen.passes = passes.drop_front(count).vec();
      specimen.adopt(specimen.failing);
    });
  return edits;
}

bool Search::cutOps() {
  bool cutAny = false;
  for (unsigned depth = 0;; ++depth) {
    size_t count = opsAtDepth(*exhibit.specimen.module, depth).size();
    if (count == 0)
      return cutAny;
    do {
      size_t left = opsAtDepth(*exhibit.specimen.module, depth).size();
      count = (std::min(count, std::max<size_t>(left, 1)) + 1) / 2;
      cutAny |= tryAll("Cutting out ops",
                       [&](Specimen &specimen) { return cutEdits(specimen, depth, count); });
    } while (count > 1);
  }
}

void Search::shrink(llvm::ArrayRef<uint32_t> lines) {
  seen.clear();
  // An op that is left unlowered is the whole pipeline's fault.
  bool pipelineIsFixed = exhibit.symptom.kind == FindingKind::Unlowered;
  auto shrinkPipeline = [&] {
    if (pipelineIsFixed)
      return false;
    // Crashes and errors tell their pass by themselves, and wrong numbers only by its place.
    bool keepLast = exhibit.sighting.witness.has_value();
    bool dropped = tryAll("Dropping passes",
                          [&](Specimen &specimen) { return passEdits(specimen, keepLast); });
    return tryAll("Starting later", [&](Specimen &) { return advanceEdits(); }) || dropped;
  };
  shrinkPipeline();
  tryAll("Slicing round the op at fault",
         [&](Specimen &specimen) { return sliceEdits(specimen, lines); });
  const std::pair<const char *, Edits (*)(Specimen &)> finer[] = {
      {"Dropping loops and branches", controlEdits},
      {"Dropping values", valueEdits},
      {"Shrinking shapes", extentEdits},
      {"Bypassing ops", bypassEdits},
      {"Shrinking numbers", numberEdits},
      {"Dropping dimensions", rankEdits},
      {"Dropping attributes", attributeEdits},
      {"Tidying", tidyEdits}};
  for (bool again = true; again;) {
    again = cutOps();
    for (auto [what, propose] : finer)
      again |= tryAll(what, propose);
    again |= shrinkPipeline();
    again |= !pipelineIsFixed && tryAll("Dropping options", optionEdits, Reach::Options);
  }
  tryAll("Shrinking the data", dataEdits, Reach::Data);
}

} // namespace tilescope

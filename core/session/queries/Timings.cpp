#include "core/session/queries/Timings.h"

#include "core/base/WriteWhole.h"
#include "core/protocol/StoredJson.h"
#include "core/session/queries/Verdicts.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <set>

namespace tilescope {
namespace {

constexpr size_t versionsShown = 8, versionsKept = 24, mostLines = 2000, longestChange = 200;

/// Empty where the input is no file, or there is no cache.
std::string cachePathOf(const Run &run) {
  llvm::SmallString<128> file, folder;
  if (llvm::sys::fs::real_path(run.options().path, file) || !llvm::sys::fs::is_regular_file(file) ||
      !llvm::sys::path::cache_directory(folder) || !llvm::sys::path::is_absolute(folder))
    return "";
  llvm::sys::path::append(folder, "tilescope", "timings", digestOf(file) + ".json");
  return folder.str().str();
}

/// A cache that cannot be written stops nothing.
void writeCache(const Timings &timings, const Run &run) {
  std::string path = cachePathOf(run);
  if (!path.empty() && !llvm::sys::fs::create_directories(llvm::sys::path::parent_path(path), true,
                                                          llvm::sys::fs::owner_all))
    llvm::consumeError(writeWhole(path, formatText("{0}", toJson(timings))));
}

Timings parseTimings(llvm::StringRef json) {
  Timings timings = fromStored<Timings>(parseStoredObject(json).value_or(llvm::json::Object()));
  std::erase_if(timings.entries, [](const Timings::Entry &entry) {
    return entry.timing.seconds.value_or(1) <= 0 || entry.program.empty();
  });
  return timings;
}

bool areComparable(const Provenance &one, const Provenance &other) {
  return one.data == other.data && one.machine == other.machine && one.features == other.features;
}

/// The lines of the input that say something, without their indentation.
std::vector<llvm::StringRef> linesOf(const Run &run) {
  llvm::StringRef text = run.trace().program.source.bytes;
  std::vector<llvm::StringRef> lines;
  for (llvm::StringRef line : llvm::split(isBytecode(text) ? "" : text, '\n'))
    if (line = line.trim(); line.size() > 1 && !line.starts_with("//") && lines.size() < mostLines)
      lines.push_back(line);
  return lines;
}

uint32_t digestOfLine(llvm::StringRef line) { return llvm::xxh3_64bits(line) >> 33; }

std::string describeChange(const Timings::Entry &before, const Timings::Entry &entry,
                           llvm::ArrayRef<llvm::StringRef> lines) {
  if (before.pipeline != entry.pipeline)
    return "-p " + entry.pipeline;
  std::set<uint32_t> known(before.lines.begin(), before.lines.end());
  std::vector<llvm::StringRef> added;
  llvm::copy_if(lines, std::back_inserter(added),
                [&](llvm::StringRef line) { return !known.contains(digestOfLine(line)); });
  // What is in a region says more than the line that opens it, and an op more than its types.
  std::ranges::stable_partition(added, [](llvm::StringRef line) { return !line.ends_with("{"); });
  if (!added.empty()) {
    llvm::StringRef line = added.front();
    if (line.starts_with("%") && line.contains(" = "))
      line = line.split(" = ").second;
    line.consume_front("transform.");
    return llvm::json::fixUTF8(line.split(" : ").first.take_front(longestChange));
  }
  return entry.lines.size() < before.lines.size() ? "lines taken out" : "lines moved or repeated";
}

} // namespace

Timings Timings::of(const Run &run) {
  if (auto file = llvm::MemoryBuffer::getFile(cachePathOf(run)))
    return parseTimings((*file)->getBuffer());
  auto kept = run.trace().kept.find(timingsKey);
  return kept == run.trace().kept.end() ? Timings() : parseTimings(kept->second);
}

void Timings::add(const Run &run, const Provenance &provenance,
                  const ProfileRequest::Answer &answer) {
  const Profile &profile = answer.profile;
  std::vector<llvm::StringRef> lines = linesOf(run);
  Entry entry{{.version = 1, .seconds = profile.seconds, .reason = profile.reason()},
              provenance,
              digestOfStep(run.trace(), run.trace().lastGoodStep()),
              run.trace().choice.text};
  llvm::transform(lines, std::back_inserter(entry.lines), digestOfLine);
  if (answer.gflops() > 0)
    entry.timing.gflops = answer.gflops();

  auto isAlike = [&](const Entry &other) { return areComparable(other.provenance, provenance); };
  auto same = llvm::find_if(entries, [&](const Entry &other) {
    return isAlike(other) && other.program == entry.program;
  });
  if (same != entries.end()) {
    std::tie(entry.timing.version, entry.timing.change) =
        std::pair(same->timing.version, same->timing.change);
    entries.erase(same);
  } else {
    for (const Entry &other : llvm::make_filter_range(entries, isAlike)) {
      entry.timing.version = std::max(entry.timing.version, other.timing.version + 1);
      entry.timing.change = describeChange(other, entry, lines);
    }
  }
  entries.push_back(std::move(entry));
  entries.erase(entries.begin(), entries.end() - std::min(entries.size(), versionsKept));
  writeCache(*this, run);
}

void Timings::withdraw(const Run &run) {
  std::string program = digestOfStep(run.trace(), run.trace().lastGoodStep());
  for (Entry &entry : entries)
    if (entry.program == program && entry.timing.seconds) {
      entry.timing.seconds = entry.timing.gflops = std::nullopt;
      entry.timing.reason = foundWrongText;
      writeCache(*this, run);
    }
}

std::vector<Timing> Timings::comparableWith(const Provenance &now) const {
  std::vector<Timing> timings;
  for (const Entry &entry : entries)
    if (areComparable(entry.provenance, now))
      timings.push_back(entry.timing);
  timings.erase(timings.begin(), timings.end() - std::min(timings.size(), versionsShown));
  return timings;
}

ProfileRequest profileRequest(const Run &run, const RunSettings &settings, StepRef step) {
  ExecuteRequest plain = executeRequest(run, settings, std::move(step), {});
  return {plain.step, plain.settings};
}

LadderRequest ladderRequest(const Run &run, const RunSettings &settings) {
  return {executeRequest(run, settings, {}, {}).settings, checkRequest(run, settings)};
}

ProfileRequest::Answer withoutSpeed(ProfileRequest::Answer answer) {
  answer.profile.seconds.reset();
  answer.profile.whyNoSpeed = foundWrongText;
  answer.peakGflops = 0;
  return answer;
}

} // namespace tilescope

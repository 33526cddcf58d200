#include "core/engine/traffic/Recorder.h"

#include "core/base/Wire.h"
#include "core/engine/execute/StepExecution.h"

#include <cstdlib>

namespace tilescope::traffic {

Recorder::Recorder(Plan given, llvm::ArrayRef<CacheLevel> caches, Operands operands,
                   const FilmRequest *film)
    : plan(std::move(given)), operands(std::move(operands)),
      traffic{.caches = caches, .loops = plan.loops, .bufferized = plan.bufferized}, model(caches),
      space(model, plan.allocators), loops(plan.loops.size()) {
  // For what an emulator reports before any site has run.
  current = plan.sites.size();
  plan.sites.emplace_back();
  sites.resize(plan.sites.size(), {&noBlock});
  if (film)
    camera.emplace(*film, plan.loops, model, space);
}

void Recorder::enter(size_t site) {
  current = site;
  sites[site].ran = true;
  lastLine.reset();
}

Block &Recorder::blockOf(SiteState &site, uint64_t address) {
  if (site.block->holds(address))
    return *site.block;
  site.block = &space.blockAt(address);
  if (uint32_t id = site.block->buffer->facts.id; !llvm::is_contained(site.buffers, id))
    site.buffers.push_back(id);
  return *site.block;
}

void Recorder::access(uint64_t address, int64_t bytes) {
  SiteState &site = sites[current];
  const uint64_t lineBytes = model.lineBytes();
  while (bytes > 0) {
    Block &block = blockOf(site, address);
    uint64_t at = block.inModel(address), line = at & ~(lineBytes - 1);
    auto piece = int64_t(
        std::min({uint64_t(bytes), line + lineBytes - at, block.start + block.bytes - address}));
    std::optional<size_t> levelsMissed;
    if (std::exchange(lastLine, line) == line) {
      model.extend(at, piece);
    } else {
      levelsMissed = model.access(at, piece, block.buffer->tally);
      ++site.accesses;
    }
    if (camera && camera->isRecording())
      camera->see(block, address - block.start, piece, levelsMissed);
    address += piece;
    bytes -= piece;
  }
}

void Recorder::countTurns(uint32_t loop, int64_t turns, int64_t first, int64_t last) {
  TracedLoop &traced = traffic.loops[loop];
  traced.least = traced.turns ? std::min(traced.least, first) : first;
  traced.greatest = traced.turns ? std::max(traced.greatest, last) : last;
  traced.turns += turns;
  loops[loop] = {traced.turns, last};
}

void Recorder::beginTurn(uint32_t loop, int64_t value) {
  countTurns(loop, 1, value, value);
  if (camera && !camera->beginTurn(loop, loops)) {
    finished();
    std::_Exit(0);
  }
}

void Recorder::turn(uint32_t loop, int64_t value) {
  // Lanes in lockstep each report the turn that they make together.
  if (thread.lane == 0 || value != loops[loop].value)
    beginTurn(loop, value);
}

bool Recorder::sweepAtOnce(size_t firstSite, llvm::ArrayRef<Swept> accesses, int64_t turns) {
  if (camera && camera->isRecording())
    return false;
  llvm::SmallVector<CacheModel::Stream, 16> streams;
  for (auto [index, swept] : llvm::enumerate(accesses)) {
    Block &block = blockOf(sites[firstSite + index], swept.address);
    uint64_t last = swept.address + (turns - 1) * swept.strideBytes;
    if (!block.holds(last) || !block.holds(std::max(last, swept.address) + swept.bytes - 1))
      return false;
    streams.push_back(
        {block.inModel(swept.address), swept.strideBytes, swept.bytes, &block.buffer->tally});
  }
  model.sweep(streams, turns);
  for (auto [index, stream] : llvm::enumerate(streams))
    sites[firstSite + index].accesses += stream.accesses;
  return true;
}

void Recorder::sweep(uint32_t loop, int64_t from, int64_t to, int64_t step, size_t firstSite,
                     llvm::ArrayRef<Swept> accesses) {
  if (to <= from || step <= 0)
    return;
  int64_t turns = llvm::divideCeilSigned(to - from, step);
  beginTurn(loop, from);
  countTurns(loop, turns - 1, from, from + (turns - 1) * step);
  if (sweepAtOnce(firstSite, accesses, turns))
    return;
  for (int64_t turn = 0; turn < turns; ++turn)
    for (auto [index, swept] : llvm::enumerate(accesses)) {
      enter(firstSite + index);
      access(swept.address + turn * swept.strideBytes, swept.bytes);
    }
}

void Recorder::enterKernel(uint32_t workgroupLoop) {
  if (std::exchange(kernelLoop, workgroupLoop) == workgroupLoop)
    return;
  beginTurn(workgroupLoop, thread.workgroup);
  beginTurn(workgroupLoop + 1, thread.subgroup);
}

void Recorder::switchedTo(int64_t workgroup, int64_t subgroup, int64_t lane) {
  DeviceThread before = std::exchange(thread, {workgroup, subgroup, lane});
  if (!kernelLoop || (before.workgroup == workgroup && before.subgroup == subgroup))
    return;
  if (before.workgroup != workgroup)
    beginTurn(*kernelLoop, workgroup);
  beginTurn(*kernelLoop + 1, subgroup);
}

void Recorder::leftDevice() {
  kernelLoop.reset();
  thread = {};
}

void Recorder::placed(const Argument &argument) {
  auto bytes = int64_t(argument.memory.size());
  int64_t elements = bytes / argument.elementBytes;
  std::vector<int64_t> shape = argument.shape.vec();
  bool isDense =
      llvm::product_of(shape) == elements && llvm::is_sorted(argument.strides, std::greater());
  if (!isDense && elements > 0 && !shape.empty()) {
    // As it lies in memory, gaps and all.
    int64_t pitch = std::max<int64_t>(*llvm::max_element(argument.strides), 1);
    shape = {llvm::divideCeilSigned(elements, pitch), pitch};
  }
  Buffer &buffer = space.addBuffer({Storage::Argument, argument.name.str()});
  space.allocate(buffer, reinterpret_cast<uint64_t>(argument.memory.data()), bytes,
                 argument.elementBytes, shape);
  buffer.facts.shape = shape;
}

void Recorder::touched(const MemoryRows &rows, bool isStore) {
  sites[current].wasSeen = true;
  plan.sites[current].isStore = isStore;
  auto start = reinterpret_cast<uint64_t>(rows.start);
  if (rows.rowBytes <= 0 || rows.rows <= 0)
    return;
  for (int64_t row = 0; row < rows.rows; ++row)
    access(start + row * rows.pitchBytes, rows.rowBytes);
  uint64_t last = start + (rows.rows - 1) * rows.pitchBytes + rows.rowBytes - 1;
  if (Block &block = *sites[current].block;
      camera && camera->isRecording() && rows.rows > 1 && block.holds(start))
    camera->seeTile(block, start - block.start, last - block.start);
}

void Recorder::movedTiles(const TileWork &work, bool isStore) {
  lastLine.reset();
  (isStore ? traffic.tiles.stores : traffic.tiles.loads).add(work);
  if (camera && camera->isRecording())
    (isStore ? camera->tiles().stores : camera->tiles().loads).add(work);
}

void Recorder::multipliedTiles(const TileWork &work) {
  traffic.tiles.multiplies.add(work);
  if (camera && camera->isRecording())
    camera->tiles().multiplies.add(work);
}

StepTraffic Recorder::summarize() {
  traffic.buffers = space.settle();
  traffic.levels.resize(traffic.caches.size());
  for (const BufferTraffic &buffer : traffic.buffers)
    for (auto [total, own] : llvm::zip(traffic.levels, buffer.levels)) {
      total.accesses += own.accesses;
      total.misses += own.misses;
      total.fetchedBytes += own.fetchedBytes;
      total.usedBytes += own.usedBytes;
    }
  std::vector<Use> uses;
  for (auto [site, state] : llvm::zip(plan.sites, sites)) {
    if (state.ran && !state.wasSeen && !site.foreignOp.empty())
      traffic.uncounted.push_back(site.foreignOp);
    for (uint32_t buffer : state.buffers)
      uses.push_back({site.loop, buffer, site.isStore});
    for (std::optional<uint32_t> loop = site.loop; loop; loop = traffic.loops[*loop].parent) {
      TracedLoop &around = traffic.loops[*loop];
      around.accesses += state.accesses;
      for (uint32_t buffer : state.buffers)
        if (!llvm::is_contained(around.buffers, buffer))
          around.buffers.push_back(buffer);
    }
  }
  assignRoles(traffic.buffers, uses, traffic.loops, operands);
  return std::move(traffic);
}

void Recorder::finished() {
  StepExecution::report(camera ? encode(camera->finish()) : encode(summarize()));
}

} // namespace tilescope::traffic

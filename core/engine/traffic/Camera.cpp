#include "core/engine/traffic/Camera.h"

namespace tilescope::traffic {

constexpr size_t mostTilesShown = 256;

Camera::Camera(const FilmRequest &film, llvm::ArrayRef<TracedLoop> loops, const CacheModel &model,
               AddressSpace &space)
    : film(film), model(model), space(space), places(loops.size(), Place::OtherNest) {
  for (std::optional<uint32_t> loop = film.shot.loop(); loop; loop = loops[*loop].parent)
    places[*loop] = Place::Around;
  for (auto [place, loop] : llvm::zip(places, loops))
    if (place == Place::OtherNest && loop.parent && places[*loop.parent] != Place::OtherNest)
      place = Place::Beside;
  for (const BufferTraffic &buffer : film.shot.sheets) {
    Sheet sheet(buffer);
    llvm::BitVector blank(sheet.cells());
    exposures.push_back({&buffer, sheet, blank, blank, blank});
  }
}

bool Camera::beginTurn(uint32_t loop, llvm::ArrayRef<NestFrame::LoopState> states) {
  bool isPlayed = loop == film.shot.loop();
  if (!awaitsTurn && places[loop] != Place::Beside) {
    closeFrame();
    if (int64_t(frames.size()) >= film.count)
      return false;
    if (places[loop] == Place::Around)
      openFrame(states[film.shot.loop()].turnsBegun - isPlayed);
  }
  if (isPlayed) {
    awaitsTurn = false;
    if (recording)
      for (uint32_t member : film.shot.nest)
        frame.loops.push_back(states[member]);
  }
  return true;
}

void Camera::openFrame(int64_t turn) {
  awaitsTurn = true;
  recording = turn >= film.first && (turn - film.first) % film.stride == 0;
  if (recording)
    frame = {turn};
}

Camera::Exposure *Camera::exposureOf(const Block &block) {
  for (Exposure &exposure : exposures)
    if (exposure.buffer->id == block.buffer->facts.id)
      return &exposure;
  return nullptr;
}

void Camera::Exposure::mark(llvm::BitVector &marks, uint64_t offset, int64_t bytes) const {
  uint64_t first = offset / buffer->elementBytes;
  uint64_t end = std::min<uint64_t>((offset + bytes - 1) / buffer->elementBytes + 1, marks.size());
  if (first < end)
    marks.set(first, end);
}

void Camera::see(const Block &block, uint64_t offset, int64_t bytes,
                 std::optional<size_t> levelsMissed) {
  bool reaches = levelsMissed >= film.shot.level, misses = levelsMissed > film.shot.level;
  frame.accesses += reaches;
  frame.misses += misses;
  Exposure *exposure = exposureOf(block);
  if (!exposure)
    return;
  exposure->frame.accesses += reaches;
  exposure->mark(exposure->touched, offset, bytes);
  if (!misses)
    return;
  ++exposure->frame.misses;
  int64_t lineBytes = model.lineBytes(film.shot.level);
  exposure->mark(exposure->missed, offset, bytes);
  exposure->mark(exposure->fetched, offset & ~(lineBytes - 1), lineBytes);
}

void Camera::seeTile(const Block &block, uint64_t firstOffset, uint64_t lastOffset) {
  Exposure *exposure = exposureOf(block);
  if (!exposure || exposure->frame.tiles.size() >= mostTilesShown)
    return;
  int64_t elementBytes = exposure->buffer->elementBytes;
  CellRect tile = exposure->sheet.between(int64_t(firstOffset) / elementBytes,
                                          int64_t(lastOffset) / elementBytes);
  if (!llvm::is_contained(exposure->frame.tiles, tile))
    exposure->frame.tiles.push_back(tile);
}

SheetFrame Camera::develop(Exposure &exposure) {
  const Sheet &sheet = exposure.sheet;
  llvm::BitVector cached(sheet.cells());
  int64_t lineBytes = model.lineBytes(film.shot.level);
  if (const Block *block = space.buffer(exposure.buffer->id).latest)
    for (uint64_t offset = 0; offset < block->capacity; offset += lineBytes)
      if (model.holds(film.shot.level, block->base + offset))
        exposure.mark(cached, offset, lineBytes);
  SheetFrame shown = std::exchange(exposure.frame, {});
  shown.rows = sheet.rows();
  shown.columns = sheet.columns();
  shown.cached = sheet.cover(cached);
  for (auto [marks, rects] :
       {std::pair(&exposure.touched, &shown.touched), std::pair(&exposure.missed, &shown.missed),
        std::pair(&exposure.fetched, &shown.fetched)}) {
    *rects = sheet.cover(*marks);
    marks->reset();
  }
  return shown;
}

void Camera::closeFrame() {
  if (!std::exchange(recording, false))
    return;
  for (Exposure &exposure : exposures)
    frame.sheets.push_back(develop(exposure));
  frame.missesSoFar = space.missesAt(film.shot.level);
  frames.push_back(std::move(frame));
}

std::vector<NestFrame> Camera::finish() {
  if (!awaitsTurn)
    closeFrame();
  return std::move(frames);
}

} // namespace tilescope::traffic

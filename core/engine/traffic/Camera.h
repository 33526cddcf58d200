#pragma once

#include "core/engine/traffic/AddressSpace.h"
#include "core/numerics/Sheet.h"
#include "core/protocol/requests/TrafficRequest.h"

namespace tilescope::traffic {

/// Records the turns that a film asks for. The others cost it nothing.
class Camera {
public:
  Camera(const FilmRequest &film, llvm::ArrayRef<TracedLoop> loops, const CacheModel &model,
         AddressSpace &space);

  /// `states` already counts this turn. False once the film is complete.
  bool beginTurn(uint32_t loop, llvm::ArrayRef<NestFrame::LoopState> states);
  bool isRecording() const { return recording; }

  /// `levelsMissed` is absent for more bytes of the access before.
  void see(const Block &block, uint64_t offset, int64_t bytes, std::optional<size_t> levelsMissed);
  void seeTile(const Block &block, uint64_t firstOffset, uint64_t lastOffset);
  TileCounts &tiles() { return frame.tiles; }

  std::vector<NestFrame> finish();

private:
  enum class Place : uint8_t { OtherNest, Beside, Around };
  struct Exposure {
    const BufferTraffic *buffer;
    Sheet sheet;
    llvm::BitVector touched, missed, fetched;
    SheetFrame frame;

    void mark(llvm::BitVector &marks, uint64_t offset, int64_t bytes) const;
  };
  Exposure *exposureOf(const Block &block);
  void openFrame(int64_t turn);
  void closeFrame();
  SheetFrame develop(Exposure &exposure);

  const FilmRequest &film;
  const CacheModel &model;
  AddressSpace &space;
  /// Where each loop stands to the played one, which is around itself.
  std::vector<Place> places;
  std::vector<Exposure> exposures;

  /// A frame opens with the loops around its turn, before that turn has begun.
  bool awaitsTurn = false, recording = false;
  NestFrame frame;
  std::vector<NestFrame> frames;
};

} // namespace tilescope::traffic

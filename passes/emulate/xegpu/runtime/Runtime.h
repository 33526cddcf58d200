// What a simulated kernel calls. The lowering writes all that it knows of an op at compile time
// into a constant `Site`, and passes vectors and descriptors by address, densely and in row-major
// order. The facts about lanes come from Intel's SPIR-V and OpenCL extensions for 2D block I/O and
// for matrix multiply-accumulate.
#pragma once

#include <cstdint>

namespace tilescope::simulator {

/// The size of a subgroup that uses Xe's own ops, and the most that any other may have.
constexpr int64_t xeLanes = 16, maxLanes = 64;
constexpr int64_t maxBlockRank = 4;
constexpr int64_t maxCopyRank = 8;
/// Shared local memory has three parts of this size: static, dynamic, and a bare kernel's
/// arguments.
constexpr int64_t sharedLimitBytes = 8 << 20;

/// Sites hold 64-bit fields only, so that their bytes are all defined.
struct Site {
  /// In the user's file, or 0.
  int64_t line = 0;
  /// Grows in program order. Lanes that have diverged meet again because the earliest goes first.
  int64_t order = 0;
};

/// What one run of a kernel's body stands for.
enum class Level : int64_t { Workgroup, Subgroup, Lane };

struct KernelSite : Site {
  Level level;
  int64_t lanes, frameBytes, sharedBytes;
};

enum class Query : int64_t {
  ThreadId,
  BlockId,
  BlockDim,
  GridDim,
  GlobalId,
  LaneId,
  SubgroupId,
  SubgroupCount,
  SubgroupSize,
  SharedBase,
  DynamicSharedBytes
};

void launch(const KernelSite &kernel, void (*body)(void *), void *arguments, int64_t gridX,
            int64_t gridY, int64_t gridZ, int64_t blockX, int64_t blockY, int64_t blockZ,
            int64_t dynamicSharedBytes);
int64_t query(Query what, int64_t dimension);
void barrier(const Site &site);
/// A named barrier is its id and the number of subgroups that take part.
void arriveAtNamedBarrier(const Site &site, const int64_t *named);
void waitAtNamedBarrier(const Site &site, const int64_t *named);

/// Gives each lane the value of the lane that it names; all ones where that lane is not there.
void shuffle(const Site &site, const char *value, char *result, int64_t bytes, int64_t fromLane);
/// Gives each lane the values of all lanes, side by side. Returns the mask of those that came.
int64_t allGather(const Site &site, const char *value, char *result, int64_t bytes);

/// A block descriptor. Lower ranks fill the last dimensions.
struct Surface {
  char *base;
  int64_t sizes[maxBlockRank], strideBytes[maxBlockRank], offsets[maxBlockRank];
};

struct BlockSite : Site {
  int64_t elementBytes = 0, rank = 2;
  int64_t shape[maxBlockRank] = {1, 1, 1, 1};
  /// How many blocks lie side by side.
  int64_t count = 1;
  int64_t transpose = 0;
  /// How many rows are interleaved, VNNI fashion.
  int64_t packing = 1;
  /// The size of one lane's share, or 0 where the value is the whole block.
  int64_t laneBytes = 0;
  int64_t isStore = 0;
};

void accessBlock(const BlockSite &site, const Surface &surface, char *value, int64_t offset0,
                 int64_t offset1, int64_t offset2, int64_t offset3);
/// The same with the operands of the hardware's instruction.
void accessBlock2d(const BlockSite &site, char *base, int64_t widthBytes, int64_t height,
                   int64_t pitchBytes, int64_t x, int64_t y, char *value);

struct AccessSite : Site {
  int64_t elementBytes = 0;
  /// `count` runs of `chunk` adjacent elements.
  int64_t count = 1, chunk = 1;
  int64_t isStore = 0;
};

/// Gathers or scatters. Run i starts `offsets[i] * scale` bytes past `base`. `limitBytes` is the
/// size of the memory there, or negative where that is unknown.
void accessScattered(const AccessSite &site, char *base, int64_t limitBytes, const int64_t *offsets,
                     int64_t scale, const uint8_t *mask, char *value);
/// An ordinary store of one run, watched for races.
void store(const AccessSite &site, char *address, char *value);
/// A 1-D block access: a lane's value i is element `lane + 16 i`.
void accessInterleaved(const AccessSite &site, char *address, char *value);

struct MatrixSite : Site {
  int64_t elementBytes = 0;
  /// The matrix in shared local memory. Along each dimension, index i lies
  /// `i / block * outerStride + i % block * innerStride` elements from the start.
  int64_t sizes[maxBlockRank] = {1, 1, 1, 1}, block[maxBlockRank] = {1, 1, 1, 1};
  int64_t outerStride[maxBlockRank] = {}, innerStride[maxBlockRank] = {};
  /// The tile that is moved.
  int64_t shape[maxBlockRank] = {1, 1, 1, 1};
  /// The value has a lower rank than the matrix, and stands for adjacent elements in memory.
  int64_t isRun = 0;
  int64_t isBlockIo = 0, isStore = 0;
};

void accessMatrix(const MatrixSite &site, char *const &base, char *value, int64_t offset0,
                  int64_t offset1, int64_t offset2, int64_t offset3);

enum class Element : int64_t { F16, BF16, TF32, F32, S8, U8, I32 };

constexpr int64_t bytesOf(Element element) {
  if (element == Element::S8 || element == Element::U8)
    return 1;
  return element == Element::F16 || element == Element::BF16 ? 2 : 4;
}

struct DpasSite : Site {
  int64_t m, n, k;
  Element a, b, c, d;
  /// How many rows of B are interleaved.
  int64_t packing = 1;
  int64_t perLane = 0;
};

/// D = C + A B. `c` may be null.
void dpas(const DpasSite &site, const char *a, const char *b, const char *c, char *d);

struct CopySite : Site {
  int64_t elementBytes = 0, rank = 0;
  int64_t shape[maxCopyRank] = {}, fromStride[maxCopyRank] = {}, toStride[maxCopyRank] = {};
};

/// Serves every op that only rearranges a vector. Strides count elements.
void copyStrided(const CopySite &site, char *to, const char *from);

} // namespace tilescope::simulator

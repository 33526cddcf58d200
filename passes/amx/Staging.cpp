#include "passes/amx/Staging.h"

#include "passes/amx/TileMemory.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace tilescope {
namespace {

/// Whether `op` is a tile op or a transfer that moves all of `buffer`.
bool movesAll(Operation *op, memref::AllocaOp buffer) {
  ArrayRef<int64_t> shape = buffer.getType().getShape();
  if (std::optional<TileAccess> access = TileAccess::of(op))
    return !access->stride && access->type.getShape() == shape;
  auto transfer = dyn_cast<VectorTransferOpInterface>(op);
  return isPlainTransfer(transfer) && transfer.getVectorType().getShape() == shape;
}

/// The op that fills `buffer` for `reader`, where the stack buffer has no other purpose.
template <class Writer>
Writer writerFor(Operation *reader, Value buffer) {
  auto stack = buffer.getDefiningOp<memref::AllocaOp>();
  if (!stack || !buffer.hasNUses(2) || !movesAll(reader, stack))
    return nullptr;
  for (Operation *user : buffer.getUsers())
    if (auto writer = dyn_cast<Writer>(user); writer && movesAll(writer, stack) &&
                                              writer->getBlock() == reader->getBlock() &&
                                              writer->isBeforeInBlock(reader))
      return writer;
  return nullptr;
}

/// The vector that `load` turns into a tile, or null.
Value vectorBehind(amx::TileLoadOp load) {
  auto write = writerFor<vector::TransferWriteOp>(load, load.getBase());
  return write ? write.getVector() : nullptr;
}

/// The tile from which `vector` was made, or null.
Value tileBehind(Value vector) {
  auto read = vector.getDefiningOp<vector::TransferReadOp>();
  auto store = read ? writerFor<amx::TileStoreOp>(read, read.getBase()) : nullptr;
  return store ? store.getVal() : nullptr;
}

Value toTile(OpBuilder &builder, Location loc, Value vector, Type tileType) {
  Value buffer = allocateFor(builder, loc, cast<ShapedType>(tileType));
  writeWhole(builder, vector, buffer);
  return amx::TileLoadOp::create(builder, loc, tileType, buffer, originOf(builder, buffer));
}

/// Gives `value` the type of a tile. Its present users get it as a vector, made where the rewriter
/// stands.
void retypeAsTile(RewriterBase &rewriter, Location loc, Value value, Type tileType) {
  Value buffer = allocateFor(rewriter, loc, cast<ShapedType>(tileType));
  value.setType(tileType);
  auto store = amx::TileStoreOp::create(rewriter, loc, buffer, originOf(rewriter, buffer), value);
  rewriter.replaceAllUsesExcept(value, readWhole(rewriter, buffer), store);
}

bool isOnlyWritten(memref::AllocaOp buffer) {
  return !buffer->use_empty() &&
         llvm::all_of(buffer->getUsers(),
                      llvm::IsaPred<vector::TransferWriteOp, amx::TileStoreOp>) &&
         llvm::none_of(buffer->getUsers(),
                       [](Operation *user) { return isa<vector::MaskOp>(user->getParentOp()); });
}

/// The buffer goes with its last write.
void dropUnreadBuffer(memref::AllocaOp buffer, PatternRewriter &rewriter) {
  for (Operation *write : llvm::to_vector(buffer->getUsers()))
    replaceAndPrune(rewriter, write, {});
}

llvm::Error skipBufferOnLoad(amx::TileLoadOp load, PatternRewriter &rewriter) {
  Value vector = vectorBehind(load), tile = tileBehind(vector);
  auto read = vector.getDefiningOp<vector::TransferReadOp>();
  if (!tile && isPlainTransfer(read)) {
    rewriter.setInsertionPoint(read);
    tile = amx::TileLoadOp::create(rewriter, read.getLoc(), load.getType(), read.getBase(),
                                   read.getIndices());
  } else if (matchPattern(vector, m_Zero()) || matchPattern(vector, m_PosZeroFloat())) {
    tile = amx::TileZeroOp::create(rewriter, load.getLoc(), load.getType());
  }
  if (!tile)
    return makeError("its vector is neither zero, nor a plain read, nor made from a tile");
  replaceAndPrune(rewriter, load, tile);
  return llvm::Error::success();
}

llvm::Error skipBufferOnStore(vector::TransferWriteOp write, PatternRewriter &rewriter) {
  if (!isPlainTransfer(write))
    return makeError(
        "it is masked, permuted or perhaps out of bounds; a tile store is none of these");
  amx::TileStoreOp::create(rewriter, write.getLoc(), write.getBase(), write.getIndices(),
                           tileBehind(write.getVector()));
  replaceAndPrune(rewriter, write, {});
  return llvm::Error::success();
}

/// The first value that `loop` carries as a vector although it computes it as a tile.
OpOperand *stagedYield(scf::ForOp loop) {
  for (OpOperand &yielded : loop.getBody()->getTerminator()->getOpOperands())
    if (tileBehind(yielded.get()))
      return &yielded;
  return nullptr;
}

void carryTiles(scf::ForOp loop, PatternRewriter &rewriter) {
  rewriter.startOpModification(loop);
  while (OpOperand *yielded = stagedYield(loop)) {
    unsigned index = yielded->getOperandNumber();
    Value vector = yielded->get(), tile = tileBehind(vector);
    OpOperand &init = loop.getInitArgsMutable()[index];
    rewriter.setInsertionPoint(loop);
    init.set(toTile(rewriter, tile.getLoc(), init.get(), tile.getType()));
    rewriter.modifyOpInPlace(yielded->getOwner(), [&] { yielded->set(tile); });
    eraseIfDead(rewriter, vector.getDefiningOp());
    rewriter.setInsertionPointToStart(loop.getBody());
    retypeAsTile(rewriter, tile.getLoc(), loop.getRegionIterArg(index), tile.getType());
    rewriter.setInsertionPointAfter(loop);
    retypeAsTile(rewriter, tile.getLoc(), loop.getResult(index), tile.getType());
  }
  rewriter.finalizeOpModification(loop);
}

} // namespace

void addStagingRewrites(Rewrites &rewrites) {
  rewrites.add<memref::AllocaOp>("DropUnreadBuffer", dropUnreadBuffer, isOnlyWritten)
      .add<amx::TileLoadOp>("SkipBufferOnTileLoad", skipBufferOnLoad,
                            [](amx::TileLoadOp load) { return bool(vectorBehind(load)); })
      .add<vector::TransferWriteOp>(
          "SkipBufferOnTileStore", skipBufferOnStore,
          [](vector::TransferWriteOp write) { return bool(tileBehind(write.getVector())); })
      .add<scf::ForOp>("CarryTilesThroughLoop", carryTiles,
                       [](scf::ForOp loop) { return bool(stagedYield(loop)); });
}

} // namespace tilescope

tilescope_part(passes mlir .)

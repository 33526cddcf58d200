// At 128 bits. Slice 2 of ZA1.S is row 9 of the array, which ZA1.D covers too.
// The modes are spelled for MLIR 22 and for 23.
func.func @peek() attributes {arm_locally_streaming, arm_new_za, llvm.arm_locally_streaming, llvm.arm_new_za, no_inline} {
  %all = arith.constant dense<true> : vector<[16]xi1>
  %sevens = arith.constant dense<7> : vector<[16]xi8>
  %9 = arith.constant 9 : i32
  %row = "arm_sme.intr.read.horiz"(%sevens, %all, %9) <{tile_id = 0 : i32}>
      : (vector<[16]xi8>, vector<[16]xi1>, i32) -> vector<[16]xi8>
  vector.print %row : vector<[16]xi8>
  "arm_sme.intr.write.horiz"(%9, %all, %sevens) <{tile_id = 0 : i32}> : (i32, vector<[16]xi1>, vector<[16]xi8>) -> ()
  return
}

func.func @main() attributes {arm_locally_streaming, arm_new_za, llvm.arm_locally_streaming, llvm.arm_new_za} {
  %bytes = arith.constant dense<true> : vector<[16]xi1>
  %words = arith.constant dense<true> : vector<[4]xi1>
  %sevens = arith.constant dense<7> : vector<[16]xi8>
  %value = arith.constant dense<513> : vector<[4]xi32>
  %2 = arith.constant 2 : i32
  %9 = arith.constant 9 : i32
  "arm_sme.intr.write.horiz"(%2, %words, %value) <{tile_id = 1 : i32}> : (i32, vector<[4]xi1>, vector<[4]xi32>) -> ()
  call @peek() : () -> ()
  %row = "arm_sme.intr.read.horiz"(%sevens, %bytes, %9) <{tile_id = 0 : i32}>
      : (vector<[16]xi8>, vector<[16]xi1>, i32) -> vector<[16]xi8>
  vector.print %row : vector<[16]xi8>
  // The slice number wraps to 1.
  %column = "arm_sme.intr.read.vert"(%value, %words, %9) <{tile_id = 1 : i32}>
      : (vector<[4]xi32>, vector<[4]xi1>, i32) -> vector<[4]xi32>
  vector.print %column : vector<[4]xi32>
  "arm_sme.intr.zero"() <{tile_mask = 2 : i32}> : () -> ()
  %cleared = "arm_sme.intr.read.horiz"(%value, %words, %2) <{tile_id = 1 : i32}>
      : (vector<[4]xi32>, vector<[4]xi1>, i32) -> vector<[4]xi32>
  vector.print %cleared : vector<[4]xi32>
  return
}

// Prints what SVE's ops, and the vector ops that depend on the length, make of uneven data.
!bytes = vector<[16]xi8>
!words = vector<[4]xi32>

func.func @show(%v: !words) attributes {no_inline} {
  vector.print %v : !words
  return
}

func.func @main() {
  %c5 = arith.constant 5 : index
  %a = llvm.intr.stepvector : !bytes
  %offset = arith.constant dense<27> : !bytes
  %b = arith.subi %a, %offset : !bytes
  %sum = arith.constant dense<-2> : !words
  %lanes = llvm.intr.stepvector : !words

  vector.print str "dot\n"
  %sdot = arm_sve.sdot %sum, %a, %b : !bytes to !words
  call @show(%sdot) : (!words) -> ()
  %udot = arm_sve.udot %sum, %a, %b : !bytes to !words
  call @show(%udot) : (!words) -> ()
  %smmla = arm_sve.smmla %sum, %a, %b : !bytes to !words
  call @show(%smmla) : (!words) -> ()
  %ummla = arm_sve.ummla %sum, %a, %b : !bytes to !words
  call @show(%ummla) : (!words) -> ()
  %usmmla = arm_sve.usmmla %sum, %b, %b : !bytes to !words
  call @show(%usmmla) : (!words) -> ()

  %five = vector.create_mask %c5 : vector<[4]xi1>
  %quotient = arm_sve.masked.divi_signed %five, %sdot, %lanes : vector<[4]xi1>, !words
  call @show(%quotient) : (!words) -> ()
  %product = arm_sve.masked.muli %five, %sdot, %lanes : vector<[4]xi1>, !words
  call @show(%product) : (!words) -> ()
  %segment = arm_sve.dupq_lane %sdot[1] : !words
  call @show(%segment) : (!words) -> ()

  %register = arm_sve.convert_to_svbool %five : vector<[4]xi1>
  %halves = arm_sve.convert_from_svbool %register : vector<[8]xi1>
  vector.print %halves : vector<[8]xi1>

  %both = vector.interleave %sdot, %lanes : !words -> vector<[8]xi32>
  %upper = vector.scalable.extract %both[4] : !words from vector<[8]xi32>
  call @show(%upper) : (!words) -> ()
  %fixed = arith.constant dense<[9, 8, 7, 6]> : vector<4xi32>
  %patched = vector.scalable.insert %fixed, %upper[0] : vector<4xi32> into !words
  call @show(%patched) : (!words) -> ()
  return
}

// RUN: tosa-fold --no-fold < %s | FileCheck %s --match-full-lines
// RUN: tosa-fold --no-fold --mlir-print-debuginfo < %s | FileCheck %s --match-full-lines --check-prefix=DEBUG
// RUN: tosa-fold --no-fold --mlir-print-debuginfo --mlir-print-local-scope < %s | FileCheck %s --match-full-lines --check-prefix=LOCAL
// Locations, with aliases and without. The expected text is what mlir-opt 22 prints.

#source = loc("model.py":10:2)
func.func @f(%x: tensor<2xf32> loc("x"(#source)), %y: i1) -> tensor<2xf32> {
  %0 = tosa.exp %x : (tensor<2xf32>) -> tensor<2xf32> loc(#defined_later)
  %1 = tosa.exp %0 : (tensor<2xf32>) -> tensor<2xf32> loc(fused["p", unknown, fused["q", "p"]])
  %2 = tosa.exp %1 : (tensor<2xf32>) -> tensor<2xf32>
    loc("model.py":11:0 to :8)
  %3 = tosa.exp %2 {t.origin = loc("kept")} : (tensor<2xf32>) -> tensor<2xf32>
  return %3 : tensor<2xf32> loc(fused<"why">[#source])
}
#defined_later = loc(callsite("inner" at #source))

// CHECK: #loc = loc("kept")
// CHECK-NEXT: module {
// CHECK-NEXT:   func.func @f(%arg0: tensor<2xf32>, %arg1: i1) -> tensor<2xf32> {
// CHECK-NEXT:     %0 = tosa.exp %arg0 : (tensor<2xf32>) -> tensor<2xf32>
// CHECK-NEXT:     %1 = tosa.exp %0 : (tensor<2xf32>) -> tensor<2xf32>
// CHECK-NEXT:     %2 = tosa.exp %1 : (tensor<2xf32>) -> tensor<2xf32>
// CHECK-NEXT:     %3 = tosa.exp %2 {t.origin = #loc} : (tensor<2xf32>) -> tensor<2xf32>
// CHECK-NEXT:     return %3 : tensor<2xf32>
// CHECK-NEXT:   }
// CHECK-NEXT: }

// DEBUG: #loc2 = loc("model.py":10:2)
// DEBUG-NEXT: #loc3 = loc("<stdin>":7:51)
// DEBUG-NEXT: #loc9 = loc("kept")
// DEBUG-NEXT: #loc10 = loc("x"(#loc2))
// DEBUG-NEXT: module {
// DEBUG-NEXT:   func.func @f(%arg0: tensor<2xf32> loc("x"(#loc2)), %arg1: i1 loc("<stdin>":7:51)) -> tensor<2xf32> {
// DEBUG-NEXT:     %0 = tosa.exp %arg0 : (tensor<2xf32>) -> tensor<2xf32> loc(#loc11)
// DEBUG-NEXT:     %1 = tosa.exp %0 : (tensor<2xf32>) -> tensor<2xf32> loc(#loc12)
// DEBUG-NEXT:     %2 = tosa.exp %1 : (tensor<2xf32>) -> tensor<2xf32> loc(#loc7)
// DEBUG-NEXT:     %3 = tosa.exp %2 {t.origin = #loc9} : (tensor<2xf32>) -> tensor<2xf32> loc(#loc8)
// DEBUG-NEXT:     return %3 : tensor<2xf32> loc(#loc13)
// DEBUG-NEXT:   } loc(#loc1)
// DEBUG-NEXT: } loc(#loc)
// DEBUG-NEXT: #loc = loc("<stdin>":0:0)
// DEBUG-NEXT: #loc1 = loc("<stdin>":7:1)
// DEBUG-NEXT: #loc4 = loc("inner")
// DEBUG-NEXT: #loc5 = loc("p")
// DEBUG-NEXT: #loc6 = loc("q")
// DEBUG-NEXT: #loc7 = loc("model.py":11:0 to :8)
// DEBUG-NEXT: #loc8 = loc("<stdin>":12:8)
// DEBUG-NEXT: #loc11 = loc(callsite(#loc4 at #loc2))
// DEBUG-NEXT: #loc12 = loc(fused[#loc5, #loc6])
// DEBUG-NEXT: #loc13 = loc(fused<"why">[#loc2])

// LOCAL: module {
// LOCAL-NEXT:   func.func @f(%arg0: tensor<2xf32> loc("x"("model.py":10:2)), %arg1: i1 loc("<stdin>":7:51)) -> tensor<2xf32> {
// LOCAL-NEXT:     %0 = tosa.exp %arg0 : (tensor<2xf32>) -> tensor<2xf32> loc(callsite("inner" at "model.py":10:2))
// LOCAL-NEXT:     %1 = tosa.exp %0 : (tensor<2xf32>) -> tensor<2xf32> loc(fused["p", "q"])
// LOCAL-NEXT:     %2 = tosa.exp %1 : (tensor<2xf32>) -> tensor<2xf32> loc("model.py":11:0 to :8)
// LOCAL-NEXT:     %3 = tosa.exp %2 {t.origin = loc("kept")} : (tensor<2xf32>) -> tensor<2xf32> loc("<stdin>":12:8)
// LOCAL-NEXT:     return %3 : tensor<2xf32> loc(fused<"why">["model.py":10:2])
// LOCAL-NEXT:   } loc("<stdin>":7:1)
// LOCAL-NEXT: } loc("<stdin>":0:0)

// RUN: tosa-fold --no-fold < %s | FileCheck %s --match-full-lines
// RUN: tosa-fold --no-fold --mlir-print-op-generic < %s | FileCheck %s --match-full-lines --check-prefix=GENERIC
// Blocks, values that are used before their definition, and the names of values. The expected text is what mlir-opt 22 prints.

"t.graph"() ({
  "t.use"(%late#1) : (i8) -> ()
  %late:2 = "t.define"(%late#0) <{kind = 1}> : (i1) -> (i1, i8)
}, {}, {^empty:}) : () -> ()
func.func @branches(%start: i32, %z: tensor<1x2x2xf32>) -> i32 {
  "t.switch"(%start)[^exit, ^loop] : (i32) -> ()
^loop(%i: i32):
  %a, %b = tosa.rfft2d %z : (tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>)
  %c:2 = tosa.rfft2d %b : (tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>)
  "t.switch"(%i)[^loop, ^exit] <[1]> : (i32) -> ()
^dead:
  "t.stop"() : () -> ()
^exit:
  func.return %start : i32
}
func.func private @declared(i1 {t.note}) -> (i8 {t.note = 2})

// CHECK: module {
// CHECK-NEXT:   "t.graph"() ({
// CHECK-NEXT:     "t.use"(%0#1) : (i8) -> ()
// CHECK-NEXT:     %0:2 = "t.define"(%0#0) <{kind = 1 : i64}> : (i1) -> (i1, i8)
// CHECK-NEXT:   }, {
// CHECK-NEXT:   }, {
// CHECK-NEXT:   ^bb0:
// CHECK-NEXT:   }) : () -> ()
// CHECK-NEXT:   func.func @branches(%arg0: i32, %arg1: tensor<1x2x2xf32>) -> i32 {
// CHECK-NEXT:     "t.switch"(%arg0)[^bb3, ^bb1] : (i32) -> ()
// CHECK-NEXT:   ^bb1(%0: i32):  // 2 preds: ^bb0, ^bb1
// CHECK-NEXT:     %output_real, %output_imag = tosa.rfft2d %arg1 : (tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>)
// CHECK-NEXT:     %output_real_0, %output_imag_1 = tosa.rfft2d %output_imag : (tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>)
// CHECK-NEXT:     "t.switch"(%0)[^bb1, ^bb3] <[1]> : (i32) -> ()
// CHECK-NEXT:   ^bb2:  // no predecessors
// CHECK-NEXT:     "t.stop"() : () -> ()
// CHECK-NEXT:   ^bb3:  // 2 preds: ^bb0, ^bb1
// CHECK-NEXT:     return %arg0 : i32
// CHECK-NEXT:   }
// CHECK-NEXT:   func.func private @declared(i1 {t.note}) -> (i8 {t.note = 2 : i64})
// CHECK-NEXT: }

// GENERIC: "builtin.module"() ({
// GENERIC-NEXT:   "t.graph"() ({
// GENERIC-NEXT:     "t.use"(%3#1) : (i8) -> ()
// GENERIC-NEXT:     %3:2 = "t.define"(%3#0) <{kind = 1 : i64}> : (i1) -> (i1, i8)
// GENERIC-NEXT:   }, {
// GENERIC-NEXT:   }, {
// GENERIC-NEXT:   ^bb0:
// GENERIC-NEXT:   }) : () -> ()
// GENERIC-NEXT:   "func.func"() <{function_type = (i32, tensor<1x2x2xf32>) -> i32, sym_name = "branches"}> ({
// GENERIC-NEXT:   ^bb0(%arg0: i32, %arg1: tensor<1x2x2xf32>):
// GENERIC-NEXT:     "t.switch"(%arg0)[^bb3, ^bb1] : (i32) -> ()
// GENERIC-NEXT:   ^bb1(%0: i32):  // 2 preds: ^bb0, ^bb1
// GENERIC-NEXT:     %1:2 = "tosa.rfft2d"(%arg1) : (tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>)
// GENERIC-NEXT:     %2:2 = "tosa.rfft2d"(%1#1) : (tensor<1x2x2xf32>) -> (tensor<1x2x2xf32>, tensor<1x2x2xf32>)
// GENERIC-NEXT:     "t.switch"(%0)[^bb1, ^bb3] <[1]> : (i32) -> ()
// GENERIC-NEXT:   ^bb2:  // no predecessors
// GENERIC-NEXT:     "t.stop"() : () -> ()
// GENERIC-NEXT:   ^bb3:  // 2 preds: ^bb0, ^bb1
// GENERIC-NEXT:     "func.return"(%arg0) : (i32) -> ()
// GENERIC-NEXT:   }) : () -> ()
// GENERIC-NEXT:   "func.func"() <{arg_attrs = [{t.note}], function_type = (i1) -> i8, res_attrs = [{t.note = 2 : i64}], sym_name = "declared", sym_visibility = "private"}> ({
// GENERIC-NEXT:   }) : () -> ()
// GENERIC-NEXT: }) : () -> ()

// RUN: tosa-fold --no-fold --split-input-file %s | FileCheck %s
// Spellings that LLVM reads but never prints.

// CHECK-LABEL: @enums
// CHECK-COUNT-4: tosa.maximum %arg0, %arg0 {nan_mode = IGNORE} :
// CHECK: arith.negf %arg1 fastmath<nnan,ninf> : f32
func.func @enums(%x: tensor<2xf32>, %y: f32) {
  %0 = tosa.maximum %x, %x {nan_mode = #tosa.nan_mode<IGNORE> : i32} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %1 = tosa.maximum %x, %x {nan_mode = #tosa.nan_mode<"IGNORE">} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %2 = tosa.maximum %x, %x {nan_mode = #tosa<nan_mode <IGNORE>>} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %3 = tosa.maximum %x, %x {nan_mode = IGNORE} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %4 = "arith.negf"(%y) <{fastmath = #arith.fastmath<ninf, nnan> : i32}> : (f32) -> f32
  return
}

// -----

// CHECK-LABEL: @quoted_clause
// CHECK: tosa.minimum %arg0, %arg0 nan_mode<IGNORE> :
func.func @quoted_clause(%x: tensor<2xf32>) {
  %0 = tosa.minimum %x, %x nan_mode<"IGNORE"> : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

// CHECK: t.a = !tosa.shape<3>
// CHECK-SAME: t.b = !tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f4E2M1FN>
// CHECK-SAME: t.c = !tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f4E2M1FN, {5.000000e-01, 8.000000e+00}>
// CHECK-SAME: t.d = #t.other<1> : i32
module attributes {
  t.a = !tosa<shape <3>>,
  t.b = !tosa<block_scaled<"BLOCK_SHAPE_32":f8E8M0FNU:f4E2M1FN>>,
  t.c = !tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f4E2M1FN, {0.5 : f8E8M0FNU, 8.0}>,
  t.d = #t.other<1> : i32
} {}

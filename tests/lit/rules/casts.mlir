// RUN: tosa-fold %s --canonicalize | FileCheck %s --check-prefixes=CHECK,KEPT
// RUN: tosa-fold %s --fast-math | FileCheck %s --check-prefixes=CHECK,FAST
// RUN: tosa-fold %s | FileCheck %s --check-prefixes=CHECK,KEPT

!i8 = tensor<4xi8>
!i16 = tensor<4xi16>
!i32 = tensor<4xi32>
!f16 = tensor<4xf16>
!f32 = tensor<4xf32>

// CHECK-LABEL: @widening_cast
// CHECK-NEXT: %[[DIRECT:.+]] = tosa.cast %arg0 : (tensor<4xi8>) -> tensor<4xf32>
// CHECK-NEXT: return %[[DIRECT]], %arg0, %arg1
func.func @widening_cast(%x: !i8, %y: !i8) -> (!f32, !i8, !i8) {
  %0 = tosa.cast %x : (!i8) -> !i32
  %1 = tosa.cast %0 : (!i32) -> !f32
  %2 = tosa.cast %0 : (!i32) -> !i8
  %3 = tosa.cast %y : (!i8) -> !i8
  return %1, %2, %3 : !f32, !i8, !i8
}

// CHECK-LABEL: @narrowing_cast_stays
// CHECK-COUNT-2: tosa.cast
func.func @narrowing_cast_stays(%x: !i32) -> !i16 {
  %0 = tosa.cast %x : (!i32) -> !i8
  %1 = tosa.cast %0 : (!i8) -> !i16
  return %1 : !i16
}

// CHECK-LABEL: @tosa_has_no_direct_cast
// CHECK-COUNT-2: tosa.cast
func.func @tosa_has_no_direct_cast(%x: !f16) -> tensor<4xbf16> {
  %0 = tosa.cast %x : (!f16) -> !f32
  %1 = tosa.cast %0 : (!f32) -> tensor<4xbf16>
  return %1 : tensor<4xbf16>
}

// CHECK-LABEL: @shape_casts
// CHECK-NEXT: %[[ASSERTED:.+]] = tensor.cast %arg1 : tensor<?xf32> to tensor<4xf32>
// CHECK-NEXT: %[[BACK:.+]] = tensor.cast %[[ASSERTED]]
// CHECK-NEXT: return %arg0, %[[BACK]]
func.func @shape_casts(%x: !f32, %y: tensor<?xf32>) -> (!f32, tensor<?xf32>) {
  %0 = tensor.cast %x : !f32 to tensor<*xf32>
  %1 = tensor.cast %0 : tensor<*xf32> to !f32
  %2 = tensor.cast %y : tensor<?xf32> to !f32
  %3 = tensor.cast %2 : !f32 to tensor<?xf32>
  return %1, %3 : !f32, tensor<?xf32>
}

!blocks = tensor<32x!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f8E4M3FN>>

// f16 lacks the range of the scales, and even f32 overflows at its very top.
// CHECK-LABEL: @block_scaled_round_trip
// KEPT-COUNT-4: tosa.cast
// FAST-NEXT: %[[HALF:.+]] = tosa.cast %arg0 {{.*}} -> tensor<32xf16>
// FAST-NEXT: %[[LOSSY:.+]] = tosa.cast %[[HALF]]
// FAST-NEXT: return %arg0, %[[LOSSY]]
func.func @block_scaled_round_trip(%x: !blocks) -> (!blocks, !blocks) {
  %0 = tosa.cast %x : (!blocks) -> tensor<32xf32>
  %1 = tosa.cast %0 : (tensor<32xf32>) -> !blocks
  %2 = tosa.cast %x : (!blocks) -> tensor<32xf16>
  %3 = tosa.cast %2 : (tensor<32xf16>) -> !blocks
  return %1, %3 : !blocks, !blocks
}

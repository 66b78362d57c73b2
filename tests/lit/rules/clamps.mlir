// RUN: tosa-fold %s --canonicalize | FileCheck %s
// RUN: tosa-fold %s --fast-math | FileCheck %s
// RUN: tosa-fold %s | FileCheck %s

!i8 = tensor<4xi8>
!f16 = tensor<4xf16>
!f32 = tensor<4xf32>

// CHECK-LABEL: @full_integer_range
// CHECK-NEXT: %[[NARROW:.+]] = tosa.clamp %arg0 {max_val = 127 : i8, min_val = -127 : i8}
// CHECK-NEXT: return %arg0, %[[NARROW]]
func.func @full_integer_range(%x: !i8) -> (!i8, !i8) {
  %0 = tosa.clamp %x {min_val = -128 : i8, max_val = 127 : i8} : (!i8) -> !i8
  %1 = tosa.clamp %x {min_val = -127 : i8, max_val = 127 : i8} : (!i8) -> !i8
  return %0, %1 : !i8, !i8
}

// CHECK-LABEL: @full_float_range
// CHECK-NEXT: %[[NO_NAN:.+]] = tosa.clamp %arg0 {{.*}}IGNORE
// CHECK-NEXT: %[[LOWEST:.+]] = tosa.clamp %arg0 {max_val = 0xFC00
// CHECK-NEXT: return %arg0, %[[NO_NAN]], %[[LOWEST]]
func.func @full_float_range(%x: !f16) -> (!f16, !f16, !f16) {
  %0 = tosa.clamp %x {min_val = 0xFC00 : f16, max_val = 0x7C00 : f16} : (!f16) -> !f16
  %1 = tosa.clamp %x {min_val = 0xFC00 : f16, max_val = 0x7C00 : f16, nan_mode = IGNORE} : (!f16) -> !f16
  %2 = tosa.clamp %x {min_val = 0xFC00 : f16, max_val = 0xFC00 : f16} : (!f16) -> !f16
  return %0, %1, %2 : !f16, !f16, !f16
}

// CHECK-LABEL: @clamps_in_a_row
// CHECK-NEXT: %[[FIRST:.+]] = tosa.clamp %arg0 {max_val = 9 : i16, min_val = 0 : i16}
// CHECK-NEXT: tosa.clamp %arg0 {k = 2 : i64, max_val = 9 : i16, min_val = 4 : i16}
// CHECK-NEXT: tosa.clamp %[[FIRST]] {max_val = 30 : i16, min_val = 20 : i16}
func.func @clamps_in_a_row(%x: tensor<4xi16>) -> (tensor<4xi16>, tensor<4xi16>) {
  %0 = tosa.clamp %x {min_val = 0 : i16, max_val = 9 : i16} : (tensor<4xi16>) -> tensor<4xi16>
  %1 = tosa.clamp %0 {min_val = 4 : i16, max_val = 30 : i16, k = 2} : (tensor<4xi16>) -> tensor<4xi16>
  %2 = tosa.clamp %0 {min_val = 20 : i16, max_val = 30 : i16} : (tensor<4xi16>) -> tensor<4xi16>
  return %1, %2 : tensor<4xi16>, tensor<4xi16>
}

// NaN ends as 0.0 here, but would end as 1.0 after one clamp to [1, 2].
// CHECK-LABEL: @outer_clamp_replaces_nan
// CHECK-COUNT-2: tosa.clamp
func.func @outer_clamp_replaces_nan(%x: !f32) -> !f32 {
  %0 = tosa.clamp %x {min_val = 1.0 : f32, max_val = 3.0 : f32} : (!f32) -> !f32
  %1 = tosa.clamp %0 {min_val = 0.0 : f32, max_val = 2.0 : f32, nan_mode = IGNORE} : (!f32) -> !f32
  return %1 : !f32
}

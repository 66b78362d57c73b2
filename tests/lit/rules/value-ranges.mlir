// RUN: tosa-fold %s | FileCheck %s

!t = tensor<4xf32>
!one = tensor<1xf32>

// CHECK-LABEL: @bytes_are_in_range
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: return
func.func @bytes_are_in_range(%x: tensor<4xi8>, %other: !t) -> !t {
  %limit = "tosa.const"() <{values = dense<200.0> : !one}> : () -> !one
  %0 = tosa.cast %x : (tensor<4xi8>) -> !t
  %1 = tosa.clamp %0 {min_val = -128.0 : f32, max_val = 127.0 : f32} : (!t) -> !t
  %2 = tosa.minimum %1, %limit : (!t, !one) -> !t
  %3 = tosa.greater %2, %limit : (!t, !one) -> tensor<4xi1>
  %4 = tosa.select %3, %other, %2 : (tensor<4xi1>, !t, !t) -> !t
  return %4 : !t
}

// CHECK-LABEL: @relu_of_a_sum_of_relus
// CHECK-COUNT-2: tosa.clamp
// CHECK-NEXT: tosa.add
// CHECK-NEXT: return
func.func @relu_of_a_sum_of_relus(%x: !t, %y: !t) -> !t {
  %0 = tosa.clamp %x {min_val = 0.0 : f32, max_val = 0x7F800000 : f32} : (!t) -> !t
  %1 = tosa.clamp %y {min_val = 0.0 : f32, max_val = 6.0 : f32} : (!t) -> !t
  %2 = tosa.add %0, %1 : (!t, !t) -> !t
  %3 = tosa.clamp %2 {min_val = 0.0 : f32, max_val = 0x7F800000 : f32} : (!t) -> !t
  return %3 : !t
}

// A sigmoid lies from 0 to 1, or is NaN, which the first clamp replaces and which fails the comparison.
// CHECK-LABEL: @nan_can_still_act
// CHECK: tosa.clamp {{.*}}IGNORE
// CHECK-NEXT: tosa.greater_equal
func.func @nan_can_still_act(%x: !t) -> (!t, tensor<4xi1>) {
  %zero = "tosa.const"() <{values = dense<0.0> : !one}> : () -> !one
  %0 = tosa.sigmoid %x : (!t) -> !t
  %1 = tosa.clamp %0 {min_val = 0.0 : f32, max_val = 1.0 : f32, nan_mode = IGNORE} : (!t) -> !t
  %2 = tosa.greater_equal %0, %zero : (!t, !one) -> tensor<4xi1>
  return %1, %2 : !t, tensor<4xi1>
}

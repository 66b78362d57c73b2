// RUN: tosa-fold %s | FileCheck %s

!t = tensor<4xi32>
!one = tensor<1xi32>
!f = tensor<4xf32>

// CHECK-LABEL: @bytes_are_in_range
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: return
func.func @bytes_are_in_range(%x: tensor<4xi8>, %other: !t) -> !t {
  %limit = "tosa.const"() <{values = dense<200> : !one}> : () -> !one
  %0 = tosa.cast %x : (tensor<4xi8>) -> !t
  %1 = tosa.clamp %0 {min_val = -128 : i32, max_val = 127 : i32} : (!t) -> !t
  %2 = tosa.minimum %1, %limit : (!t, !one) -> !t
  %3 = tosa.greater %2, %limit : (!t, !one) -> tensor<4xi1>
  %4 = tosa.select %3, %other, %2 : (tensor<4xi1>, !t, !t) -> !t
  return %4 : !t
}

// A back end's tanh may pass 1 within its error.
// CHECK-LABEL: @a_guard_of_floats_stays
// CHECK: tosa.tanh
// CHECK-NEXT: tosa.clamp
// CHECK-NEXT: tosa.greater
func.func @a_guard_of_floats_stays(%x: !f) -> (!f, tensor<4xi1>) {
  %one = "tosa.const"() <{values = dense<1.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.tanh %x : (!f) -> !f
  %1 = tosa.clamp %0 {min_val = -1.0 : f32, max_val = 1.0 : f32} : (!f) -> !f
  %2 = tosa.greater %0, %one : (!f, tensor<1xf32>) -> tensor<4xi1>
  return %1, %2 : !f, tensor<4xi1>
}

// So may its sine, whose ceiling is then 2.
// CHECK-LABEL: @a_guard_of_what_floats_give_stays
// CHECK: tosa.ceil
// CHECK-NEXT: tosa.cast
// CHECK-NEXT: tosa.minimum
func.func @a_guard_of_what_floats_give_stays(%x: tensor<4xi8>) -> !t {
  %one = "tosa.const"() <{values = dense<1> : !one}> : () -> !one
  %0 = tosa.cast %x : (tensor<4xi8>) -> !f
  %1 = tosa.sin %0 : (!f) -> !f
  %2 = tosa.ceil %1 : (!f) -> !f
  %3 = tosa.cast %2 : (!f) -> !t
  %4 = tosa.minimum %3, %one : (!t, !one) -> !t
  return %4 : !t
}

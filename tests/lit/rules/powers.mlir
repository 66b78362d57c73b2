// RUN: tosa-fold --fast-math %s | FileCheck %s
// RUN: tosa-fold %s | FileCheck %s --check-prefix=EXACT

!t = tensor<4xf32>

// CHECK-LABEL: @powers
// CHECK: %[[SQUARE:.+]] = tosa.mul %arg0, %arg0
// CHECK-NEXT: tosa.mul %[[SQUARE]], %arg0
// CHECK-NEXT: tosa.pow
// EXACT-COUNT-2: tosa.pow
func.func @powers(%x: !t) -> (!t, !t) {
  %whole = "tosa.const"() <{values = dense<3.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %fraction = "tosa.const"() <{values = dense<3.5> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pow %x, %whole : (!t, tensor<1xf32>) -> !t
  %1 = tosa.pow %x, %fraction : (!t, tensor<1xf32>) -> !t
  return %0, %1 : !t, !t
}

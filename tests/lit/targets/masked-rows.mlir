// RUN: tosa-fold --target=tosa-1.0 %s | FileCheck %s
// RUN: tosa-fold --target=iree %s | FileCheck %s --check-prefix=KEPT
// RUN: tosa-fold %s | FileCheck %s --check-prefix=KEPT

!t = tensor<4xf32>
!one = tensor<1xf32>

// IREE's maximum of a row of minus infinities is finite.
// KEPT-COUNT-2: tosa.reduce_all

// A maximum that ignores NaN is minus infinity for [-inf, NaN] too.
// CHECK-LABEL: @masked_rows
// CHECK: %[[MAX:.+]] = tosa.reduce_max %arg0
// CHECK-NEXT: tosa.equal %[[MAX]],
// CHECK-NEXT: tosa.reduce_max %arg1
// CHECK-NEXT: tosa.equal %arg1,
// CHECK-NEXT: tosa.reduce_all
func.func @masked_rows(%x: !t, %y: !t) -> (!one, tensor<1xi1>, !one, tensor<1xi1>) {
  %masked = "tosa.const"() <{values = dense<0xFF800000> : !one}> : () -> !one
  %0 = tosa.reduce_max %x {axis = 0 : i32} : (!t) -> !one
  %1 = tosa.equal %x, %masked : (!t, !one) -> tensor<4xi1>
  %2 = tosa.reduce_all %1 {axis = 0 : i32} : (tensor<4xi1>) -> tensor<1xi1>
  %3 = tosa.reduce_max %y {axis = 0 : i32, nan_mode = IGNORE} : (!t) -> !one
  %4 = tosa.equal %y, %masked : (!t, !one) -> tensor<4xi1>
  %5 = tosa.reduce_all %4 {axis = 0 : i32} : (tensor<4xi1>) -> tensor<1xi1>
  return %0, %2, %3, %5 : !one, tensor<1xi1>, !one, tensor<1xi1>
}

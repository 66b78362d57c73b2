// RUN: tosa-fold --tosa-make-broadcastable %s | FileCheck %s
// RUN: tosa-fold --no-fold %s | FileCheck %s --check-prefix=UNTOUCHED

// UNTOUCHED-NOT: tosa.reshape

// CHECK-LABEL: func.func @lower_ranks
// CHECK:       %[[ROW:.+]] = tosa.reshape %arg1 {new_shape = array<i64: 1, 1, 4>}
// CHECK-NEXT:  %[[SUM:.+]] = tosa.add %arg0, %[[ROW]]
// CHECK-NEXT:  %[[MASK:.+]] = tosa.reshape %arg2 {new_shape = array<i64: 1, 3, 1>}
// CHECK-NEXT:  tosa.select %[[MASK]], %[[SUM]], %arg0
func.func @lower_ranks(%x: tensor<2x3x4xf32>, %row: tensor<4xf32>, %mask: tensor<3x1xi1>) -> tensor<2x3x4xf32> {
  %0 = tosa.add %x, %row : (tensor<2x3x4xf32>, tensor<4xf32>) -> tensor<2x3x4xf32>
  %1 = tosa.select %mask, %0, %x : (tensor<3x1xi1>, tensor<2x3x4xf32>, tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return %1 : tensor<2x3x4xf32>
}

// CHECK-LABEL: func.func @constant
// CHECK-NEXT:  %[[C:.+]] = "tosa.const"() {{.*}} tensor<1x2xf32>
// CHECK-NEXT:  tosa.sub %arg0, %[[C]]
func.func @constant(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %c = "tosa.const"() <{value = dense<[1.0, 2.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %0 = tosa.sub %x, %c : (tensor<3x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}

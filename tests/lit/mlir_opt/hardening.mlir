// RUN: tosa-fold --split-input-file --verify-diagnostics --tosa-gather-scatter-hardening %s -o %t && FileCheck %s < %t
// RUN: tosa-fold --split-input-file --verify-diagnostics --tosa-gather-scatter-hardening --tosa-gather-scatter-hardening %s | diff %t -

// CHECK-LABEL: func.func @scatter
// CHECK:       %[[FIRST:[0-9]+]] = {{.*}}dense<0> : tensor<1x1xi32>
// CHECK:       %[[LAST:[0-9]+]] = {{.*}}dense<6> : tensor<1x1xi32>
// CHECK:       %[[RAISED:.+]] = tosa.maximum %arg1, %[[FIRST]]
// CHECK-NEXT:  %[[SAFE:.+]] = tosa.minimum %[[RAISED]], %[[LAST]]
// CHECK-NEXT:  %[[R:.+]] = tosa.scatter %arg0, %[[SAFE]], %arg2
// CHECK-NEXT:  return %[[R]], %arg1
func.func @scatter(%t: tensor<?x7x2xf32>, %i: tensor<?x3xi32>, %new: tensor<?x3x2xf32>) -> (tensor<?x7x2xf32>, tensor<?x3xi32>) {
  %0 = tosa.scatter %t, %i, %new : (tensor<?x7x2xf32>, tensor<?x3xi32>, tensor<?x3x2xf32>) -> tensor<?x7x2xf32>
  return %0, %i : tensor<?x7x2xf32>, tensor<?x3xi32>
}

// -----

// The last of three rows has to exist too.
// CHECK-LABEL: func.func @rows
// CHECK:       %[[LAST:[0-9]+]] = {{.*}}dense<4> : tensor<1x1xi64>
// CHECK:       %[[SAFE:.+]] = tosa.minimum %{{.+}}, %[[LAST]]
// CHECK-NEXT:  tosa.row_gather %arg0, %[[SAFE]]
func.func @rows(%t: tensor<1x7x2xf32>, %i: tensor<1x2xi64>) -> tensor<1x6x2xf32> {
  %n = "tosa.const"() <{values = dense<3> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = tosa.row_gather %t, %i, %n : (tensor<1x7x2xf32>, tensor<1x2xi64>, tensor<1xi32>) -> tensor<1x6x2xf32>
  return %0 : tensor<1x6x2xf32>
}

// -----

// CHECK-LABEL: func.func @bounded_above_only
// CHECK:       %[[OWN:.+]] = tosa.minimum %arg1
// CHECK-NEXT:  tosa.maximum %[[OWN]]
func.func @bounded_above_only(%t: tensor<1x7x2xf32>, %i: tensor<1x2xi32>) -> tensor<1x2x2xf32> {
  %n = "tosa.const"() <{values = dense<3> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
  %0 = tosa.minimum %i, %n : (tensor<1x2xi32>, tensor<1x1xi32>) -> tensor<1x2xi32>
  %1 = tosa.gather %t, %0 : (tensor<1x7x2xf32>, tensor<1x2xi32>) -> tensor<1x2x2xf32>
  return %1 : tensor<1x2x2xf32>
}

// -----

func.func @unknown_rows(%t: tensor<1x?x2xf32>, %i: tensor<1x2xi32>) -> tensor<1x2x2xf32> {
  // expected-error @below {{requires a statically known indexed dimension}}
  %0 = tosa.gather %t, %i : (tensor<1x?x2xf32>, tensor<1x2xi32>) -> tensor<1x2x2xf32>
  return %0 : tensor<1x2x2xf32>
}

// RUN: tosa-fold %s -o %t && FileCheck %s < %t
// RUN: tosa-fold %t | diff %t -

!mask = tensor<1x4xi1>
!wide = tensor<1x4xi64>
!narrow = tensor<1x4xi32>

// CHECK-LABEL: @running_count
// CHECK-NOT: xi64
// CHECK: tosa.add {{.*}} -> tensor<1x4xi32>
// CHECK-NEXT: return
func.func @running_count(%mask: !mask) -> !narrow {
  %0 = tosa.cast %mask : (!mask) -> !wide
  %1 = tosa.reduce_sum %0 {axis = 1 : i32} : (!wide) -> tensor<1x1xi64>
  %2 = tosa.add %0, %1 : (!wide, tensor<1x1xi64>) -> !wide
  %3 = tosa.cast %2 : (!wide) -> !narrow
  return %3 : !narrow
}

// -128 * 2^24 is the lowest i32, and one more factor does not fit.
// CHECK-LABEL: @at_the_limit
// CHECK: tosa.mul {{.*}} -> tensor<4xi32>
// CHECK: tosa.mul {{.*}} -> tensor<4xi64>
func.func @at_the_limit(%x: tensor<4xi8>, %y: tensor<4xi8>) -> (tensor<4xf32>, tensor<4xf32>) {
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %fits = "tosa.const"() <{values = dense<16777216> : tensor<1xi64>}> : () -> tensor<1xi64>
  %over = "tosa.const"() <{values = dense<16777217> : tensor<1xi64>}> : () -> tensor<1xi64>
  %0 = tosa.cast %x : (tensor<4xi8>) -> tensor<4xi64>
  %1 = tosa.mul %0, %fits, %shift : (tensor<4xi64>, tensor<1xi64>, tensor<1xi8>) -> tensor<4xi64>
  %2 = tosa.cast %1 : (tensor<4xi64>) -> tensor<4xf32>
  %3 = tosa.cast %y : (tensor<4xi8>) -> tensor<4xi64>
  %4 = tosa.mul %3, %over, %shift : (tensor<4xi64>, tensor<1xi64>, tensor<1xi8>) -> tensor<4xi64>
  %5 = tosa.cast %4 : (tensor<4xi64>) -> tensor<4xf32>
  return %2, %5 : tensor<4xf32>, tensor<4xf32>
}

// These count or move the upper 32 bits.
// CHECK-LABEL: @all_bits_matter
// CHECK: tosa.clz {{.*}} -> tensor<1x4xi64>
// CHECK: tosa.logical_right_shift {{.*}} -> tensor<1x4xi64>
func.func @all_bits_matter(%x: !narrow) -> (!narrow, !narrow) {
  %far = "tosa.const"() <{values = dense<40> : tensor<1x1xi64>}> : () -> tensor<1x1xi64>
  %0 = tosa.cast %x : (!narrow) -> !wide
  %1 = tosa.clz %0 : (!wide) -> !wide
  %2 = tosa.logical_right_shift %0, %far : (!wide, tensor<1x1xi64>) -> !wide
  %3 = tosa.cast %1 : (!wide) -> !narrow
  %4 = tosa.cast %2 : (!wide) -> !narrow
  return %3, %4 : !narrow, !narrow
}

// The signature stays, so narrowing would only add a cast.
// CHECK-LABEL: @no_gain
// CHECK-NEXT: tosa.argmax {{.*}} -> tensor<1x4xi64>
// CHECK-NEXT: return
func.func @no_gain(%x: tensor<1x4x9xf32>) -> !wide {
  %0 = tosa.argmax %x {axis = 2 : i32} : (tensor<1x4x9xf32>) -> !wide
  return %0 : !wide
}

// The f32 nearest to 0.1 is 0.100000001, which is greater, so it and the one below it are the thresholds.
// CHECK-LABEL: @thresholds
// CHECK-DAG: %[[BELOW:.+]] = "tosa.const"() <{values = dense<0.099999994> : tensor<1xf32>}>
// CHECK-DAG: %[[ABOVE:.+]] = "tosa.const"() <{values = dense<1.000000e-01> : tensor<1xf32>}>
// CHECK-DAG: %[[NEVER:.+]] = "tosa.const"() <{values = dense<false>
// CHECK: %[[GREATER:.+]] = tosa.greater %arg0, %[[BELOW]]
// CHECK: %[[AT_LEAST:.+]] = tosa.greater_equal %arg0, %[[ABOVE]]
// CHECK: return %[[GREATER]], %[[AT_LEAST]], %[[NEVER]]
func.func @thresholds(%x: tensor<4xf32>) -> (tensor<4xi1>, tensor<4xi1>, tensor<4xi1>) {
  %tenth = "tosa.const"() <{values = dense<0.1> : tensor<1xf64>}> : () -> tensor<1xf64>
  %0 = tosa.cast %x : (tensor<4xf32>) -> tensor<4xf64>
  %1 = tosa.greater %0, %tenth : (tensor<4xf64>, tensor<1xf64>) -> tensor<4xi1>
  %2 = tosa.greater_equal %0, %tenth : (tensor<4xf64>, tensor<1xf64>) -> tensor<4xi1>
  %3 = tosa.equal %0, %tenth : (tensor<4xf64>, tensor<1xf64>) -> tensor<4xi1>
  return %1, %2, %3 : tensor<4xi1>, tensor<4xi1>, tensor<4xi1>
}

// CHECK-LABEL: @true_f64_stays
// CHECK: tosa.greater {{.*}} : (tensor<4xf64>, tensor<4xf64>)
func.func @true_f64_stays(%x: tensor<4xf32>, %y: tensor<4xf64>) -> tensor<4xi1> {
  %0 = tosa.cast %x : (tensor<4xf32>) -> tensor<4xf64>
  %1 = tosa.greater %0, %y : (tensor<4xf64>, tensor<4xf64>) -> tensor<4xi1>
  return %1 : tensor<4xi1>
}

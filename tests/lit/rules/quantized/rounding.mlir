// RUN: tosa-fold %s -o %t && FileCheck %s < %t
// RUN: tosa-fold %t | diff %t -

// CHECK-LABEL: func.func @round_and_cast(
// CHECK-NEXT:    tosa.cast %arg0 : (tensor<4xf32>) -> tensor<4xi8>
// CHECK-NEXT:    return
func.func @round_and_cast(%x: tensor<4xf32>) -> tensor<4xi8> {
  %c0 = "tosa.const"() <{values = dense<0.5> : tensor<1xf32>}> : () -> tensor<1xf32>
  %c1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c2 = "tosa.const"() <{values = dense<2.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.floor %x : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.sub %x, %0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %2 = tosa.mul %0, %c0, %c1 : (tensor<4xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<4xf32>
  %3 = tosa.floor %2 : (tensor<4xf32>) -> tensor<4xf32>
  %4 = tosa.mul %3, %c2, %c1 : (tensor<4xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<4xf32>
  %5 = tosa.equal %0, %4 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  %6 = tosa.greater %c0, %1 : (tensor<1xf32>, tensor<4xf32>) -> tensor<4xi1>
  %7 = tosa.equal %1, %c0 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xi1>
  %8 = tosa.logical_and %7, %5 : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  %9 = tosa.logical_or %6, %8 : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  %10 = tosa.ceil %x : (tensor<4xf32>) -> tensor<4xf32>
  %11 = tosa.select %9, %0, %10 : (tensor<4xi1>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %12 = tosa.clamp %11 {max_val = 127.0 : f32, min_val = -128.0 : f32} : (tensor<4xf32>) -> tensor<4xf32>
  %13 = tosa.cast %12 : (tensor<4xf32>) -> tensor<4xi8>
  return %13 : tensor<4xi8>
}

// CHECK-LABEL: func.func @zero_point(
// CHECK:         tosa.cast %arg0 : (tensor<4xf32>) -> tensor<4xi32>
// CHECK-NEXT:    tosa.cast
// CHECK-NEXT:    tosa.add
// CHECK-NEXT:    tosa.clamp
// CHECK-NEXT:    tosa.cast
func.func @zero_point(%x: tensor<4xf32>) -> tensor<4xi8> {
  %c0 = "tosa.const"() <{values = dense<0.5> : tensor<1xf32>}> : () -> tensor<1xf32>
  %c1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c2 = "tosa.const"() <{values = dense<2.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %c3 = "tosa.const"() <{values = dense<3.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.floor %x : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.sub %x, %0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %2 = tosa.mul %0, %c0, %c1 : (tensor<4xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<4xf32>
  %3 = tosa.floor %2 : (tensor<4xf32>) -> tensor<4xf32>
  %4 = tosa.mul %3, %c2, %c1 : (tensor<4xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<4xf32>
  %5 = tosa.equal %0, %4 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  %6 = tosa.greater %c0, %1 : (tensor<1xf32>, tensor<4xf32>) -> tensor<4xi1>
  %7 = tosa.equal %1, %c0 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xi1>
  %8 = tosa.logical_and %7, %5 : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  %9 = tosa.logical_or %6, %8 : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  %10 = tosa.ceil %x : (tensor<4xf32>) -> tensor<4xf32>
  %11 = tosa.select %9, %0, %10 : (tensor<4xi1>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %12 = tosa.add %11, %c3 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  %13 = tosa.clamp %12 {max_val = 127.0 : f32, min_val = -127.0 : f32} : (tensor<4xf32>) -> tensor<4xf32>
  %14 = tosa.cast %13 : (tensor<4xf32>) -> tensor<4xi8>
  return %14 : tensor<4xi8>
}

// CHECK-LABEL: func.func @not_another_threshold(
// CHECK:         tosa.select
func.func @not_another_threshold(%x: tensor<4xf32>) -> tensor<4xi8> {
  %c0 = "tosa.const"() <{values = dense<0.5> : tensor<1xf32>}> : () -> tensor<1xf32>
  %c1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c2 = "tosa.const"() <{values = dense<2.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %c3 = "tosa.const"() <{values = dense<0.25> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.floor %x : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.sub %x, %0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %2 = tosa.mul %0, %c0, %c1 : (tensor<4xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<4xf32>
  %3 = tosa.floor %2 : (tensor<4xf32>) -> tensor<4xf32>
  %4 = tosa.mul %3, %c2, %c1 : (tensor<4xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<4xf32>
  %5 = tosa.equal %0, %4 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  %6 = tosa.greater %c3, %1 : (tensor<1xf32>, tensor<4xf32>) -> tensor<4xi1>
  %7 = tosa.equal %1, %c0 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xi1>
  %8 = tosa.logical_and %7, %5 : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  %9 = tosa.logical_or %6, %8 : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  %10 = tosa.ceil %x : (tensor<4xf32>) -> tensor<4xf32>
  %11 = tosa.select %9, %0, %10 : (tensor<4xi1>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %12 = tosa.cast %11 : (tensor<4xf32>) -> tensor<4xi8>
  return %12 : tensor<4xi8>
}

// CHECK-LABEL: func.func @not_as_a_float(
// CHECK:         tosa.select
func.func @not_as_a_float(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = "tosa.const"() <{values = dense<0.5> : tensor<1xf32>}> : () -> tensor<1xf32>
  %c1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c2 = "tosa.const"() <{values = dense<2.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.floor %x : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.sub %x, %0 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %2 = tosa.mul %0, %c0, %c1 : (tensor<4xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<4xf32>
  %3 = tosa.floor %2 : (tensor<4xf32>) -> tensor<4xf32>
  %4 = tosa.mul %3, %c2, %c1 : (tensor<4xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<4xf32>
  %5 = tosa.equal %0, %4 : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  %6 = tosa.greater %c0, %1 : (tensor<1xf32>, tensor<4xf32>) -> tensor<4xi1>
  %7 = tosa.equal %1, %c0 : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xi1>
  %8 = tosa.logical_and %7, %5 : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  %9 = tosa.logical_or %6, %8 : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  %10 = tosa.ceil %x : (tensor<4xf32>) -> tensor<4xf32>
  %11 = tosa.select %9, %0, %10 : (tensor<4xi1>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %11 : tensor<4xf32>
}

// CHECK-LABEL: func.func @not_a_clamp_that_replaces_nan(
// CHECK:         tosa.clamp
func.func @not_a_clamp_that_replaces_nan(%x: tensor<4xf32>) -> tensor<4xi8> {
  %0 = tosa.clamp %x {max_val = 127.0 : f32, min_val = -128.0 : f32, nan_mode = IGNORE} : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.cast %0 : (tensor<4xf32>) -> tensor<4xi8>
  return %1 : tensor<4xi8>
}

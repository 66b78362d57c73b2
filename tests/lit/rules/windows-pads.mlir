// RUN: tosa-fold %s --canonicalize | FileCheck %s --check-prefixes=CHECK,EXACT,PASS
// RUN: tosa-fold %s | FileCheck %s --check-prefixes=CHECK,EXACT,FULL
// RUN: tosa-fold %s --fast-math | FileCheck %s --check-prefixes=CHECK,FAST,FULL

// CHECK-LABEL: @finite_weights
// CHECK: %arg0{{.*}}pad = array<i64: 1, 0, 0, 1>
func.func @finite_weights(%x: tensor<1x3x3x1xf32>, %bias: tensor<1xf32>) -> tensor<1x4x4x1xf32> {
  %padding = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %fill = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pad %x, %padding, %fill : (tensor<1x3x3x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x4x4x1xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %w = "tosa.const"() <{values = dense<2.0> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
  %1 = tosa.conv2d %0, %w, %bias, %zero, %zero
      {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x4x4x1xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x1xf32>
  return %1 : tensor<1x4x4x1xf32>
}

// CHECK-LABEL: @infinite_weights
// EXACT: tosa.pad %arg0
// FAST: %arg0{{.*}}pad = array<i64: 1, 0, 0, 1>
func.func @infinite_weights(%x: tensor<1x3x3x1xf32>, %bias: tensor<1xf32>) -> tensor<1x4x4x1xf32> {
  %padding = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %fill = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pad %x, %padding, %fill : (tensor<1x3x3x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x4x4x1xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %w = "tosa.const"() <{values = dense<0x7F800000> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
  %1 = tosa.conv2d %0, %w, %bias, %zero, %zero
      {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x4x4x1xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x1xf32>
  return %1 : tensor<1x4x4x1xf32>
}

// CHECK-LABEL: @unknown_weights
// EXACT: tosa.pad %arg0
// FAST: %arg0{{.*}}pad = array<i64: 1, 0, 0, 1>
func.func @unknown_weights(%x: tensor<1x3x3x1xf32>, %bias: tensor<1xf32>, %w: tensor<1x1x1x1xf32>) -> tensor<1x4x4x1xf32> {
  %padding = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %fill = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pad %x, %padding, %fill : (tensor<1x3x3x1xf32>, !tosa.shape<8>, tensor<1xf32>) -> tensor<1x4x4x1xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %1 = tosa.conv2d %0, %w, %bias, %zero, %zero
      {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x4x4x1xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x1xf32>
  return %1 : tensor<1x4x4x1xf32>
}

// CHECK-LABEL: @fill_is_the_zero_point
// CHECK: %arg0{{.*}}pad = array<i64: 1, 0, 0, 1>
func.func @fill_is_the_zero_point(%x: tensor<1x3x3x1xi8>, %bias: tensor<1xi32>, %w: tensor<1x1x1x1xi8>) -> tensor<1x4x4x1xi32> {
  %padding = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %fill = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.pad %x, %padding, %fill : (tensor<1x3x3x1xi8>, !tosa.shape<8>, tensor<1xi8>) -> tensor<1x4x4x1xi8>
  %zero = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = tosa.conv2d %0, %w, %bias, %zero, %zero
      {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x4x4x1xi8>, tensor<1x1x1x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x4x1xi32>
  return %1 : tensor<1x4x4x1xi32>
}

// CHECK-LABEL: @fill_is_not_the_zero_point
// CHECK: tosa.pad %arg0
func.func @fill_is_not_the_zero_point(%x: tensor<1x3x3x1xi8>, %bias: tensor<1xi32>, %w: tensor<1x1x1x1xi8>) -> tensor<1x4x4x1xi32> {
  %padding = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %fill = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.pad %x, %padding, %fill : (tensor<1x3x3x1xi8>, !tosa.shape<8>, tensor<1xi8>) -> tensor<1x4x4x1xi8>
  %zero = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %1 = tosa.conv2d %0, %w, %bias, %zero, %zero
      {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x4x4x1xi8>, tensor<1x1x1x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x4x1xi32>
  return %1 : tensor<1x4x4x1xi32>
}

// CHECK-LABEL: @lowest_integer
// CHECK: %arg0{{.*}}pad = array<i64: 1, 0, 0, 1>
func.func @lowest_integer(%x: tensor<1x3x3x1xi8>) -> tensor<1x3x3x1xi8> {
  %padding = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %fill = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.pad %x, %padding, %fill : (tensor<1x3x3x1xi8>, !tosa.shape<8>, tensor<1xi8>) -> tensor<1x4x4x1xi8>
  %1 = tosa.max_pool2d %0 {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x4x4x1xi8>) -> tensor<1x3x3x1xi8>
  return %1 : tensor<1x3x3x1xi8>
}

// CHECK-LABEL: @other_integer
// CHECK: tosa.pad %arg0
func.func @other_integer(%x: tensor<1x3x3x1xi8>) -> tensor<1x3x3x1xi8> {
  %padding = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %fill = "tosa.const"() <{values = dense<-127> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.pad %x, %padding, %fill : (tensor<1x3x3x1xi8>, !tosa.shape<8>, tensor<1xi8>) -> tensor<1x4x4x1xi8>
  %1 = tosa.max_pool2d %0 {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x4x4x1xi8>) -> tensor<1x3x3x1xi8>
  return %1 : tensor<1x3x3x1xi8>
}

// CHECK-LABEL: @padding_as_large_as_the_kernel
// CHECK: tosa.pad %arg0
func.func @padding_as_large_as_the_kernel(%x: tensor<1x3x3x1xi8>) -> tensor<1x4x3x1xi8> {
  %padding = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %fill = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.pad %x, %padding, %fill : (tensor<1x3x3x1xi8>, !tosa.shape<8>, tensor<1xi8>) -> tensor<1x4x4x1xi8>
  %1 = tosa.max_pool2d %0 {kernel = array<i64: 1, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x4x4x1xi8>) -> tensor<1x4x3x1xi8>
  return %1 : tensor<1x4x3x1xi8>
}

// CHECK-LABEL: @lowest_finite_float
// EXACT: tosa.pad %arg0
// FAST: %arg0{{.*}}pad = array<i64: 1, 0, 0, 1>
func.func @lowest_finite_float(%x: tensor<1x3x3x1xf16>) -> tensor<1x3x3x1xf16> {
  %padding = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %fill = "tosa.const"() <{values = dense<-65504.0> : tensor<1xf16>}> : () -> tensor<1xf16>
  %0 = tosa.pad %x, %padding, %fill : (tensor<1x3x3x1xf16>, !tosa.shape<8>, tensor<1xf16>) -> tensor<1x4x4x1xf16>
  %1 = tosa.max_pool2d %0 {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x4x4x1xf16>) -> tensor<1x3x3x1xf16>
  return %1 : tensor<1x3x3x1xf16>
}

// CHECK-LABEL: @minus_infinity
// PASS: tosa.pad %arg0
// FULL: %arg0{{.*}}pad = array<i64: 1, 0, 0, 1>
func.func @minus_infinity(%x: tensor<1x3x3x1xf16>) -> tensor<1x3x3x1xf16> {
  %padding = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %fill = "tosa.const"() <{values = dense<0xFC00> : tensor<1xf16>}> : () -> tensor<1xf16>
  %0 = tosa.pad %x, %padding, %fill : (tensor<1x3x3x1xf16>, !tosa.shape<8>, tensor<1xf16>) -> tensor<1x4x4x1xf16>
  %1 = tosa.max_pool2d %0 {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x4x4x1xf16>) -> tensor<1x3x3x1xf16>
  return %1 : tensor<1x3x3x1xf16>
}

// CHECK-LABEL: @minus_infinity_beats_ignored_nan
// EXACT: tosa.pad %arg0
// FAST: %arg0{{.*}}pad = array<i64: 1, 0, 0, 1>
func.func @minus_infinity_beats_ignored_nan(%x: tensor<1x3x3x1xf16>) -> tensor<1x3x3x1xf16> {
  %padding = tosa.const_shape {values = dense<[0, 0, 1, 0, 0, 1, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %fill = "tosa.const"() <{values = dense<0xFC00> : tensor<1xf16>}> : () -> tensor<1xf16>
  %0 = tosa.pad %x, %padding, %fill : (tensor<1x3x3x1xf16>, !tosa.shape<8>, tensor<1xf16>) -> tensor<1x4x4x1xf16>
  %1 = tosa.max_pool2d %0 {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, nan_mode = IGNORE}
      : (tensor<1x4x4x1xf16>) -> tensor<1x3x3x1xf16>
  return %1 : tensor<1x3x3x1xf16>
}

// CHECK-LABEL: @float_times_zero
// EXACT: tosa.mul %arg0
// FAST-NEXT: %[[ZERO:.+]] = "tosa.const"() <{values = dense<0.000000e+00> : tensor<4xf32>}>
// FAST-NEXT: return %[[ZERO]]
func.func @float_times_zero(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %x, %zero, %shift : (tensor<4xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

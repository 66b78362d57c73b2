// RUN: tosa-fold --tosa-optional-decompositions --check %s | FileCheck %s

// CHECK-LABEL: func.func @upsample
// CHECK:       tosa.transpose %{{.+}} {perms = array<i32: 2, 4, 0, 1, 3, 5>}
// CHECK-NOT:   tosa.reverse
// CHECK:       tosa.conv2d %arg0, {{.*}} -> tensor<1x3x3x8xi32>
// CHECK:       tosa.transpose %{{.+}} {perms = array<i32: 0, 1, 3, 2, 4, 5>}
// CHECK-NOT:   tosa.{{slice|pad}}
// CHECK:       tosa.add
func.func @upsample(%x: tensor<1x3x3x4xi8>, %w: tensor<2x2x2x4xi8>, %b: tensor<2xi32>) -> tensor<1x6x6x2xi32> {
  %zp = "tosa.const"() <{values = dense<-5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.transpose_conv2d %x, %w, %b, %zp, %zp {acc_type = i32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x3x3x4xi8>, tensor<2x2x2x4xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x6x6x2xi32>
  return %0 : tensor<1x6x6x2xi32>
}

// For zero points with padding, mlir-opt 22 prints invalid IR.
// CHECK-LABEL: func.func @padded_depthwise
// CHECK:       tosa.pad {{.*}} tensor<1xi32>) -> tensor<1x4x3x2x1xi32>
// CHECK:       tosa.mul
func.func @padded_depthwise(%x: tensor<1x3x3x2xi8>, %w: tensor<1x1x2x2xi8>, %b: tensor<4xi32>) -> tensor<1x4x3x4xi32> {
  %zp = "tosa.const"() <{values = dense<9> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.depthwise_conv2d %x, %w, %b, %zp, %zp {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x2xi8>, tensor<1x1x2x2xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x3x4xi32>
  return %0 : tensor<1x4x3x4xi32>
}

// No profile multiplies i48.
// CHECK-LABEL: func.func @wide_sums
// CHECK:       tosa.depthwise_conv2d
func.func @wide_sums(%x: tensor<1x3x3x2xi16>, %w: tensor<1x1x2x1xi8>) -> tensor<1x3x3x2xi48> {
  %b = "tosa.const"() <{values = dense<1> : tensor<2xi48>}> : () -> tensor<2xi48>
  %x_zp = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %w_zp = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.depthwise_conv2d %x, %w, %b, %x_zp, %w_zp {acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x2xi16>, tensor<1x1x2x1xi8>, tensor<2xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x3x3x2xi48>
  return %0 : tensor<1x3x3x2xi48>
}

// CHECK-LABEL: func.func @open_sizes
// CHECK:       tosa.reshape %arg2, {{.*}} -> tensor<1x1x1x?xf32>
// CHECK:       tosa.slice {{.*}} -> tensor<?x6x6x1xf32>
// CHECK:       tosa.transpose_conv2d {{.*}} -> tensor<?x?x?x1xf32>
func.func @open_sizes(%x: tensor<?x3x3x1xf32>, %w: tensor<1x1x1x1xf32>, %b: tensor<?xf32>, %k: tensor<1x2x2x1xf32>) -> tensor<?x?x?x1xf32> {
  %zp = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.depthwise_conv2d %x, %w, %b, %zp, %zp {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<?x3x3x1xf32>, tensor<1x1x1x1xf32>, tensor<?xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x3x3x1xf32>
  %1 = tosa.transpose_conv2d %0, %k, %zp, %zp, %zp {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<?x3x3x1xf32>, tensor<1x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x6x6x1xf32>
  %2 = tosa.transpose_conv2d %1, %k, %zp, %zp, %zp {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<?x6x6x1xf32>, tensor<1x2x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x?x?x1xf32>
  return %2 : tensor<?x?x?x1xf32>
}

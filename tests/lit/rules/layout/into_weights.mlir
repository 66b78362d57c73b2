// RUN: tosa-fold %s -o %t && FileCheck %s < %t
// RUN: tosa-fold %t | diff %t -
// RUN: tosa-fold %s --fast-math | FileCheck %s --check-prefix=FAST

// CHECK-LABEL: func.func @matmul(
// CHECK:         [0], [2], [4], [1], [3], [5]
// CHECK-NOT:     tosa.transpose
// CHECK:         return
func.func @matmul(%x: tensor<?x2x3xi8>) -> tensor<1x?x1xi32> {
  %c0 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c1 = tosa.const_shape {values = dense<[1, -1, 6]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %c2 = "tosa.const"() <{values = dense<[[[0], [1], [2], [3], [4], [5]]]> : tensor<1x6x1xi8>}> : () -> tensor<1x6x1xi8>
  %0 = tosa.transpose %x {perms = array<i32: 0, 2, 1>} : (tensor<?x2x3xi8>) -> tensor<?x3x2xi8>
  %1 = tosa.clamp %0 {max_val = 6 : i8, min_val = 0 : i8} : (tensor<?x3x2xi8>) -> tensor<?x3x2xi8>
  %2 = tosa.reshape %1, %c1 : (tensor<?x3x2xi8>, !tosa.shape<3>) -> tensor<1x?x6xi8>
  %3 = tosa.matmul %2, %c2, %c0, %c0 : (tensor<1x?x6xi8>, tensor<1x6x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x?x1xi32>
  return %3 : tensor<1x?x1xi32>
}

// CHECK-LABEL: func.func @convolution(
// CHECK:         [0, 3, 1, 4, 2, 5]
// CHECK-NOT:     tosa.transpose
// CHECK:         return
func.func @convolution(%x: tensor<1x1x3x2xi8>) -> tensor<1x1x1x1xi32> {
  %c0 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c1 = tosa.const_shape {values = dense<[1, 1, 1, 6]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %c2 = "tosa.const"() <{values = dense<[[[[0, 1, 2, 3, 4, 5]]]]> : tensor<1x1x1x6xi8>}> : () -> tensor<1x1x1x6xi8>
  %c3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = tosa.transpose %x {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x1x3x2xi8>) -> tensor<1x2x1x3xi8>
  %1 = tosa.reshape %0, %c1 : (tensor<1x2x1x3xi8>, !tosa.shape<4>) -> tensor<1x1x1x6xi8>
  %2 = tosa.conv2d %1, %c2, %c3, %c0, %c0 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x1x1x6xi8>, tensor<1x1x1x6xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x1x1xi32>
  return %2 : tensor<1x1x1x1xi32>
}

// CHECK-LABEL: func.func @floats(
// CHECK:         tosa.transpose
// FAST-LABEL:    @floats
// FAST-NOT:      tosa.transpose
// FAST:          return
func.func @floats(%x: tensor<1x2x3xf32>) -> tensor<1x1x1xf32> {
  %c0 = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %c1 = tosa.const_shape {values = dense<[1, 1, 6]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %c2 = "tosa.const"() <{values = dense<[[[0.0], [1.0], [2.0], [3.0], [4.0], [5.0]]]> : tensor<1x6x1xf32>}> : () -> tensor<1x6x1xf32>
  %0 = tosa.transpose %x {perms = array<i32: 0, 2, 1>} : (tensor<1x2x3xf32>) -> tensor<1x3x2xf32>
  %1 = tosa.clamp %0 {max_val = 6.0 : f32, min_val = 0.0 : f32} : (tensor<1x3x2xf32>) -> tensor<1x3x2xf32>
  %2 = tosa.reshape %1, %c1 : (tensor<1x3x2xf32>, !tosa.shape<3>) -> tensor<1x1x6xf32>
  %3 = tosa.matmul %2, %c2, %c0, %c0 : (tensor<1x1x6xf32>, tensor<1x6x1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x1xf32>
  return %3 : tensor<1x1x1xf32>
}

// CHECK-LABEL: func.func @not_across_rows(
// CHECK:         tosa.transpose
func.func @not_across_rows(%x: tensor<1x2x3xi8>) -> tensor<1x2x1xi32> {
  %c0 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c1 = tosa.const_shape {values = dense<[1, 2, 3]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %c2 = "tosa.const"() <{values = dense<[[[0], [1], [2]]]> : tensor<1x3x1xi8>}> : () -> tensor<1x3x1xi8>
  %0 = tosa.transpose %x {perms = array<i32: 0, 2, 1>} : (tensor<1x2x3xi8>) -> tensor<1x3x2xi8>
  %1 = tosa.clamp %0 {max_val = 6 : i8, min_val = 0 : i8} : (tensor<1x3x2xi8>) -> tensor<1x3x2xi8>
  %2 = tosa.reshape %1, %c1 : (tensor<1x3x2xi8>, !tosa.shape<3>) -> tensor<1x2x3xi8>
  %3 = tosa.matmul %2, %c2, %c0, %c0 : (tensor<1x2x3xi8>, tensor<1x3x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x1xi32>
  return %3 : tensor<1x2x1xi32>
}

// CHECK-LABEL: func.func @not_where_a_sum_may_overflow(
// CHECK:         tosa.transpose
func.func @not_where_a_sum_may_overflow(%x: tensor<1x512x256xi8>) -> tensor<1x1x1xi32> {
  %c0 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c1 = tosa.const_shape {values = dense<[1, 1, 131072]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %c2 = "tosa.const"() <{values = dense<-128> : tensor<1x131072x1xi8>}> : () -> tensor<1x131072x1xi8>
  %0 = tosa.transpose %x {perms = array<i32: 0, 2, 1>} : (tensor<1x512x256xi8>) -> tensor<1x256x512xi8>
  %1 = tosa.clamp %0 {max_val = 6 : i8, min_val = 0 : i8} : (tensor<1x256x512xi8>) -> tensor<1x256x512xi8>
  %2 = tosa.reshape %1, %c1 : (tensor<1x256x512xi8>, !tosa.shape<3>) -> tensor<1x1x131072xi8>
  %3 = tosa.matmul %2, %c2, %c0, %c0 : (tensor<1x1x131072xi8>, tensor<1x131072x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x1xi32>
  return %3 : tensor<1x1x1xi32>
}

// CHECK-LABEL: func.func @not_with_another_reader(
// CHECK:         [0], [1], [2], [3], [4], [5]
// CHECK:         tosa.transpose
func.func @not_with_another_reader(%x: tensor<1x2x3xi8>) -> (tensor<1x1x1xi32>, tensor<1x3x2xi8>) {
  %c0 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c1 = tosa.const_shape {values = dense<[1, 1, 6]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %c2 = "tosa.const"() <{values = dense<[[[0], [1], [2], [3], [4], [5]]]> : tensor<1x6x1xi8>}> : () -> tensor<1x6x1xi8>
  %0 = tosa.transpose %x {perms = array<i32: 0, 2, 1>} : (tensor<1x2x3xi8>) -> tensor<1x3x2xi8>
  %1 = tosa.clamp %0 {max_val = 6 : i8, min_val = 0 : i8} : (tensor<1x3x2xi8>) -> tensor<1x3x2xi8>
  %2 = tosa.reshape %1, %c1 : (tensor<1x3x2xi8>, !tosa.shape<3>) -> tensor<1x1x6xi8>
  %3 = tosa.matmul %2, %c2, %c0, %c0 : (tensor<1x1x6xi8>, tensor<1x6x1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x1x1xi32>
  return %3, %0 : tensor<1x1x1xi32>, tensor<1x3x2xi8>
}

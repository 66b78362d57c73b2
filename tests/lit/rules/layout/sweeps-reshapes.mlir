// RUN: tosa-fold %s -o %t && FileCheck %s < %t
// RUN: tosa-fold %t | diff %t -

// CHECK-LABEL: func.func @around_a_bias(
// CHECK:         tosa.add %arg0, {{.*}} tensor<1x1x6xf32>)
// CHECK-NEXT:    tosa.reshape
// CHECK-NEXT:    return
func.func @around_a_bias(%x: tensor<1x2x6xf32>) -> tensor<1x2x2x3xf32> {
  %flat = tosa.const_shape {values = dense<[2, 6]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %heads = tosa.const_shape {values = dense<[1, 2, 2, 3]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %bias = "tosa.const"() <{values = dense<[[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]]> : tensor<1x6xf32>}> : () -> tensor<1x6xf32>
  %0 = tosa.reshape %x, %flat : (tensor<1x2x6xf32>, !tosa.shape<2>) -> tensor<2x6xf32>
  %1 = tosa.add %0, %bias : (tensor<2x6xf32>, tensor<1x6xf32>) -> tensor<2x6xf32>
  %2 = tosa.reshape %1, %heads : (tensor<2x6xf32>, !tosa.shape<4>) -> tensor<1x2x2x3xf32>
  return %2 : tensor<1x2x2x3xf32>
}

// CHECK-LABEL: func.func @around_a_reduction(
// CHECK-NEXT:    tosa.reduce_max %arg0 {axis = 1 : i32}
// CHECK-NEXT:    tosa.sub %arg0
// CHECK-NEXT:    return
func.func @around_a_reduction(%x: tensor<6x4xf32>) -> tensor<6x4xf32> {
  %split = tosa.const_shape {values = dense<[2, 3, 4]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %joined = tosa.const_shape {values = dense<[6, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %x, %split : (tensor<6x4xf32>, !tosa.shape<3>) -> tensor<2x3x4xf32>
  %1 = tosa.reduce_max %0 {axis = 2 : i32} : (tensor<2x3x4xf32>) -> tensor<2x3x1xf32>
  %2 = tosa.sub %0, %1 : (tensor<2x3x4xf32>, tensor<2x3x1xf32>) -> tensor<2x3x4xf32>
  %3 = tosa.reshape %2, %joined : (tensor<2x3x4xf32>, !tosa.shape<2>) -> tensor<6x4xf32>
  return %3 : tensor<6x4xf32>
}

// CHECK-LABEL: func.func @dynamic_batch(
// CHECK-NEXT:    tosa.exp %arg0
// CHECK-NEXT:    return
func.func @dynamic_batch(%x: tensor<?x3x4xf32>) -> tensor<?x3x4xf32> {
  %flat = tosa.const_shape {values = dense<[-1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %back = tosa.const_shape {values = dense<[-1, 3, 4]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.reshape %x, %flat : (tensor<?x3x4xf32>, !tosa.shape<2>) -> tensor<?x4xf32>
  %1 = tosa.exp %0 : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %2 = tosa.reshape %1, %back : (tensor<?x4xf32>, !tosa.shape<3>) -> tensor<?x3x4xf32>
  return %2 : tensor<?x3x4xf32>
}

// One batch may be 1 and broadcast, which it would not when flat.
// CHECK-LABEL: func.func @not_with_two_dynamic_inputs(
// CHECK:         tosa.add {{.*}} -> tensor<?x3x4xf32>
func.func @not_with_two_dynamic_inputs(%x: tensor<?x4xf32>, %y: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %flat = tosa.const_shape {values = dense<[-1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %split = tosa.const_shape {values = dense<[-1, 3, 4]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.reshape %x, %split : (tensor<?x4xf32>, !tosa.shape<3>) -> tensor<?x3x4xf32>
  %1 = tosa.reshape %y, %split : (tensor<?x4xf32>, !tosa.shape<3>) -> tensor<?x3x4xf32>
  %2 = tosa.add %0, %1 : (tensor<?x3x4xf32>, tensor<?x3x4xf32>) -> tensor<?x3x4xf32>
  %3 = tosa.reshape %2, %flat : (tensor<?x3x4xf32>, !tosa.shape<2>) -> tensor<?x4xf32>
  return %3 : tensor<?x4xf32>
}

// CHECK-LABEL: func.func @not_where_part_of_a_group_broadcasts(
// CHECK:         tosa.add {{.*}} -> tensor<2x3xf32>
func.func @not_where_part_of_a_group_broadcasts(%x: tensor<6xf32>) -> tensor<6xf32> {
  %split = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %joined = tosa.const_shape {values = dense<[6]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %row = "tosa.const"() <{values = dense<[[1.0, 2.0, 3.0]]> : tensor<1x3xf32>}> : () -> tensor<1x3xf32>
  %0 = tosa.reshape %x, %split : (tensor<6xf32>, !tosa.shape<2>) -> tensor<2x3xf32>
  %1 = tosa.add %0, %row : (tensor<2x3xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
  %2 = tosa.reshape %1, %joined : (tensor<2x3xf32>, !tosa.shape<1>) -> tensor<6xf32>
  return %2 : tensor<6xf32>
}

// CHECK-LABEL: func.func @down_to_rank_zero(
// CHECK-NEXT:    tosa.exp %arg0
// CHECK-NEXT:    return
func.func @down_to_rank_zero(%x: tensor<f32>) -> tensor<f32> {
  %one = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %none = tosa.const_shape {values = dense<> : tensor<0xindex>} : () -> !tosa.shape<0>
  %0 = tosa.reshape %x, %one : (tensor<f32>, !tosa.shape<1>) -> tensor<1xf32>
  %1 = tosa.exp %0 : (tensor<1xf32>) -> tensor<1xf32>
  %2 = tosa.reshape %1, %none : (tensor<1xf32>, !tosa.shape<0>) -> tensor<f32>
  return %2 : tensor<f32>
}

// CHECK-LABEL: func.func @not_above_rank_six(
// CHECK:         tosa.exp {{.*}} -> tensor<6xf32>
func.func @not_above_rank_six(%x: tensor<1x1x1x1x1x2x3xf32>) -> tensor<1x1x1x1x1x2x3xf32> {
  %flat = tosa.const_shape {values = dense<[6]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %back = tosa.const_shape {values = dense<[1, 1, 1, 1, 1, 2, 3]> : tensor<7xindex>} : () -> !tosa.shape<7>
  %0 = tosa.reshape %x, %flat : (tensor<1x1x1x1x1x2x3xf32>, !tosa.shape<1>) -> tensor<6xf32>
  %1 = tosa.exp %0 : (tensor<6xf32>) -> tensor<6xf32>
  %2 = tosa.reshape %1, %back : (tensor<6xf32>, !tosa.shape<7>) -> tensor<1x1x1x1x1x2x3xf32>
  return %2 : tensor<1x1x1x1x1x2x3xf32>
}

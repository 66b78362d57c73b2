// RUN: tosa-fold %s -o %t && FileCheck %s < %t
// RUN: tosa-fold %t | diff %t -

// CHECK-LABEL: func.func @ops_on_both_sides(
// CHECK-NOT:     tosa.transpose
// CHECK:         tosa.tanh %arg0
// CHECK-NOT:     tosa.transpose
// CHECK:         return {{.*}} : tensor<?x20x3xf32>
func.func @ops_on_both_sides(%x: tensor<?x4x5x3xf32>) -> tensor<?x20x3xf32> {
  %c0 = tosa.const_shape {values = dense<[-1, 3, 20]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.transpose %x {perms = array<i32: 0, 3, 1, 2>} : (tensor<?x4x5x3xf32>) -> tensor<?x3x4x5xf32>
  %1 = tosa.tanh %0 : (tensor<?x3x4x5xf32>) -> tensor<?x3x4x5xf32>
  %2 = tosa.reshape %1, %c0 : (tensor<?x3x4x5xf32>, !tosa.shape<3>) -> tensor<?x3x20xf32>
  %3 = tosa.exp %2 : (tensor<?x3x20xf32>) -> tensor<?x3x20xf32>
  %4 = tosa.transpose %3 {perms = array<i32: 0, 2, 1>} : (tensor<?x3x20xf32>) -> tensor<?x20x3xf32>
  return %4 : tensor<?x20x3xf32>
}

// CHECK-LABEL: func.func @detection_heads(
// CHECK-NOT:     tosa.transpose
// CHECK:         tosa.concat {{.*}} {axis = 1 : i32} : (tensor<1x16x6xf32>, tensor<1x4x6xf32>)
// CHECK-NEXT:    return
func.func @detection_heads(%x: tensor<1x4x4x6xf32>, %y: tensor<1x2x2x6xf32>) -> tensor<1x20x6xf32> {
  %c0 = tosa.const_shape {values = dense<[1, 6, 16]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %c1 = tosa.const_shape {values = dense<[1, 6, 4]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.transpose %x {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x4x4x6xf32>) -> tensor<1x6x4x4xf32>
  %1 = tosa.reshape %0, %c0 : (tensor<1x6x4x4xf32>, !tosa.shape<3>) -> tensor<1x6x16xf32>
  %2 = tosa.transpose %y {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x2x2x6xf32>) -> tensor<1x6x2x2xf32>
  %3 = tosa.reshape %2, %c1 : (tensor<1x6x2x2xf32>, !tosa.shape<3>) -> tensor<1x6x4xf32>
  %4 = tosa.concat %1, %3 {axis = 2 : i32} : (tensor<1x6x16xf32>, tensor<1x6x4xf32>) -> tensor<1x6x20xf32>
  %5 = tosa.transpose %4 {perms = array<i32: 0, 2, 1>} : (tensor<1x6x20xf32>) -> tensor<1x20x6xf32>
  return %5 : tensor<1x20x6xf32>
}

// CHECK-LABEL: func.func @not_where_the_axes_mix(
// CHECK:         tosa.transpose
func.func @not_where_the_axes_mix(%x: tensor<1x4x5x3xf32>) -> tensor<1x5x12xf32> {
  %c0 = tosa.const_shape {values = dense<[1, 12, 5]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.transpose %x {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x4x5x3xf32>) -> tensor<1x3x4x5xf32>
  %1 = tosa.reshape %0, %c0 : (tensor<1x3x4x5xf32>, !tosa.shape<3>) -> tensor<1x12x5xf32>
  %2 = tosa.tanh %1 : (tensor<1x12x5xf32>) -> tensor<1x12x5xf32>
  %3 = tosa.transpose %2 {perms = array<i32: 0, 2, 1>} : (tensor<1x12x5xf32>) -> tensor<1x5x12xf32>
  return %3 : tensor<1x5x12xf32>
}

// CHECK-LABEL: func.func @not_onto_an_unknown_size(
// CHECK:         tosa.transpose {{.*}} -> tensor<4x4x{{1|100}}xf32>
// CHECK-NOT:     tosa.transpose
// CHECK:         return
func.func @not_onto_an_unknown_size(%x: tensor<4x4x100xf32>, %y: tensor<1x1x?xf32>) -> tensor<4x4x?xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0, 2>} : (tensor<4x4x100xf32>) -> tensor<4x4x100xf32>
  %1 = tosa.reduce_max %0 {axis = 2 : i32} : (tensor<4x4x100xf32>) -> tensor<4x4x1xf32>
  %2 = tosa.sub %1, %y : (tensor<4x4x1xf32>, tensor<1x1x?xf32>) -> tensor<4x4x?xf32>
  return %2 : tensor<4x4x?xf32>
}

// RUN: tosa-fold %s -o %t && FileCheck %s < %t
// RUN: tosa-fold %t | diff %t -

// CHECK-LABEL: func.func @attention_heads(
// CHECK:         tosa.reshape %arg0, {{.*}} -> tensor<5x3x4xf32>
// CHECK-NEXT:    tosa.transpose {{.*}} {perms = array<i32: 1, 0, 2>}
// CHECK-NEXT:    return
func.func @attention_heads(%x: tensor<1x5x12xf32>) -> tensor<3x5x4xf32> {
  %heads = tosa.const_shape {values = dense<[1, 5, 3, 4]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %batch = tosa.const_shape {values = dense<[3, 5, 4]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.reshape %x, %heads : (tensor<1x5x12xf32>, !tosa.shape<4>) -> tensor<1x5x3x4xf32>
  %1 = tosa.transpose %0 {perms = array<i32: 0, 2, 1, 3>} : (tensor<1x5x3x4xf32>) -> tensor<1x3x5x4xf32>
  %2 = tosa.reshape %1, %batch : (tensor<1x3x5x4xf32>, !tosa.shape<3>) -> tensor<3x5x4xf32>
  return %2 : tensor<3x5x4xf32>
}

// CHECK-LABEL: func.func @two_transposes_become_one(
// CHECK:         tosa.reshape %arg0, {{.*}} -> tensor<2x12x5xf32>
// CHECK-NEXT:    tosa.transpose {{.*}} {perms = array<i32: 2, 1, 0>}
// CHECK-NEXT:    return
func.func @two_transposes_become_one(%x: tensor<2x3x4x5xf32>) -> tensor<5x12x2xf32> {
  %joined = tosa.const_shape {values = dense<[2, 5, 12]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.transpose %x {perms = array<i32: 0, 3, 1, 2>} : (tensor<2x3x4x5xf32>) -> tensor<2x5x3x4xf32>
  %1 = tosa.reshape %0, %joined : (tensor<2x5x3x4xf32>, !tosa.shape<3>) -> tensor<2x5x12xf32>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 2, 0>} : (tensor<2x5x12xf32>) -> tensor<5x12x2xf32>
  return %2 : tensor<5x12x2xf32>
}

// CHECK-LABEL: func.func @two_transposes_cancel(
// CHECK:         tosa.reshape %arg0, {{.*}} -> tensor<?x12x5xf32>
// CHECK-NEXT:    return
func.func @two_transposes_cancel(%x: tensor<?x3x4x5xf32>) -> tensor<?x12x5xf32> {
  %joined = tosa.const_shape {values = dense<[-1, 5, 12]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.transpose %x {perms = array<i32: 0, 3, 1, 2>} : (tensor<?x3x4x5xf32>) -> tensor<?x5x3x4xf32>
  %1 = tosa.reshape %0, %joined : (tensor<?x5x3x4xf32>, !tosa.shape<3>) -> tensor<?x5x12xf32>
  %2 = tosa.transpose %1 {perms = array<i32: 0, 2, 1>} : (tensor<?x5x12xf32>) -> tensor<?x12x5xf32>
  return %2 : tensor<?x12x5xf32>
}

// CHECK-LABEL: func.func @not_if_the_reshape_cuts_across(
// CHECK:         tosa.transpose
// CHECK-NEXT:    tosa.reshape
// CHECK-NEXT:    tosa.transpose
func.func @not_if_the_reshape_cuts_across(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %shape = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = tosa.reshape %0, %shape : (tensor<3x2xf32>, !tosa.shape<2>) -> tensor<2x3xf32>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return %2 : tensor<3x2xf32>
}

// RUN: tosa-fold %s -o %t && FileCheck %s < %t
// RUN: tosa-fold %t | diff %t -

// CHECK-LABEL: func.func @tile_with_two_users(
// CHECK-NEXT:    tosa.select %arg0, %arg1, %arg2
// CHECK-NEXT:    tosa.sub %arg2, %arg1
func.func @tile_with_two_users(%p: tensor<1x3xi1>, %x: tensor<1x3xf32>, %y: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>) {
  %multiples = tosa.const_shape {values = dense<[2, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.tile %x, %multiples : (tensor<1x3xf32>, !tosa.shape<2>) -> tensor<2x3xf32>
  %1 = tosa.select %p, %0, %y : (tensor<1x3xi1>, tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %2 = tosa.sub %y, %0 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return %1, %2 : tensor<2x3xf32>, tensor<2x3xf32>
}

// CHECK-LABEL: func.func @not_a_tile_that_nothing_covers(
// CHECK:         tosa.tile
func.func @not_a_tile_that_nothing_covers(%p: tensor<1x3xi1>, %x: tensor<1x3xf32>, %y: tensor<?x3xf32>) -> tensor<2x3xf32> {
  %multiples = tosa.const_shape {values = dense<[2, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.tile %x, %multiples : (tensor<1x3xf32>, !tosa.shape<2>) -> tensor<2x3xf32>
  %1 = tosa.select %p, %0, %y : (tensor<1x3xi1>, tensor<2x3xf32>, tensor<?x3xf32>) -> tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

// CHECK-LABEL: @apply_scale_does_not_broadcast
// CHECK: tosa.tile
func.func @apply_scale_does_not_broadcast(%x: tensor<3xi32>, %multiplier: tensor<3xi32>, %shift: tensor<1xi8>) -> tensor<3xi32> {
  %three = tosa.const_shape {values = dense<3> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.tile %shift, %three : (tensor<1xi8>, !tosa.shape<1>) -> tensor<3xi8>
  %1 = tosa.apply_scale %x, %multiplier, %0 {rounding_mode = DOUBLE_ROUND} : (tensor<3xi32>, tensor<3xi32>, tensor<3xi8>) -> tensor<3xi32>
  return %1 : tensor<3xi32>
}

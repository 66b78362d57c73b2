// RUN: tosa-fold %s -o %t && FileCheck %s < %t
// RUN: tosa-fold %t | diff %t -

// CHECK-LABEL: func.func @mask(
// CHECK:         %[[BIAS:.+]] = tosa.select %arg0, {{.*}} -> tensor<1x3xf32>
// CHECK-NEXT:    tosa.add %arg1, %[[BIAS]]
func.func @mask(%mask: tensor<1x3xi1>, %scores: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %true = "tosa.const"() <{values = dense<true> : tensor<2x1xi1>}> : () -> tensor<2x1xi1>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<2x3xf32>}> : () -> tensor<2x3xf32>
  %low = "tosa.const"() <{values = dense<-1.0e9> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %0 = tosa.logical_and %mask, %true : (tensor<1x3xi1>, tensor<2x1xi1>) -> tensor<2x3xi1>
  %1 = tosa.select %0, %zero, %low : (tensor<2x3xi1>, tensor<2x3xf32>, tensor<1x1xf32>) -> tensor<2x3xf32>
  %2 = tosa.add %scores, %1 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return %2 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @not_a_mask_that_gives_the_size(
// CHECK:         tosa.logical_and
func.func @not_a_mask_that_gives_the_size(%mask: tensor<1x3xi1>, %x: tensor<1x3xf32>, %y: tensor<1x3xf32>) -> tensor<2x3xf32> {
  %true = "tosa.const"() <{values = dense<true> : tensor<2x1xi1>}> : () -> tensor<2x1xi1>
  %0 = tosa.logical_and %mask, %true : (tensor<1x3xi1>, tensor<2x1xi1>) -> tensor<2x3xi1>
  %1 = tosa.select %0, %x, %y : (tensor<2x3xi1>, tensor<1x3xf32>, tensor<1x3xf32>) -> tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @grouped_queries(
// CHECK-NOT:     tosa.tile
// CHECK:         tosa.matmul {{.*}} (tensor<2x15x4xf32>, tensor<2x4x7xf32>,
func.func @grouped_queries(%q: tensor<6x5x4xf32>, %k: tensor<2x1x7x4xf32>) -> tensor<6x5x7xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %thrice = tosa.const_shape {values = dense<[1, 3, 1, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %heads = tosa.const_shape {values = dense<[6, 7, 4]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.tile %k, %thrice : (tensor<2x1x7x4xf32>, !tosa.shape<4>) -> tensor<2x3x7x4xf32>
  %1 = tosa.reshape %0, %heads : (tensor<2x3x7x4xf32>, !tosa.shape<3>) -> tensor<6x7x4xf32>
  %2 = tosa.transpose %1 {perms = array<i32: 0, 2, 1>} : (tensor<6x7x4xf32>) -> tensor<6x4x7xf32>
  %3 = tosa.matmul %q, %2, %zero, %zero : (tensor<6x5x4xf32>, tensor<6x4x7xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x5x7xf32>
  return %3 : tensor<6x5x7xf32>
}

// The copies of one head are not next to each other.
// CHECK-LABEL: func.func @not_heads_in_turns(
// CHECK:         tosa.tile
func.func @not_heads_in_turns(%q: tensor<6x5x4xf32>, %k: tensor<2x4x7xf32>) -> tensor<6x5x7xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %thrice = tosa.const_shape {values = dense<[3, 1, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.tile %k, %thrice : (tensor<2x4x7xf32>, !tosa.shape<3>) -> tensor<6x4x7xf32>
  %1 = tosa.matmul %q, %0, %zero, %zero : (tensor<6x5x4xf32>, tensor<6x4x7xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<6x5x7xf32>
  return %1 : tensor<6x5x7xf32>
}

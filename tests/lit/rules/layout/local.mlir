// RUN: tosa-fold %s --canonicalize | FileCheck %s

!m = tensor<2x3xf32>
!s = !tosa.shape<2>

// CHECK-LABEL: @reshape_there_and_back
// CHECK-NEXT: return %arg0
func.func @reshape_there_and_back(%x: !m) -> !m {
  %flat = tosa.const_shape {values = dense<6> : tensor<1xindex>} : () -> !tosa.shape<1>
  %back = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !s
  %0 = tosa.reshape %x, %flat : (!m, !tosa.shape<1>) -> tensor<6xf32>
  %1 = tosa.reshape %0, %back : (tensor<6xf32>, !s) -> !m
  return %1 : !m
}

// CHECK-LABEL: @same_type_is_another_shape
// CHECK: tosa.reshape %arg0
func.func @same_type_is_another_shape(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %shape = tosa.const_shape {values = dense<[-1, 3]> : tensor<2xindex>} : () -> !s
  %0 = tosa.reshape %x, %shape : (tensor<?x?xf32>, !s) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// The permutations do not commute.
// CHECK-LABEL: @transposes_in_a_row
// CHECK-NEXT: %[[BOTH:.+]] = tosa.transpose %arg0 {perms = array<i32: 1, 2, 0>}
// CHECK-NEXT: return %[[BOTH]], %arg0
func.func @transposes_in_a_row(%x: tensor<2x3x4xf32>) -> (tensor<3x4x2xf32>, tensor<2x3x4xf32>) {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0, 2>} : (tensor<2x3x4xf32>) -> tensor<3x2x4xf32>
  %1 = tosa.transpose %0 {perms = array<i32: 0, 2, 1>} : (tensor<3x2x4xf32>) -> tensor<3x4x2xf32>
  %2 = tosa.transpose %0 {perms = array<i32: 1, 0, 2>} : (tensor<3x2x4xf32>) -> tensor<2x3x4xf32>
  return %1, %2 : tensor<3x4x2xf32>, tensor<2x3x4xf32>
}

// CHECK-LABEL: @square_transpose_stays
// CHECK-NEXT: tosa.transpose %arg0
func.func @square_transpose_stays(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<3x3xf32>) -> tensor<3x3xf32>
  return %0 : tensor<3x3xf32>
}

// CHECK-LABEL: @transpose_of_unit_axes
// CHECK-NEXT: %[[SHAPE:.+]] = tosa.const_shape {values = dense<[-1, 5, 1]>
// CHECK-NEXT: tosa.reshape %arg0, %[[SHAPE]] {k}
// CHECK-NEXT: tosa.transpose %arg0
func.func @transpose_of_unit_axes(%x: tensor<1x?x5xf32>) -> (tensor<?x5x1xf32>, tensor<5x?x1xf32>) {
  %0 = tosa.transpose %x {perms = array<i32: 1, 2, 0>, k} : (tensor<1x?x5xf32>) -> tensor<?x5x1xf32>
  %1 = tosa.transpose %x {perms = array<i32: 2, 1, 0>} : (tensor<1x?x5xf32>) -> tensor<5x?x1xf32>
  return %0, %1 : tensor<?x5x1xf32>, tensor<5x?x1xf32>
}

// CHECK-LABEL: @reversals
// CHECK-NEXT: %[[SPLAT:.+]] = "tosa.const"
// CHECK-NEXT: %[[REVERSED:.+]] = tosa.reverse %arg0 {axis = 1
// CHECK-NEXT: return %arg0, %[[REVERSED]], %[[SPLAT]]
func.func @reversals(%x: tensor<1x3xf32>) -> (tensor<1x3xf32>, tensor<1x3xf32>, !m) {
  %splat = "tosa.const"() <{values = dense<2.0> : !m}> : () -> !m
  %0 = tosa.reverse %x {axis = 0 : i32} : (tensor<1x3xf32>) -> tensor<1x3xf32>
  %1 = tosa.reverse %x {axis = 1 : i32} : (tensor<1x3xf32>) -> tensor<1x3xf32>
  %2 = tosa.reverse %splat {axis = 1 : i32} : (!m) -> !m
  return %0, %1, %2 : tensor<1x3xf32>, tensor<1x3xf32>, !m
}

// CHECK-LABEL: @tiles
// CHECK: %[[TWICE:.+]] = tosa.tile %arg0
// CHECK-NEXT: return %arg0, %[[TWICE]]
func.func @tiles(%x: tensor<?x3xf32>) -> (tensor<?x3xf32>, tensor<?x3xf32>) {
  %once = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !s
  %twice = tosa.const_shape {values = dense<[2, 1]> : tensor<2xindex>} : () -> !s
  %0 = tosa.tile %x, %once : (tensor<?x3xf32>, !s) -> tensor<?x3xf32>
  %1 = tosa.tile %x, %twice : (tensor<?x3xf32>, !s) -> tensor<?x3xf32>
  return %0, %1 : tensor<?x3xf32>, tensor<?x3xf32>
}

// A dynamic dimension may be 1, and then only the tile makes it 3.
// CHECK-LABEL: @tile_or_broadcast
// CHECK: tosa.sub %arg0, %arg1
// CHECK-NEXT: %[[TILE:.+]] = tosa.tile %arg0
// CHECK-NEXT: tosa.sub %[[TILE]], %arg2
func.func @tile_or_broadcast(%x: tensor<2x1xf32>, %y: !m, %z: tensor<2x?xf32>) -> (!m, tensor<2x?xf32>) {
  %thrice = tosa.const_shape {values = dense<[1, 3]> : tensor<2xindex>} : () -> !s
  %0 = tosa.tile %x, %thrice : (tensor<2x1xf32>, !s) -> !m
  %1 = tosa.sub %0, %y : (!m, !m) -> !m
  %2 = tosa.tile %x, %thrice : (tensor<2x1xf32>, !s) -> !m
  %3 = tosa.sub %2, %z : (!m, tensor<2x?xf32>) -> tensor<2x?xf32>
  return %1, %3 : !m, tensor<2x?xf32>
}

// CHECK-LABEL: @row_gathers
// CHECK: tosa.gather %arg0, %arg1
// CHECK-NEXT: tosa.row_gather %arg0, %arg1
func.func @row_gathers(%x: tensor<1x9x2xf32>, %at: tensor<1x3xi32>) -> (tensor<1x3x2xf32>, tensor<1x6x2xf32>) {
  %one = "tosa.const"() <{values = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
  %two = "tosa.const"() <{values = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = tosa.row_gather %x, %at, %one : (tensor<1x9x2xf32>, tensor<1x3xi32>, tensor<1xi32>) -> tensor<1x3x2xf32>
  %1 = tosa.row_gather %x, %at, %two : (tensor<1x9x2xf32>, tensor<1x3xi32>, tensor<1xi32>) -> tensor<1x6x2xf32>
  return %0, %1 : tensor<1x3x2xf32>, tensor<1x6x2xf32>
}

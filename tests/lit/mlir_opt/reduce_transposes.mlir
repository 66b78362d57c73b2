// RUN: tosa-fold %s --tosa-reduce-transposes | FileCheck %s

!m = tensor<2x3xi8>
!t = tensor<3x2xi8>
!point = tensor<1xi8>

// CHECK-LABEL: @every_path_ends_well
// CHECK-NEXT: %[[ZERO:.+]] = "tosa.const"() <{values = dense<0> : tensor<1xi8>}>
// CHECK-NEXT: %[[TABLE:.+]] = "tosa.const"() <{values = dense<{{\[\[}}1, 3, 5], [2, 4, 6]]> : tensor<2x3xi8>}>
// CHECK-NEXT: %[[SHAPE:.+]] = tosa.const_shape {values = dense<[2, 1]>
// CHECK-NEXT: %[[COLUMN:.+]] = tosa.reshape %arg1, %[[SHAPE]]
// CHECK-NEXT: %[[NEGATED:.+]] = tosa.negate %arg0, %[[ZERO]], %[[ZERO]]
// CHECK-NEXT: %[[MASKED:.+]] = tosa.bitwise_and %[[NEGATED]], %[[TABLE]]
// CHECK-NEXT: %[[RESULT:.+]] = tosa.bitwise_or %[[MASKED]], %[[COLUMN]]
// CHECK-NEXT: return %[[RESULT]], %[[MASKED]]
func.func @every_path_ends_well(%x: !m, %y: tensor<2xi8>) -> (!m, !m) {
  %zero = "tosa.const"() <{values = dense<0> : !point}> : () -> !point
  %table = "tosa.const"() <{values = dense<[[1, 2], [3, 4], [5, 6]]> : !t}> : () -> !t
  %shape = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %row = tosa.reshape %y, %shape : (tensor<2xi8>, !tosa.shape<2>) -> tensor<1x2xi8>
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (!m) -> !t
  %1 = tosa.negate %0, %zero, %zero : (!t, !point, !point) -> !t
  %2 = tosa.bitwise_and %1, %table : (!t, !t) -> !t
  %3 = tosa.bitwise_or %2, %row : (!t, tensor<1x2xi8>) -> !t
  %4 = tosa.transpose %3 {perms = array<i32: 1, 0>} : (!t) -> !m
  %5 = tosa.transpose %2 {perms = array<i32: 1, 0>} : (!t) -> !m
  return %4, %5 : !m, !m
}

// CHECK-LABEL: @one_path_ends_at_an_argument
// CHECK-COUNT-2: tosa.transpose
func.func @one_path_ends_at_an_argument(%x: !m, %y: !t) -> !m {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (!m) -> !t
  %1 = tosa.bitwise_or %0, %y : (!t, !t) -> !t
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (!t) -> !m
  return %2 : !m
}

// CHECK-LABEL: @needed_elsewhere
// CHECK-COUNT-2: tosa.transpose
func.func @needed_elsewhere(%x: !m) -> (!m, !t) {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (!m) -> !t
  %1 = tosa.bitwise_not %0 : (!t) -> !t
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (!t) -> !m
  return %2, %1 : !m, !t
}

// CHECK-LABEL: @not_the_inverse
// CHECK-COUNT-2: tosa.transpose
func.func @not_the_inverse(%x: tensor<2x2x2xi8>) -> tensor<2x2x2xi8> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 2, 0>} : (tensor<2x2x2xi8>) -> tensor<2x2x2xi8>
  %1 = tosa.transpose %0 {perms = array<i32: 1, 2, 0>} : (tensor<2x2x2xi8>) -> tensor<2x2x2xi8>
  return %1 : tensor<2x2x2xi8>
}

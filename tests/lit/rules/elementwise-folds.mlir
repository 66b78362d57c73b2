// RUN: tosa-fold %s --canonicalize | FileCheck %s
// RUN: tosa-fold %s | FileCheck %s

!i = tensor<4xi32>
!f = tensor<4xf32>
!b = tensor<4xi1>
!shift = tensor<1xi8>

// CHECK-LABEL: @zero_terms
// CHECK-NEXT: return %arg0, %arg1
func.func @zero_terms(%x: !i, %y: !i) -> (!i, !i) {
  %zero = "tosa.const"() <{values = dense<0> : !i}> : () -> !i
  %0 = tosa.add %zero, %x : (!i, !i) -> !i
  %1 = tosa.sub %y, %zero : (!i, !i) -> !i
  return %0, %1 : !i, !i
}

// CHECK-LABEL: @zero_minus_x_stays
// CHECK: tosa.sub %{{.+}}, %arg0
func.func @zero_minus_x_stays(%x: !i) -> !i {
  %zero = "tosa.const"() <{values = dense<0> : !i}> : () -> !i
  %0 = tosa.sub %zero, %x : (!i, !i) -> !i
  return %0 : !i
}

// With one element at run time, the zeros make it four.
// CHECK-LABEL: @zero_that_may_broadcast_stays
// CHECK: tosa.add %arg0
func.func @zero_that_may_broadcast_stays(%x: tensor<?xi32>) -> tensor<?xi32> {
  %zero = "tosa.const"() <{values = dense<0> : !i}> : () -> !i
  %0 = tosa.add %x, %zero : (tensor<?xi32>, !i) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// CHECK-LABEL: @times_zero
// CHECK-DAG: %[[ZERO:.+]] = "tosa.const"() <{values = dense<0> : tensor<4xi32>}>
// CHECK-DAG: %[[FLOAT:.+]] = tosa.mul %arg1
// CHECK: return %[[ZERO]], %[[FLOAT]]
func.func @times_zero(%x: !i, %y: !f) -> (!i, !f) {
  %none = "tosa.const"() <{values = dense<0> : !shift}> : () -> !shift
  %i = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %f = "tosa.const"() <{values = dense<0.0> : !f}> : () -> !f
  %0 = tosa.mul %i, %x, %none : (tensor<1xi32>, !i, !shift) -> !i
  %1 = tosa.mul %y, %f, %none : (!f, !f, !shift) -> !f
  return %0, %1 : !i, !f
}

// CHECK-LABEL: @one_depends_on_the_shift
// CHECK: %[[EIGHTH:.+]] = tosa.mul %arg0
// CHECK-NEXT: %[[UNKNOWN:.+]] = tosa.mul %arg0, %{{.+}}, %arg1
// CHECK-NEXT: return %arg0, %[[EIGHTH]], %[[UNKNOWN]]
func.func @one_depends_on_the_shift(%x: !i, %any: !shift) -> (!i, !i, !i) {
  %three = "tosa.const"() <{values = dense<3> : !shift}> : () -> !shift
  %one = "tosa.const"() <{values = dense<1> : !i}> : () -> !i
  %eight = "tosa.const"() <{values = dense<8> : !i}> : () -> !i
  %0 = tosa.mul %eight, %x, %three : (!i, !i, !shift) -> !i
  %1 = tosa.mul %x, %one, %three : (!i, !i, !shift) -> !i
  %2 = tosa.mul %x, %one, %any : (!i, !i, !shift) -> !i
  return %0, %1, %2 : !i, !i, !i
}

// CHECK-LABEL: @unit_divisor
// CHECK: %[[INVERSE:.+]] = tosa.intdiv %{{.+}}, %arg0
// CHECK-NEXT: return %arg0, %[[INVERSE]]
func.func @unit_divisor(%x: !i) -> (!i, !i) {
  %one = "tosa.const"() <{values = dense<1> : !i}> : () -> !i
  %0 = tosa.intdiv %x, %one : (!i, !i) -> !i
  %1 = tosa.intdiv %one, %x : (!i, !i) -> !i
  return %0, %1 : !i, !i
}

// CHECK-LABEL: @equals_itself
// CHECK-NEXT: %[[TRUE:.+]] = "tosa.const"() <{values = dense<true> : tensor<4xi1>}>
// CHECK-NEXT: %[[NOT_NAN:.+]] = tosa.equal %arg1, %arg1
// CHECK-NEXT: return %[[TRUE]], %[[NOT_NAN]]
func.func @equals_itself(%x: !i, %y: !f) -> (!b, !b) {
  %0 = tosa.equal %x, %x : (!i, !i) -> !b
  %1 = tosa.equal %y, %y : (!f, !f) -> !b
  return %0, %1 : !b, !b
}

// CHECK-LABEL: @abs_twice
// CHECK-NEXT: %[[ABS:.+]] = tosa.abs %arg0
// CHECK-NEXT: %[[WIDER:.+]] = tosa.abs %[[ABS]] : (tensor<?xf32>) -> tensor<4xf32>
// CHECK-NEXT: return %[[ABS]], %[[WIDER]]
func.func @abs_twice(%x: tensor<?xf32>) -> (tensor<?xf32>, !f) {
  %0 = tosa.abs %x : (tensor<?xf32>) -> tensor<?xf32>
  %1 = tosa.abs %0 : (tensor<?xf32>) -> tensor<?xf32>
  %2 = tosa.abs %0 : (tensor<?xf32>) -> !f
  return %1, %2 : tensor<?xf32>, !f
}

// -32768 saturates to 32767, and comes back as -32767.
// CHECK-LABEL: @negate_twice
// CHECK: %[[ONCE:.+]] = tosa.negate %arg1
// CHECK-NEXT: %[[TWICE:.+]] = tosa.negate %[[ONCE]]
// CHECK-NEXT: return %arg0, %[[TWICE]]
func.func @negate_twice(%x: !f, %y: tensor<4xi16>) -> (!f, tensor<4xi16>) {
  %f = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %i = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %0 = tosa.negate %x, %f, %f : (!f, tensor<1xf32>, tensor<1xf32>) -> !f
  %1 = tosa.negate %0, %f, %f : (!f, tensor<1xf32>, tensor<1xf32>) -> !f
  %2 = tosa.negate %y, %i, %i : (tensor<4xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<4xi16>
  %3 = tosa.negate %2, %i, %i : (tensor<4xi16>, tensor<1xi16>, tensor<1xi16>) -> tensor<4xi16>
  return %1, %3 : !f, tensor<4xi16>
}

// CHECK-LABEL: @unit_reduction
// CHECK-NEXT: %[[SUM:.+]] = tosa.reduce_sum %arg0 {axis = 0
// CHECK-NEXT: return %arg0, %[[SUM]]
func.func @unit_reduction(%x: tensor<?x1xf32>) -> (tensor<?x1xf32>, tensor<1x1xf32>) {
  %0 = tosa.reduce_max %x {axis = 1 : i32} : (tensor<?x1xf32>) -> tensor<?x1xf32>
  %1 = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<?x1xf32>) -> tensor<1x1xf32>
  return %0, %1 : tensor<?x1xf32>, tensor<1x1xf32>
}

// CHECK-LABEL: @argmax_of_one
// CHECK-NEXT: %[[ZERO:.+]] = "tosa.const"() <{values = dense<0> : tensor<4xi32>}>
// CHECK-NEXT: %[[INDEX:.+]] = tosa.argmax %arg0 {axis = 0
// CHECK-NEXT: return %[[ZERO]], %[[INDEX]]
func.func @argmax_of_one(%x: tensor<4x1xf32>) -> (!i, tensor<1xi32>) {
  %0 = tosa.argmax %x {axis = 1 : i32} : (tensor<4x1xf32>) -> !i
  %1 = tosa.argmax %x {axis = 0 : i32} : (tensor<4x1xf32>) -> tensor<1xi32>
  return %0, %1 : !i, tensor<1xi32>
}

// CHECK-LABEL: @static_dim
// CHECK-NEXT: %[[SEVEN:.+]] = tosa.const_shape {values = dense<7>
// CHECK-NEXT: %[[DIM:.+]] = tosa.dim %arg0 {axis = 1
// CHECK-NEXT: return %[[SEVEN]], %[[DIM]]
func.func @static_dim(%x: tensor<7x?xf32>) -> (!tosa.shape<1>, !tosa.shape<1>) {
  %0 = tosa.dim %x {axis = 0 : i32} : (tensor<7x?xf32>) -> !tosa.shape<1>
  %1 = tosa.dim %x {axis = 1 : i32} : (tensor<7x?xf32>) -> !tosa.shape<1>
  return %0, %1 : !tosa.shape<1>, !tosa.shape<1>
}

// CHECK-LABEL: @constant_moves_right
// CHECK-NEXT: %[[FIVE:.+]] = "tosa.const"
// CHECK-NEXT: tosa.maximum %arg0, %[[FIVE]] {t.kept = true}
// CHECK-NEXT: tosa.greater %[[FIVE]], %arg0
func.func @constant_moves_right(%x: !i) -> (!i, !b) {
  %five = "tosa.const"() <{values = dense<5> : !i}> : () -> !i
  %0 = tosa.maximum %five, %x {t.kept = true} : (!i, !i) -> !i
  %1 = tosa.greater %five, %x : (!i, !i) -> !b
  return %0, %1 : !i, !b
}

// CHECK-LABEL: @select_between_equals
// CHECK-NEXT: %[[SPREAD:.+]] = tosa.select %arg0, %arg2, %arg2
// CHECK-NEXT: return %arg1, %[[SPREAD]]
func.func @select_between_equals(%p: !b, %x: !i, %small: tensor<1xi32>) -> (!i, !i) {
  %0 = tosa.select %p, %x, %x : (!b, !i, !i) -> !i
  %1 = tosa.select %p, %small, %small : (!b, tensor<1xi32>, tensor<1xi32>) -> !i
  return %0, %1 : !i, !i
}

// CHECK-LABEL: @select_on_splat
// CHECK: %[[MIXED:.+]] = tosa.select
// CHECK-NEXT: return %arg1, %[[MIXED]]
func.func @select_on_splat(%x: !i, %y: !i) -> (!i, !i) {
  %never = "tosa.const"() <{values = dense<false> : !b}> : () -> !b
  %some = "tosa.const"() <{values = dense<[true, false, true, true]> : !b}> : () -> !b
  %0 = tosa.select %never, %x, %y : (!b, !i, !i) -> !i
  %1 = tosa.select %some, %x, %y : (!b, !i, !i) -> !i
  return %0, %1 : !i, !i
}

// CHECK-LABEL: @select_on_negation
// CHECK: tosa.select %arg0, %arg2, %arg1
// CHECK-NEXT: tosa.select %arg0, %{{.+}}, %arg1
func.func @select_on_negation(%p: !b, %x: !b, %y: !b) -> (!b, !b) {
  %not = tosa.logical_not %p : (!b) -> !b
  %0 = tosa.select %not, %x, %y : (!b, !b, !b) -> !b
  %1 = tosa.select %p, %not, %x : (!b, !b, !b) -> !b
  return %0, %1 : !b, !b
}

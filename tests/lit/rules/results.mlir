// RUN: tosa-fold %s -o %t && FileCheck %s < %t
// RUN: tosa-fold %t | diff %t -

!t = tensor<4xf32>

// CHECK-LABEL: @shared_work
// CHECK-NEXT: %[[E:.+]] = tosa.exp %arg0
// CHECK-NEXT: %[[COPY:.+]] = tosa.identity %[[E]]
// CHECK-NEXT: return %[[E]], %[[COPY]], %[[E]], %[[COPY]]
func.func @shared_work(%x: !t) -> (!t, !t, !t, !t) {
  %0 = tosa.exp %x : (!t) -> !t
  %1 = tosa.exp %x : (!t) -> !t
  return %0, %1, %0, %1 : !t, !t, !t, !t
}

// CHECK-LABEL: @cancelled_work
// CHECK-NEXT: %[[COPY:.+]] = tosa.identity %arg0
// CHECK-NEXT: return %arg0, %[[COPY]]
func.func @cancelled_work(%x: !t) -> (!t, !t) {
  %0 = tosa.reverse %x {axis = 0 : i32} : (!t) -> !t
  %1 = tosa.reverse %0 {axis = 0 : i32} : (!t) -> !t
  return %x, %1 : !t, !t
}

// CHECK-LABEL: @constants_are_shared
// CHECK-NEXT: %[[C:.+]] = "tosa.const"
// CHECK-NEXT: return %[[C]], %[[C]]
func.func @constants_are_shared() -> (!t, !t) {
  %0 = "tosa.const"() <{values = dense<1.0> : !t}> : () -> !t
  %1 = tosa.abs %0 : (!t) -> !t
  return %0, %1 : !t, !t
}

// CHECK-LABEL: @not_tensors
// CHECK-COUNT-2: arith.addi
func.func @not_tensors(%x: index) -> (index, index) {
  %0 = arith.addi %x, %x : index
  %1 = arith.addi %x, %x : index
  return %0, %1 : index, index
}

// CHECK-LABEL: func.func private @inner
// CHECK-NEXT: return %arg0, %arg0
func.func private @inner(%x: !t) -> (!t, !t) {
  %0 = tosa.identity %x : (!t) -> !t
  return %x, %0 : !t, !t
}

func.func @outer(%x: !t) -> (!t, !t) {
  %0:2 = func.call @inner(%x) : (!t) -> (!t, !t)
  return %0#0, %0#1 : !t, !t
}

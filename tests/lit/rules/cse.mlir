// RUN: tosa-fold %s --cse --symbol-dce | FileCheck %s --check-prefixes=CHECK,PASS
// RUN: tosa-fold %s | FileCheck %s --check-prefixes=CHECK,FULL

!v = tensor<2xi32>

// CHECK-LABEL: @equal_ops
// CHECK-NEXT: %[[SUM:.+]] = tosa.add %arg0, %arg1
// CHECK-NEXT: %[[TAGGED:.+]] = tosa.add %arg0, %arg1 {tag}
// CHECK-NEXT: %[[LESS:.+]] = tosa.sub %arg0, %arg1
// CHECK-NEXT: %[[MORE:.+]] = tosa.sub %arg1, %arg0
// PASS-NEXT: return %[[SUM]], %[[SUM]], %[[TAGGED]], %[[LESS]], %[[MORE]]
// FULL-NEXT: %[[COPY:.+]] = tosa.identity %[[SUM]]
// FULL-NEXT: return %[[SUM]], %[[COPY]], %[[TAGGED]], %[[LESS]], %[[MORE]]
func.func @equal_ops(%x: !v, %y: !v) -> (!v, !v, !v, !v, !v) {
  %0 = tosa.add %x, %y : (!v, !v) -> !v
  %1 = tosa.add %x, %y : (!v, !v) -> !v
  %2 = tosa.add %x, %y {tag} : (!v, !v) -> !v
  %3 = tosa.sub %x, %y : (!v, !v) -> !v
  %4 = tosa.sub %y, %x : (!v, !v) -> !v
  return %0, %1, %2, %3, %4 : !v, !v, !v, !v, !v
}

// CHECK-LABEL: @effects_stay
// CHECK-COUNT-2: call @called
// CHECK-COUNT-2: "vendor.next"
func.func @effects_stay(%x: !v) {
  %0 = func.call @called(%x) : (!v) -> !v
  %1 = func.call @called(%x) : (!v) -> !v
  %2 = "vendor.next"() {hooks = [{on_error = @listed}, #vendor.hook<@mentioned>]} : () -> !v
  %3 = "vendor.next"() {hooks = [{on_error = @listed}, #vendor.hook<@mentioned>]} : () -> !v
  return
}

// CHECK-LABEL: @elided_data_may_differ
// PASS-NEXT: %[[ONE:.+]] = "tosa.const"
// PASS-NEXT: return %[[ONE]], %[[ONE]]
// FULL-NEXT: %[[ONE:.+]] = "tosa.const"
// FULL-NEXT: %[[OTHER:.+]] = "tosa.const"
// FULL-NEXT: return %[[ONE]], %[[OTHER]]
func.func @elided_data_may_differ() -> (!v, !v) {
  %0 = "tosa.const"() <{values = dense_resource<__elided__> : !v}> : () -> !v
  %1 = "tosa.const"() <{values = dense_resource<__elided__> : !v}> : () -> !v
  return %0, %1 : !v, !v
}

// CHECK-LABEL: @equal_blobs
// CHECK-NEXT: dense_resource<first>
// PASS-NEXT: dense_resource<second>
// CHECK-NEXT: return
func.func @equal_blobs() -> (!v, !v) {
  %0 = "tosa.const"() <{values = dense_resource<first> : !v}> : () -> !v
  %1 = "tosa.const"() <{values = dense_resource<second> : !v}> : () -> !v
  return %0, %1 : !v, !v
}

// The first two are the same. A branch keeps its own constant, since it may use nothing from outside.
// CHECK-LABEL: @branches
// CHECK: %[[SAME:.+]] = tosa.cond_if
// CHECK: dense<5>
// CHECK: %[[OTHER:.+]] = tosa.cond_if
// CHECK: dense<6>
// PASS: return %{{.+}}, %[[SAME]], %[[SAME]], %[[OTHER]]
// FULL: %[[COPY:.+]] = tosa.identity %[[SAME]]
// FULL-NEXT: return %{{.+}}, %[[SAME]], %[[COPY]], %[[OTHER]]
func.func @branches(%p: tensor<i1>, %x: !v) -> (!v, !v, !v, !v) {
  %five = "tosa.const"() <{values = dense<5> : !v}> : () -> !v
  %0 = "tosa.cond_if"(%p, %x) ({
  ^then(%a: !v):
    %c = "tosa.const"() <{values = dense<5> : !v}> : () -> !v
    tosa.yield %c : !v
  }, {
  ^else(%a: !v):
    tosa.yield %a : !v
  }) : (tensor<i1>, !v) -> !v
  %1 = "tosa.cond_if"(%p, %x) ({
  ^then(%a: !v):
    %c = "tosa.const"() <{values = dense<5> : !v}> : () -> !v
    tosa.yield %c : !v
  }, {
  ^else(%a: !v):
    tosa.yield %a : !v
  }) : (tensor<i1>, !v) -> !v
  %2 = "tosa.cond_if"(%p, %x) ({
  ^then(%a: !v):
    %c = "tosa.const"() <{values = dense<6> : !v}> : () -> !v
    tosa.yield %c : !v
  }, {
  ^else(%a: !v):
    tosa.yield %a : !v
  }) : (tensor<i1>, !v) -> !v
  return %five, %0, %1, %2 : !v, !v, !v, !v
}

// CHECK: func.func private @called
// CHECK: func.func private @called_in_turn
// CHECK: func.func private @listed
// CHECK: func.func private @mentioned
// CHECK-NOT: @orphan
func.func private @called(%x: !v) -> !v {
  %0 = func.call @called_in_turn(%x) : (!v) -> !v
  return %0 : !v
}
func.func private @called_in_turn(!v) -> !v
func.func private @listed()
func.func private @mentioned()
func.func private @orphan() {
  func.call @orphan_too() : () -> ()
  return
}
func.func private @orphan_too() {
  func.call @orphan() : () -> ()
  return
}

{-# dialect_resources: { builtin: { first: "0x040000000100000002000000", second: "0x040000000100000002000000" } } #-}

// RUN: tosa-fold %s --canonicalize | FileCheck %s --check-prefixes=CHECK,DOWN
// RUN: tosa-fold %s | FileCheck %s --check-prefixes=CHECK,DOWN
// RUN: tosa-fold %s --canonicalize=top-down=false | FileCheck %s --check-prefixes=CHECK,UP

!v = tensor<2xi32>

// A constant stays if only constants precede it. Any other goes to the very front, and a repeated one goes.
// CHECK-LABEL: @hoisting
// CHECK-NEXT: dense<4>
// CHECK-NEXT: dense<3>
// CHECK-NEXT: dense<1> {{.*}} {first}
// CHECK-NEXT: dense<2>
// CHECK-NEXT: tosa.abs
// CHECK-NEXT: return %2, %3, %4, %1, %0, %2
func.func @hoisting(%x: !v) -> (!v, !v, !v, !v, !v, !v) {
  %one = "tosa.const"() <{values = dense<1> : !v}> {first} : () -> !v
  %two = "tosa.const"() <{values = dense<2> : !v}> : () -> !v
  %abs = tosa.abs %x : (!v) -> !v
  %three = "tosa.const"() <{values = dense<3> : !v}> : () -> !v
  %four = "tosa.const"() <{values = dense<4> : !v}> : () -> !v
  %again = "tosa.const"() <{values = dense<[1, 1]> : !v}> {second} : () -> !v
  return %one, %two, %abs, %three, %four, %again : !v, !v, !v, !v, !v, !v
}

// CHECK-LABEL: @folded_constants_come_a_round_later
// CHECK-NEXT: dense<-1>
// CHECK-NEXT: dense<3>
// CHECK-NEXT: dense<9>
// CHECK-NEXT: dense<1>
// CHECK-NEXT: dense<2>
// CHECK-NEXT: tosa.abs
func.func @folded_constants_come_a_round_later(%x: !v) -> (!v, !v, !v, !v, !v, !v) {
  %one = "tosa.const"() <{values = dense<1> : !v}> : () -> !v
  %two = "tosa.const"() <{values = dense<2> : !v}> : () -> !v
  %abs = tosa.abs %x : (!v) -> !v
  %sum = tosa.add %one, %two : (!v, !v) -> !v
  %difference = tosa.sub %one, %two : (!v, !v) -> !v
  %nine = "tosa.const"() <{values = dense<9> : !v}> : () -> !v
  return %one, %two, %abs, %sum, %difference, %nine : !v, !v, !v, !v, !v, !v
}

// CHECK-LABEL: @constants_that_differ
// CHECK-NEXT: "tosa.const"() <{values = dense<0.0
// CHECK-NEXT: "tosa.const"() <{values = dense<-0.0
// CHECK-NEXT: arith.constant dense<0.0
func.func @constants_that_differ() -> (tensor<f32>, tensor<f32>, tensor<f32>) {
  %0 = "tosa.const"() <{values = dense<0.0> : tensor<f32>}> : () -> tensor<f32>
  %1 = "tosa.const"() <{values = dense<-0.0> : tensor<f32>}> : () -> tensor<f32>
  %2 = arith.constant dense<0.0> : tensor<f32>
  return %0, %1, %2 : tensor<f32>, tensor<f32>, tensor<f32>
}

// The middle clamp can merge with either neighbour, but not with both.
// CHECK-LABEL: @direction
// DOWN-NEXT: {max_val = 4 : i32, min_val = 2 : i32}
// DOWN-NEXT: {max_val = 9 : i32, min_val = 6 : i32}
// UP-NEXT: {max_val = 4 : i32, min_val = 0 : i32}
// UP-NEXT: {max_val = 8 : i32, min_val = 6 : i32}
func.func @direction(%x: !v) -> !v {
  %0 = tosa.clamp %x {min_val = 0 : i32, max_val = 4 : i32} : (!v) -> !v
  %1 = tosa.clamp %0 {min_val = 2 : i32, max_val = 8 : i32} : (!v) -> !v
  %2 = tosa.clamp %1 {min_val = 6 : i32, max_val = 9 : i32} : (!v) -> !v
  return %2 : !v
}

// The first loop is unused and pure. The second has an effect, and keeps its constant inside.
// CHECK-LABEL: @regions
// CHECK-NEXT: dense<5>
// CHECK-NEXT: tosa.while_loop
// CHECK: } do {
// CHECK: dense<5>
// CHECK-NEXT: tosa.logical_not
// CHECK-NEXT: "vendor.log"
// CHECK-NOT: tosa.while_loop
// CHECK: return
func.func @regions(%p: tensor<i1>) -> !v {
  %five = "tosa.const"() <{values = dense<5> : !v}> : () -> !v
  %0 = "tosa.while_loop"(%p) ({
  ^condition(%a: tensor<i1>):
    tosa.yield %a : tensor<i1>
  }, {
  ^body(%a: tensor<i1>):
    %not = tosa.logical_not %a : (tensor<i1>) -> tensor<i1>
    tosa.yield %not : tensor<i1>
  }) : (tensor<i1>) -> tensor<i1>
  %1 = "tosa.while_loop"(%p) ({
  ^condition(%a: tensor<i1>):
    tosa.yield %a : tensor<i1>
  }, {
  ^body(%a: tensor<i1>):
    %not = tosa.logical_not %a : (tensor<i1>) -> tensor<i1>
    %inner = "tosa.const"() <{values = dense<5> : !v}> : () -> !v
    "vendor.log"(%inner) : (!v) -> ()
    tosa.yield %not : tensor<i1>
  }) : (tensor<i1>) -> tensor<i1>
  return %five : !v
}

// CHECK-LABEL: "vendor.function"
// CHECK-NEXT: dense<4>
// CHECK-NEXT: "vendor.return"
"vendor.function"() ({
  %two = "tosa.const"() <{values = dense<2> : !v}> : () -> !v
  %sum = tosa.add %two, %two : (!v, !v) -> !v
  "vendor.return"(%sum) : (!v) -> ()
}) : () -> ()

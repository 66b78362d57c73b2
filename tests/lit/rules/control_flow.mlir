// RUN: tosa-fold %s -o %t && FileCheck %s < %t
// RUN: tosa-fold %t | diff %t -

// CHECK-LABEL: func.func @known_branch(
// CHECK-NEXT:    %[[ELSE:.+]] = tosa.exp %arg0
// CHECK-NEXT:    return %[[ELSE]]
func.func @known_branch(%x: tensor<2xf32>) -> tensor<2xf32> {
  %false = "tosa.const"() <{values = dense<false> : tensor<i1>}> : () -> tensor<i1>
  %0 = tosa.cond_if %false (%y = %x) : tensor<i1> (tensor<2xf32>) -> tensor<2xf32> {
  ^bb0(%y: tensor<2xf32>):
    tosa.yield %y : tensor<2xf32>
  } else {
  ^bb0(%y: tensor<2xf32>):
    %1 = tosa.exp %y : (tensor<2xf32>) -> tensor<2xf32>
    tosa.yield %1 : tensor<2xf32>
  }
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func.func @known_branch_with_an_effect(
// CHECK-NEXT:    call @print(%arg0)
// CHECK-NEXT:    return
func.func @known_branch_with_an_effect(%x: tensor<2xf32>, %y: tensor<2xf32>) {
  %true = "tosa.const"() <{values = dense<true> : tensor<i1>}> : () -> tensor<i1>
  "tosa.cond_if"(%true) ({
    func.call @print(%x) : (tensor<2xf32>) -> ()
    "tosa.yield"() : () -> ()
  }, {
    func.call @print(%y) : (tensor<2xf32>) -> ()
    "tosa.yield"() : () -> ()
  }) : (tensor<i1>) -> ()
  return
}
func.func private @print(tensor<2xf32>)

// CHECK-LABEL: func.func @not_a_branch_with_an_unknown_op(
// CHECK:         cond_if
// CHECK-NEXT:    "other.print"(%arg0)
func.func @not_a_branch_with_an_unknown_op(%x: tensor<2xf32>, %y: tensor<2xf32>) {
  %true = "tosa.const"() <{values = dense<true> : tensor<i1>}> : () -> tensor<i1>
  "tosa.cond_if"(%true) ({
    "other.print"(%x) : (tensor<2xf32>) -> ()
    "tosa.yield"() : () -> ()
  }, {
    "other.print"(%y) : (tensor<2xf32>) -> ()
    "tosa.yield"() : () -> ()
  }) : (tensor<i1>) -> ()
  return
}

// CHECK-LABEL: func.func @not_an_unknown_branch(
// CHECK-NEXT:    tosa.cond_if
func.func @not_an_unknown_branch(%p: tensor<i1>, %x: tensor<2xf32>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %0 = tosa.cond_if %p : tensor<i1> -> tensor<2xf32> {
    tosa.yield %x : tensor<2xf32>
  } else {
    tosa.yield %y : tensor<2xf32>
  }
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func.func @idle_loop(
// CHECK-NEXT:    return %arg0
func.func @idle_loop(%x: tensor<2xf32>) -> tensor<2xf32> {
  %start = "tosa.const"() <{values = dense<3> : tensor<i32>}> : () -> tensor<i32>
  %0:2 = tosa.while_loop (%count = %start, %y = %x) : (tensor<i32>, tensor<2xf32>) -> (tensor<i32>, tensor<2xf32>) {
    %three = "tosa.const"() <{values = dense<3> : tensor<i32>}> : () -> tensor<i32>
    %1 = tosa.greater %three, %count : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %1 : tensor<i1>
  } do {
  ^bb0(%count: tensor<i32>, %y: tensor<2xf32>):
    %1 = tosa.add %count, %count : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %2 = tosa.exp %y : (tensor<2xf32>) -> tensor<2xf32>
    tosa.yield %1, %2 : tensor<i32>, tensor<2xf32>
  }
  return %0#1 : tensor<2xf32>
}

// CHECK-LABEL: func.func @not_a_loop_that_runs(
// CHECK:         tosa.while_loop
func.func @not_a_loop_that_runs(%x: tensor<2xf32>) -> tensor<2xf32> {
  %start = "tosa.const"() <{values = dense<2> : tensor<i32>}> : () -> tensor<i32>
  %0:2 = tosa.while_loop (%count = %start, %y = %x) : (tensor<i32>, tensor<2xf32>) -> (tensor<i32>, tensor<2xf32>) {
    %three = "tosa.const"() <{values = dense<3> : tensor<i32>}> : () -> tensor<i32>
    %1 = tosa.greater %three, %count : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %1 : tensor<i1>
  } do {
  ^bb0(%count: tensor<i32>, %y: tensor<2xf32>):
    %1 = tosa.add %count, %count : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %2 = tosa.exp %y : (tensor<2xf32>) -> tensor<2xf32>
    tosa.yield %1, %2 : tensor<i32>, tensor<2xf32>
  }
  return %0#1 : tensor<2xf32>
}

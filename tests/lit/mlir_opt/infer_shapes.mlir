// RUN: tosa-fold --allow-unregistered-dialect --tosa-infer-shapes %s | FileCheck %s

// CHECK-LABEL: func.func @cast_for_other_dialects
// CHECK-NEXT:    %[[EXP:.+]] = tosa.exp {{.*}} -> tensor<2x3xf32>
// CHECK-NEXT:    %[[CAST:.+]] = tensor.cast %[[EXP]] : tensor<2x3xf32> to tensor<*xf32>
// CHECK-NEXT:    tosa.reduce_sum %[[EXP]] {{.*}} -> tensor<2x1xf32>
// CHECK-NEXT:    "t.sink"(%[[CAST]])
// CHECK-NEXT:    return %[[CAST]]
func.func @cast_for_other_dialects(%x: tensor<2x3xf32>) -> tensor<*xf32> {
  %0 = tosa.exp %x : (tensor<2x3xf32>) -> tensor<*xf32>
  %1 = tosa.reduce_sum %0 {axis = 1 : i32} : (tensor<*xf32>) -> tensor<*xf32>
  "t.sink"(%0) : (tensor<*xf32>) -> ()
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @unranked_operand
// CHECK-NEXT:    tosa.add {{.*}} -> tensor<*xf32>
func.func @unranked_operand(%x: tensor<*xf32>, %y: tensor<2xf32>) -> tensor<*xf32> {
  %0 = tosa.add %x, %y : (tensor<*xf32>, tensor<2xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @branches
// CHECK:         tosa.cond_if {{.*}} -> tensor<?x3xf32>
// CHECK:         tosa.yield {{.*}} : tensor<2x3xf32>
// CHECK:         tosa.yield {{.*}} : tensor<1x3xf32>
// CHECK:         tensor.cast {{.*}} : tensor<?x3xf32> to tensor<*xf32>
func.func @branches(%c: tensor<i1>, %x: tensor<2x3xf32>) -> tensor<*xf32> {
  %0 = tosa.cond_if %c (%a = %x) : tensor<i1> (tensor<2x3xf32>) -> tensor<*xf32> {
  ^bb0(%a: tensor<*xf32>):
    %1 = tosa.exp %a : (tensor<*xf32>) -> tensor<*xf32>
    tosa.yield %1 : tensor<*xf32>
  } else {
  ^bb0(%a: tensor<*xf32>):
    %1 = tosa.reduce_max %a {axis = 0 : i32} : (tensor<*xf32>) -> tensor<*xf32>
    tosa.yield %1 : tensor<*xf32>
  }
  return %0 : tensor<*xf32>
}

// CHECK-LABEL: func.func @growing_loop
// CHECK:         ^bb0(%{{.*}}: tensor<?x3xf32>)
// CHECK:         tosa.concat {{.*}} -> tensor<?x3xf32>
// CHECK:         tensor.cast {{.*}} : tensor<?x3xf32> to tensor<*xf32>
func.func @growing_loop(%c: tensor<i1>, %x: tensor<2x3xf32>) -> tensor<*xf32> {
  %0 = "tosa.while_loop"(%x) ({
  ^bb0(%a: tensor<*xf32>):
    tosa.yield %c : tensor<i1>
  }, {
  ^bb0(%a: tensor<*xf32>):
    %1 = tosa.concat %a, %a {axis = 0 : i32} : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
    tosa.yield %1 : tensor<*xf32>
  }) : (tensor<2x3xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

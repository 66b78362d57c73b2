// RUN: tosa-fold --allow-unregistered-dialect %s -o %t && FileCheck %s  < %t
// RUN: not grep tensor.cast %t
// RUN: tosa-fold --allow-unregistered-dialect %t | diff %t -

// CHECK-LABEL: func.func @inner_values
// CHECK-SAME:    -> tensor<?x?xf32>
// CHECK:         tosa.exp {{.*}} -> tensor<2x3xf32>
// CHECK:         tosa.concat {{.*}} -> tensor<4x3xf32>
// CHECK:         tosa.tanh {{.*}} -> tensor<?x?xf32>
func.func @inner_values(%x: tensor<2x3xf32>) -> tensor<?x?xf32> {
  %0 = tosa.exp %x : (tensor<2x3xf32>) -> tensor<*xf32>
  %1 = tosa.concat %0, %x {axis = 0 : i32} : (tensor<*xf32>, tensor<2x3xf32>) -> tensor<?x?xf32>
  %2 = tosa.tanh %1 : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return %2 : tensor<?x?xf32>
}

// The size is known although the value that has it is returned, and so keeps its type.
// CHECK-LABEL: func.func @dim_of_a_returned_value
// CHECK:         %[[SHAPE:.+]] = tosa.const_shape {{.*}}dense<[6, 1]>
// CHECK-NOT:     tosa.dim
// CHECK:         tosa.exp {{.*}} -> tensor<?x?xf32>
// CHECK:         tosa.reshape %{{.*}}, %[[SHAPE]] {{.*}} -> tensor<6x1xf32>
func.func @dim_of_a_returned_value(%x: tensor<2x3xf32>) -> (tensor<?x?xf32>, tensor<?x?xf32>) {
  %one = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.exp %x : (tensor<2x3xf32>) -> tensor<?x?xf32>
  %1 = tosa.dim %0 {axis = 0 : i32} : (tensor<?x?xf32>) -> !tosa.shape<1>
  %2 = tosa.dim %0 {axis = 1 : i32} : (tensor<?x?xf32>) -> !tosa.shape<1>
  %3 = tosa.mul_shape %1, %2 : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %4 = tosa.concat_shape %3, %one : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
  %5 = tosa.reshape %0, %4 : (tensor<?x?xf32>, !tosa.shape<2>) -> tensor<?x?xf32>
  %6 = tosa.tanh %5 : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0, %6 : tensor<?x?xf32>, tensor<?x?xf32>
}

// CHECK-LABEL: func.func @read_by_an_unknown_op
// CHECK:         tosa.exp {{.*}} -> tensor<?xf32>
func.func @read_by_an_unknown_op(%x: tensor<2xf32>) {
  %0 = tosa.exp %x : (tensor<2xf32>) -> tensor<?xf32>
  "t.sink"(%0) : (tensor<?xf32>) -> ()
  return
}

// A size of 1 may be broadcast, so it says nothing of the result.
// CHECK-LABEL: func.func @broadcast
// CHECK:         tosa.add {{.*}} -> tensor<?x5xf32>
func.func @broadcast(%x: tensor<?x?xf32>, %y: tensor<1x5xf32>) -> tensor<?x?xf32> {
  %0 = tosa.add %x, %y : (tensor<?x?xf32>, tensor<1x5xf32>) -> tensor<?x?xf32>
  %1 = tosa.tanh %0 : (tensor<?x?xf32>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @branches
// CHECK:         tosa.cond_if {{.*}} -> (tensor<2xf32>, tensor<?xf32>)
// CHECK:         tosa.yield {{.*}} : tensor<2xf32>, tensor<?xf32>
// CHECK:         tosa.yield {{.*}} : tensor<2xf32>, tensor<?xf32>
func.func @branches(%c: tensor<i1>, %x: tensor<2xf32>, %y: tensor<1xf32>) -> tensor<?xf32> {
  %0:2 = tosa.cond_if %c : tensor<i1> -> (tensor<?xf32>, tensor<?xf32>) {
    %1 = tosa.exp %x : (tensor<2xf32>) -> tensor<?xf32>
    %2 = tosa.log %x : (tensor<2xf32>) -> tensor<?xf32>
    tosa.yield %1, %2 : tensor<?xf32>, tensor<?xf32>
  } else {
    %1 = tosa.sin %x : (tensor<2xf32>) -> tensor<?xf32>
    %2 = tosa.log %y : (tensor<1xf32>) -> tensor<?xf32>
    tosa.yield %1, %2 : tensor<?xf32>, tensor<?xf32>
  }
  %3 = tosa.concat %0#0, %0#1 {axis = 0 : i32} : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %3 : tensor<?xf32>
}

// The first value keeps its size; the second doubles in each iteration.
// CHECK-LABEL: func.func @loop
// CHECK:         tosa.while_loop {{.*}} -> (tensor<1xf32>, tensor<?xf32>)
// CHECK:         tosa.concat {{.*}} : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
func.func @loop(%x: tensor<1xf32>) -> tensor<?xf32> {
  %a = tosa.exp %x : (tensor<1xf32>) -> tensor<?xf32>
  %b = tosa.log %x : (tensor<1xf32>) -> tensor<?xf32>
  %0:2 = tosa.while_loop (%p = %a, %q = %b) : (tensor<?xf32>, tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
    %1 = tosa.floor %p : (tensor<?xf32>) -> tensor<?xf32>
    %2 = tosa.greater %p, %1 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xi1>
    tosa.yield %2 : tensor<?xi1>
  } do {
  ^bb0(%p: tensor<?xf32>, %q: tensor<?xf32>):
    %1 = tosa.add %p, %p : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    %2 = tosa.concat %q, %q {axis = 0 : i32} : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    tosa.yield %1, %2 : tensor<?xf32>, tensor<?xf32>
  }
  %3 = tosa.add %0#0, %0#1 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %3 : tensor<?xf32>
}

// Writing the sizes out would make text that no tool reads.
// CHECK-LABEL: func.func @fails_at_run_time
// CHECK:         tosa.exp {{.*}} -> tensor<?xf32>
func.func @fails_at_run_time(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<3xf32> {
  %0 = tosa.exp %x : (tensor<2xf32>) -> tensor<?xf32>
  %1 = tosa.add %0, %y : (tensor<?xf32>, tensor<3xf32>) -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// CHECK-LABEL: func.func @spell_out_reshape
// CHECK-DAG:     dense<[3, 2]>
// CHECK-DAG:     dense<[-1, 2]>
func.func @spell_out_reshape(%x: tensor<6xf32>, %y: tensor<?xf32>) -> (tensor<3x2xf32>, tensor<?x2xf32>) {
  %shape = tosa.const_shape {values = dense<[-1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %x, %shape : (tensor<6xf32>, !tosa.shape<2>) -> tensor<3x2xf32>
  %1 = tosa.reshape %y, %shape : (tensor<?xf32>, !tosa.shape<2>) -> tensor<?x2xf32>
  return %0, %1 : tensor<3x2xf32>, tensor<?x2xf32>
}

// RUN: tosa-fold --check %s -o %t && FileCheck %s < %t
// RUN: tosa-fold %t | diff %t -

// CHECK-LABEL: func.func @stack_with_a_dynamic_batch
// CHECK-NEXT:    %[[R:.+]] = tosa.concat %arg0, %arg1 {axis = 1 : i32}
// CHECK-NEXT:    return %[[R]]
func.func @stack_with_a_dynamic_batch(%x: tensor<?x3xf32>, %y: tensor<?x3xf32>) -> tensor<?x6xf32> {
  %unit = tosa.const_shape {values = dense<[-1, 1, 3]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %flat = tosa.const_shape {values = dense<[-1, 6]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %x, %unit : (tensor<?x3xf32>, !tosa.shape<3>) -> tensor<?x1x3xf32>
  %1 = tosa.reshape %y, %unit : (tensor<?x3xf32>, !tosa.shape<3>) -> tensor<?x1x3xf32>
  %2 = tosa.concat %0, %1 {axis = 1 : i32} : (tensor<?x1x3xf32>, tensor<?x1x3xf32>) -> tensor<?x2x3xf32>
  %3 = tosa.reshape %2, %flat : (tensor<?x2x3xf32>, !tosa.shape<2>) -> tensor<?x6xf32>
  return %3 : tensor<?x6xf32>
}

// CHECK-LABEL: func.func @interleaved
// CHECK:         tosa.concat {{.*}} {axis = 2 : i32}
// CHECK-NEXT:    tosa.reshape
func.func @interleaved(%x: tensor<2x3xf32>, %y: tensor<2x3xf32>) -> tensor<2x6xf32> {
  %unit = tosa.const_shape {values = dense<[2, 3, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %flat = tosa.const_shape {values = dense<[2, 6]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %x, %unit : (tensor<2x3xf32>, !tosa.shape<3>) -> tensor<2x3x1xf32>
  %1 = tosa.reshape %y, %unit : (tensor<2x3xf32>, !tosa.shape<3>) -> tensor<2x3x1xf32>
  %2 = tosa.concat %0, %1 {axis = 2 : i32} : (tensor<2x3x1xf32>, tensor<2x3x1xf32>) -> tensor<2x3x2xf32>
  %3 = tosa.reshape %2, %flat : (tensor<2x3x2xf32>, !tosa.shape<2>) -> tensor<2x6xf32>
  return %3 : tensor<2x6xf32>
}

// CHECK-LABEL: func.func @repeat_rows_and_repeat_elements
// CHECK:         %[[ROWS:.+]] = tosa.tile %arg0, %{{.+}} -> tensor<?x6xf32>
// CHECK:         tosa.tile {{.*}} -> tensor<?x3x2xf32>
// CHECK-NEXT:    %[[ELEMENTS:.+]] = tosa.reshape
// CHECK-NEXT:    return %[[ROWS]], %[[ELEMENTS]]
func.func @repeat_rows_and_repeat_elements(%x: tensor<?x3xf32>) -> (tensor<?x6xf32>, tensor<?x6xf32>) {
  %flat = tosa.const_shape {values = dense<[-1, 6]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %before = tosa.const_shape {values = dense<[-1, 1, 3]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %rows = tosa.const_shape {values = dense<[1, 2, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.reshape %x, %before : (tensor<?x3xf32>, !tosa.shape<3>) -> tensor<?x1x3xf32>
  %1 = tosa.tile %0, %rows : (tensor<?x1x3xf32>, !tosa.shape<3>) -> tensor<?x2x3xf32>
  %2 = tosa.reshape %1, %flat : (tensor<?x2x3xf32>, !tosa.shape<2>) -> tensor<?x6xf32>
  %after = tosa.const_shape {values = dense<[-1, 3, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %elements = tosa.const_shape {values = dense<[1, 1, 2]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %3 = tosa.reshape %x, %after : (tensor<?x3xf32>, !tosa.shape<3>) -> tensor<?x3x1xf32>
  %4 = tosa.tile %3, %elements : (tensor<?x3x1xf32>, !tosa.shape<3>) -> tensor<?x3x2xf32>
  %5 = tosa.reshape %4, %flat : (tensor<?x3x2xf32>, !tosa.shape<2>) -> tensor<?x6xf32>
  return %2, %5 : tensor<?x6xf32>, tensor<?x6xf32>
}

// CHECK-LABEL: func.func @copies_of_a_column
// CHECK-NEXT:    %[[E:.+]] = tosa.exp %arg0 : (tensor<2x1xf32>)
// CHECK-NEXT:    tosa.sub %arg1, %[[E]]
func.func @copies_of_a_column(%x: tensor<2x1xf32>, %y: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = tosa.concat %x, %x, %x {axis = 1 : i32} : (tensor<2x1xf32>, tensor<2x1xf32>, tensor<2x1xf32>) -> tensor<2x3xf32>
  %1 = tosa.exp %0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %2 = tosa.sub %y, %1 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return %2 : tensor<2x3xf32>
}

// CHECK-LABEL: func.func @copies_of_two_columns
// CHECK-NEXT:    tosa.concat
func.func @copies_of_two_columns(%x: tensor<2x2xf32>, %y: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %0 = tosa.concat %x, %x {axis = 1 : i32} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x4xf32>
  %1 = tosa.sub %y, %0 : (tensor<2x4xf32>, tensor<2x4xf32>) -> tensor<2x4xf32>
  return %1 : tensor<2x4xf32>
}

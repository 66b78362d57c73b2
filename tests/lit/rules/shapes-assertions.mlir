// RUN: tosa-fold %s --fast-math | FileCheck %s

// CHECK-LABEL: @only_open_assertions_stay
// CHECK: tosa.dim
// CHECK-NEXT: tosa.assert_equal_shape
// CHECK-NEXT: return
func.func @only_open_assertions_stay(%x: tensor<?xf32>) {
  %one = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %five = tosa.const_shape {values = dense<5> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.dim %x {axis = 0 : i32} : (tensor<?xf32>) -> !tosa.shape<1>
  tosa.assert_equal_shape %one, %five {allow_broadcast = true} : (!tosa.shape<1>, !tosa.shape<1>) -> ()
  tosa.assert_equal_shape %size, %size {allow_broadcast = false} : (!tosa.shape<1>, !tosa.shape<1>) -> ()
  tosa.assert_equal_shape %size, %five {allow_broadcast = false} : (!tosa.shape<1>, !tosa.shape<1>) -> ()
  return
}

// RUN: tosa-fold --tosa-infer-shapes="fold-shape-expressions convert-function-boundaries" %s | FileCheck %s
// RUN: tosa-fold --tosa-infer-shapes="fold-shape-expressions" %s | FileCheck %s --check-prefix=KEPT

// CHECK-LABEL: @flatten(%arg0: tensor<4x3xf32>) -> tensor<12xf32>
// CHECK-NEXT: tosa.const_shape
// CHECK-NEXT: tosa.reshape
// CHECK-NEXT: return
// KEPT: @flatten(%arg0: tensor<4x3xf32>) -> tensor<?xf32>
// KEPT: tensor.cast %{{.+}} : tensor<12xf32> to tensor<?xf32>
func.func @flatten(%x: tensor<4x3xf32>) -> tensor<?xf32> {
  %h = tosa.dim %x {axis = 0 : i32} : (tensor<4x3xf32>) -> !tosa.shape<1>
  %w = tosa.dim %x {axis = 1 : i32} : (tensor<4x3xf32>) -> !tosa.shape<1>
  %n = tosa.mul_shape %h, %w : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %0 = tosa.reshape %x, %n : (tensor<4x3xf32>, !tosa.shape<1>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// A function that is called keeps its signature.
// CHECK-LABEL: @called(%arg0: tensor<2xf32>) -> tensor<?xf32>
func.func @called(%x: tensor<2xf32>) -> tensor<?xf32> {
  %0 = tosa.exp %x : (tensor<2xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
func.func @caller(%x: tensor<2xf32>) -> tensor<?xf32> {
  %0 = call @called(%x) : (tensor<2xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

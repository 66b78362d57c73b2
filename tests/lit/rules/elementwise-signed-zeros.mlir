// RUN: tosa-fold %s | FileCheck %s --check-prefixes=CHECK,EXACT
// RUN: tosa-fold %s --fast-math | FileCheck %s --check-prefixes=CHECK,LOOSE
// RUN: tosa-fold %s --canonicalize --cse | FileCheck %s --check-prefixes=CHECK,LOOSE

!t = tensor<4xf32>
!one = tensor<1xf32>
!image = tensor<1x2x2x1xf32>

// CHECK-LABEL: @terms_that_turn_minus_zero
// EXACT: tosa.add %arg0
// EXACT: tosa.sub %arg1
// LOOSE-NEXT: return %arg0, %arg1
func.func @terms_that_turn_minus_zero(%x: !t, %y: !t) -> (!t, !t) {
  %plus = "tosa.const"() <{values = dense<0.0> : !one}> : () -> !one
  %minus = "tosa.const"() <{values = dense<-0.0> : !one}> : () -> !one
  %0 = tosa.add %plus, %x : (!one, !t) -> !t
  %1 = tosa.sub %y, %minus : (!t, !one) -> !t
  return %0, %1 : !t, !t
}

// CHECK-LABEL: @terms_that_keep_both_zeros
// CHECK-NEXT: return %arg0, %arg1
func.func @terms_that_keep_both_zeros(%x: !t, %y: !t) -> (!t, !t) {
  %plus = "tosa.const"() <{values = dense<0.0> : !one}> : () -> !one
  %minus = "tosa.const"() <{values = dense<-0.0> : !one}> : () -> !one
  %0 = tosa.add %x, %minus : (!t, !one) -> !t
  %1 = tosa.sub %y, %plus : (!t, !one) -> !t
  return %0, %1 : !t, !t
}

// CHECK-LABEL: @never_minus_zero
// CHECK-NOT: tosa.add
// CHECK: return
func.func @never_minus_zero(%x: tensor<4xi8>) -> !t {
  %zero = "tosa.const"() <{values = dense<0.0> : !one}> : () -> !one
  %0 = tosa.cast %x : (tensor<4xi8>) -> !t
  %1 = tosa.reverse %0 {axis = 0 : i32} : (!t) -> !t
  %2 = tosa.add %1, %zero : (!t, !one) -> !t
  return %2 : !t
}

// CHECK-LABEL: @mask_before_softmax
// CHECK-NOT: tosa.add
// CHECK: return
func.func @mask_before_softmax(%x: !t) -> !t {
  %zero = "tosa.const"() <{values = dense<0.0> : !one}> : () -> !one
  %0 = tosa.add %x, %zero : (!t, !one) -> !t
  %1 = tosa.reduce_max %0 {axis = 0 : i32} : (!t) -> !one
  %2 = tosa.sub %0, %1 : (!t, !one) -> !t
  %3 = tosa.exp %2 : (!t) -> !t
  return %3 : !t
}

// Each add makes the other needless, so one has to stay.
// CHECK-LABEL: @one_of_two_stays
// EXACT: tosa.add
// CHECK-NOT: tosa.add
// CHECK: return
func.func @one_of_two_stays(%x: !t) -> !t {
  %zero = "tosa.const"() <{values = dense<0.0> : !one}> : () -> !one
  %0 = tosa.add %x, %zero : (!t, !one) -> !t
  %1 = tosa.floor %0 : (!t) -> !t
  %2 = tosa.add %1, %zero : (!t, !one) -> !t
  return %2 : !t
}

// CHECK-LABEL: @order_of_extrema
// EXACT: tosa.maximum %{{[0-9]+}}, %arg0
// LOOSE: tosa.maximum %arg0, %{{[0-9]+}}
// CHECK: tosa.maximum %arg1, %{{[0-9]+}}
// CHECK: tosa.minimum %arg0, %arg1
// EXACT: tosa.minimum %arg1, %arg0
// LOOSE-NOT: tosa.minimum
// CHECK: return
func.func @order_of_extrema(%x: !t, %y: !t) -> (!t, !t, !t, !t) {
  %zero = "tosa.const"() <{values = dense<0.0> : !one}> : () -> !one
  %two = "tosa.const"() <{values = dense<2.0> : !one}> : () -> !one
  %0 = tosa.maximum %zero, %x : (!one, !t) -> !t
  %1 = tosa.maximum %two, %y : (!one, !t) -> !t
  %2 = tosa.minimum %x, %y : (!t, !t) -> !t
  %3 = tosa.minimum %y, %x : (!t, !t) -> !t
  return %0, %1, %2, %3 : !t, !t, !t, !t
}

// CHECK-LABEL: @hidden_order_is_shared
// CHECK: tosa.minimum
// CHECK-NOT: tosa.minimum
// CHECK: return
func.func @hidden_order_is_shared(%x: !t, %y: !t) -> (!t, !t) {
  %0 = tosa.minimum %x, %y : (!t, !t) -> !t
  %1 = tosa.minimum %y, %x : (!t, !t) -> !t
  %2 = tosa.abs %1 : (!t) -> !t
  return %0, %2 : !t, !t
}

// CHECK-LABEL: @clamps_at_opposite_zeros
// CHECK: tosa.clamp
// EXACT-NEXT: tosa.clamp
// CHECK-NEXT: return
func.func @clamps_at_opposite_zeros(%x: !t) -> !t {
  %0 = tosa.clamp %x {min_val = -0.0 : f32, max_val = 6.0 : f32} : (!t) -> !t
  %1 = tosa.clamp %0 {min_val = 0.0 : f32, max_val = 1.0 : f32} : (!t) -> !t
  return %1 : !t
}

// CHECK-LABEL: @sums_of_one
// EXACT: tosa.reduce_sum
// EXACT: tosa.avg_pool2d
// LOOSE-NEXT: return %arg0, %arg1
func.func @sums_of_one(%x: !one, %y: !image) -> (!one, !image) {
  %zero = "tosa.const"() <{values = dense<0.0> : !one}> : () -> !one
  %0 = tosa.reduce_sum %x {axis = 0 : i32} : (!one) -> !one
  %1 = tosa.avg_pool2d %y, %zero, %zero {acc_type = f32, kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!image, !one, !one) -> !image
  return %0, %1 : !one, !image
}

// CHECK-LABEL: @pad_with_minus_zero
// EXACT: tosa.pad
// LOOSE-NOT: tosa.pad
// CHECK: tosa.conv2d
func.func @pad_with_minus_zero(%x: tensor<1x1x1x1xf32>, %bias: !one) -> !image {
  %zero = "tosa.const"() <{values = dense<0.0> : !one}> : () -> !one
  %minus = "tosa.const"() <{values = dense<-0.0> : !one}> : () -> !one
  %weight = "tosa.const"() <{values = dense<1.0> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
  %padding = tosa.const_shape {values = dense<[0, 0, 1, 0, 1, 0, 0, 0]> : tensor<8xindex>} : () -> !tosa.shape<8>
  %0 = tosa.pad %x, %padding, %minus : (tensor<1x1x1x1xf32>, !tosa.shape<8>, !one) -> !image
  %1 = tosa.conv2d %0, %weight, %bias, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (!image, tensor<1x1x1x1xf32>, !one, !one, !one) -> !image
  return %1 : !image
}

// RUN: tosa-fold %s -o %t && FileCheck %s < %t
// RUN: tosa-fold %t | diff %t -
// RUN: tosa-fold %s --tosa-attach-target=profiles=pro_int,pro_fp | tosa-fold | FileCheck %s --check-prefix=INT
// RUN: tosa-fold %s --tosa-attach-target=profiles=pro_fp | tosa-fold | FileCheck %s --check-prefix=FP
// RUN: tosa-fold %s --target=iree | FileCheck %s --check-prefix=IREE

// INT-LABEL: @not_without_the_integer_profile
// INT-NOT: f32
// INT: return
// FP-LABEL: @relu6
// FP: tosa.clamp {{.*}}f32
// IREE-LABEL: @across_a_transpose
// IREE: tosa.abs
// IREE-LABEL: @sigmoid
// IREE: tosa.table

// CHECK-LABEL: func.func @round_trip(
// CHECK-NEXT:    tosa.reverse %arg0
func.func @round_trip(%x: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %c0 = "tosa.const"() <{values = dense<0.25> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %c1 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c2 = "tosa.const"() <{values = dense<4.0> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %0 = tosa.cast %x : (tensor<2x3xi8>) -> tensor<2x3xf32>
  %1 = tosa.mul %0, %c0, %c1 : (tensor<2x3xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<2x3xf32>
  %2 = tosa.mul %1, %c2, %c1 : (tensor<2x3xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<2x3xf32>
  %3 = tosa.cast %2 : (tensor<2x3xf32>) -> tensor<2x3xi8>
  %4 = tosa.reverse %3 {axis = 0 : i32} : (tensor<2x3xi8>) -> tensor<2x3xi8>
  return %4 : tensor<2x3xi8>
}

// CHECK-LABEL: func.func @relu6(
// CHECK-NOT:     f32
// CHECK:         tosa.clamp {{.*}} {max_val = 24 : i8, min_val = 0 : i8}
// CHECK-NOT:     f32
// CHECK:         return
func.func @relu6(%x: tensor<2x3xi8>) -> tensor<6xi8> {
  %c0 = tosa.const_shape {values = dense<[6]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %c1 = "tosa.const"() <{values = dense<0.25> : tensor<1xf32>}> : () -> tensor<1xf32>
  %c2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c3 = "tosa.const"() <{values = dense<4.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.reshape %x, %c0 : (tensor<2x3xi8>, !tosa.shape<1>) -> tensor<6xi8>
  %1 = tosa.cast %0 : (tensor<6xi8>) -> tensor<6xf32>
  %2 = tosa.mul %1, %c1, %c2 : (tensor<6xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<6xf32>
  %3 = tosa.clamp %2 {max_val = 6.0 : f32, min_val = 0.0 : f32} : (tensor<6xf32>) -> tensor<6xf32>
  %4 = tosa.mul %3, %c3, %c2 : (tensor<6xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<6xf32>
  %5 = tosa.cast %4 : (tensor<6xf32>) -> tensor<6xi8>
  %6 = tosa.reverse %5 {axis = 0 : i32} : (tensor<6xi8>) -> tensor<6xi8>
  return %6 : tensor<6xi8>
}

// CHECK-LABEL: func.func @across_a_transpose(
// CHECK:         dense<"0x7F7F7E7D{{.*}}7D7E7F"> : tensor<256xi8>
// CHECK-NOT:     f32
// CHECK:         tosa.table
// CHECK-NOT:     f32
// CHECK:         return
func.func @across_a_transpose(%x: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %c0 = tosa.const_shape {values = dense<[3, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %c1 = "tosa.const"() <{values = dense<0.25> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %c2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c3 = "tosa.const"() <{values = dense<4.0> : tensor<1x1xf32>}> : () -> tensor<1x1xf32>
  %0 = tosa.reshape %x, %c0 : (tensor<2x3xi8>, !tosa.shape<2>) -> tensor<3x2xi8>
  %1 = tosa.cast %0 : (tensor<3x2xi8>) -> tensor<3x2xf32>
  %2 = tosa.mul %1, %c1, %c2 : (tensor<3x2xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<3x2xf32>
  %3 = tosa.abs %2 : (tensor<3x2xf32>) -> tensor<3x2xf32>
  %4 = tosa.transpose %3 {perms = array<i32: 1, 0>} : (tensor<3x2xf32>) -> tensor<2x3xf32>
  %5 = tosa.mul %4, %c3, %c2 : (tensor<2x3xf32>, tensor<1x1xf32>, tensor<1xi8>) -> tensor<2x3xf32>
  %6 = tosa.cast %5 : (tensor<2x3xf32>) -> tensor<2x3xi8>
  %7 = tosa.reverse %6 {axis = 0 : i32} : (tensor<2x3xi8>) -> tensor<2x3xi8>
  return %7 : tensor<2x3xi8>
}

// CHECK-LABEL: func.func @sigmoid(
// CHECK-NOT:     f32
// CHECK:         tosa.table
// CHECK-NOT:     f32
// CHECK:         return
func.func @sigmoid(%x: tensor<2x3xi8>) -> tensor<6xi8> {
  %c0 = tosa.const_shape {values = dense<[6]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %c1 = "tosa.const"() <{values = dense<0.25> : tensor<1xf32>}> : () -> tensor<1xf32>
  %c2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c3 = "tosa.const"() <{values = dense<4.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.reshape %x, %c0 : (tensor<2x3xi8>, !tosa.shape<1>) -> tensor<6xi8>
  %1 = tosa.cast %0 : (tensor<6xi8>) -> tensor<6xf32>
  %2 = tosa.mul %1, %c1, %c2 : (tensor<6xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<6xf32>
  %3 = tosa.sigmoid %2 : (tensor<6xf32>) -> tensor<6xf32>
  %4 = tosa.mul %3, %c3, %c2 : (tensor<6xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<6xf32>
  %5 = tosa.cast %4 : (tensor<6xf32>) -> tensor<6xi8>
  %6 = tosa.reverse %5 {axis = 0 : i32} : (tensor<6xi8>) -> tensor<6xi8>
  return %6 : tensor<6xi8>
}

// CHECK-LABEL: func.func @not_without_the_integer_profile(
// CHECK:         tosa.abs
func.func @not_without_the_integer_profile(%x: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %0 = tosa.cast %x : (tensor<2x3xi8>) -> tensor<2x3xf32>
  %1 = tosa.abs %0 : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %2 = tosa.cast %1 : (tensor<2x3xf32>) -> tensor<2x3xi8>
  return %2 : tensor<2x3xi8>
}

// CHECK-LABEL: func.func @not_where_one_value_is_undefined(
// CHECK:         tosa.rsqrt
func.func @not_where_one_value_is_undefined(%x: tensor<2x3xi8>) -> tensor<6xi8> {
  %c0 = tosa.const_shape {values = dense<[6]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %c1 = "tosa.const"() <{values = dense<0.25> : tensor<1xf32>}> : () -> tensor<1xf32>
  %c2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c3 = "tosa.const"() <{values = dense<4.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.reshape %x, %c0 : (tensor<2x3xi8>, !tosa.shape<1>) -> tensor<6xi8>
  %1 = tosa.cast %0 : (tensor<6xi8>) -> tensor<6xf32>
  %2 = tosa.mul %1, %c1, %c2 : (tensor<6xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<6xf32>
  %3 = tosa.rsqrt %2 : (tensor<6xf32>) -> tensor<6xf32>
  %4 = tosa.mul %3, %c3, %c2 : (tensor<6xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<6xf32>
  %5 = tosa.cast %4 : (tensor<6xf32>) -> tensor<6xi8>
  %6 = tosa.reverse %5 {axis = 0 : i32} : (tensor<6xi8>) -> tensor<6xi8>
  return %6 : tensor<6xi8>
}

// CHECK-LABEL: func.func @unit_that_does_nothing(
// CHECK-NEXT:    tosa.reverse %arg0
func.func @unit_that_does_nothing(%x: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %c0 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c1 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c4 = "tosa.const"() <{values = dense<64> : tensor<1x1xi8>}> : () -> tensor<1x1xi8>
  %c5 = "tosa.const"() <{values = dense<36> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.rescale %x, %c0, %c1, %c2, %c3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x3xi32>
  %1 = tosa.rescale %c4, %c0, %c1, %c2, %c3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<1x1xi32>
  %2 = tosa.mul %0, %1, %c2 : (tensor<2x3xi32>, tensor<1x1xi32>, tensor<1xi8>) -> tensor<2x3xi32>
  %3 = tosa.rescale %2, %c0, %c5, %c3, %c2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x3xi8>
  %4 = tosa.reverse %3 {axis = 0 : i32} : (tensor<2x3xi8>) -> tensor<2x3xi8>
  return %4 : tensor<2x3xi8>
}

// An NPU runs it for less than it takes to load a table.
// CHECK-LABEL: func.func @not_one_unit(
// CHECK-NOT:     tosa.table
// CHECK:         tosa.mul
func.func @not_one_unit(%x: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %c0 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c1 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c4 = "tosa.const"() <{values = dense<77> : tensor<1x1xi8>}> : () -> tensor<1x1xi8>
  %c5 = "tosa.const"() <{values = dense<36> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.rescale %x, %c0, %c1, %c2, %c3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x3xi32>
  %1 = tosa.rescale %c4, %c0, %c1, %c2, %c3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<1x1xi32>
  %2 = tosa.mul %0, %1, %c2 : (tensor<2x3xi32>, tensor<1x1xi32>, tensor<1xi8>) -> tensor<2x3xi32>
  %3 = tosa.rescale %2, %c0, %c5, %c3, %c2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x3xi8>
  return %3 : tensor<2x3xi8>
}

// CHECK-LABEL: func.func @two_units(
// CHECK-NEXT:    tensor<256xi8>
// CHECK-NEXT:    tosa.table %arg0
// CHECK-NEXT:    return
func.func @two_units(%x: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %c0 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c1 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c4 = "tosa.const"() <{values = dense<77> : tensor<1x1xi8>}> : () -> tensor<1x1xi8>
  %c5 = "tosa.const"() <{values = dense<36> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c6 = "tosa.const"() <{values = dense<50> : tensor<1x1xi8>}> : () -> tensor<1x1xi8>
  %0 = tosa.rescale %x, %c0, %c1, %c2, %c3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x3xi32>
  %1 = tosa.rescale %c4, %c0, %c1, %c2, %c3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<1x1xi32>
  %2 = tosa.mul %0, %1, %c2 : (tensor<2x3xi32>, tensor<1x1xi32>, tensor<1xi8>) -> tensor<2x3xi32>
  %3 = tosa.rescale %2, %c0, %c5, %c3, %c2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x3xi8>
  %4 = tosa.rescale %3, %c0, %c1, %c2, %c3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x3xi32>
  %5 = tosa.rescale %c6, %c0, %c1, %c2, %c3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<1x1xi32>
  %6 = tosa.mul %4, %5, %c2 : (tensor<2x3xi32>, tensor<1x1xi32>, tensor<1xi8>) -> tensor<2x3xi32>
  %7 = tosa.rescale %6, %c0, %c5, %c3, %c2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x3xi8>
  return %7 : tensor<2x3xi8>
}

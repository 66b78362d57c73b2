// RUN: tosa-fold %s -o %t && FileCheck %s < %t
// RUN: tosa-fold %t | diff %t -
// RUN: tosa-fold %s --max-growth=inf | FileCheck %s --check-prefix=INF
// RUN: tosa-fold %s --explain -o %t 2>&1 | FileCheck %s --check-prefix=WHY
// RUN: tosa-fold %s --cse | FileCheck %s --check-prefix=CSE

// WHY: back ends fuse it with the quantized op that reads it
// CSE-LABEL: @each_keeps_its_rescales
// CSE-COUNT-5: tosa.rescale
// CSE-NEXT: return

// CHECK-LABEL: func.func @shared_as_a_whole(
// CHECK-COUNT-2: tosa.rescale
// CHECK-NEXT:    tosa.add
// CHECK-NEXT:    %[[SUM:.+]] = tosa.rescale
// CHECK-NEXT:    %[[REVERSED:.+]] = tosa.reverse %[[SUM]]
// CHECK-NEXT:    tosa.bitwise_xor %[[REVERSED]], %[[SUM]]
func.func @shared_as_a_whole(%x: tensor<2x3xi8>, %y: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %c0 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c1 = "tosa.const"() <{values = dense<11> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c4 = "tosa.const"() <{values = dense<1500000000> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c5 = "tosa.const"() <{values = dense<12> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c6 = "tosa.const"() <{values = dense<50> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.rescale %x, %c0, %c1, %c2, %c3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x3xi32>
  %1 = tosa.rescale %y, %c4, %c5, %c2, %c3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x3xi32>
  %2 = tosa.add %0, %1 : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  %3 = tosa.rescale %2, %c0, %c6, %c3, %c2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x3xi8>
  %4 = tosa.reverse %3 {axis = 0 : i32} : (tensor<2x3xi8>) -> tensor<2x3xi8>
  %5 = tosa.rescale %x, %c0, %c1, %c2, %c3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x3xi32>
  %6 = tosa.rescale %y, %c4, %c5, %c2, %c3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x3xi32>
  %7 = tosa.add %5, %6 : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  %8 = tosa.rescale %7, %c0, %c6, %c3, %c2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x3xi8>
  %9 = tosa.bitwise_xor %4, %8 : (tensor<2x3xi8>, tensor<2x3xi8>) -> tensor<2x3xi8>
  return %9 : tensor<2x3xi8>
}

// CHECK-LABEL: func.func @each_keeps_its_rescales(
// CHECK-COUNT-2: tosa.rescale %arg0
func.func @each_keeps_its_rescales(%x: tensor<2x3xi8>, %y: tensor<2x3xi8>, %z: tensor<2x3xi8>) -> (tensor<2x3xi8>, tensor<2x3xi8>) {
  %c0 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c1 = "tosa.const"() <{values = dense<11> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c4 = "tosa.const"() <{values = dense<1500000000> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c5 = "tosa.const"() <{values = dense<12> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c6 = "tosa.const"() <{values = dense<50> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.rescale %x, %c0, %c1, %c2, %c3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x3xi32>
  %1 = tosa.rescale %y, %c4, %c5, %c2, %c3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x3xi32>
  %2 = tosa.add %0, %1 : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  %3 = tosa.rescale %2, %c0, %c6, %c3, %c2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x3xi8>
  %4 = tosa.rescale %x, %c0, %c1, %c2, %c3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x3xi32>
  %5 = tosa.rescale %z, %c4, %c5, %c2, %c3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x3xi32>
  %6 = tosa.add %4, %5 : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  %7 = tosa.rescale %6, %c0, %c6, %c3, %c2 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x3xi8>
  return %3, %7 : tensor<2x3xi8>, tensor<2x3xi8>
}

// CHECK-LABEL: func.func @constant_operand(
// CHECK:         tosa.rescale {{.*}} -> tensor<1x3xi32>
// INF-LABEL:     @constant_operand
// INF:           tosa.rescale %arg0
// INF-NEXT:      tosa.add
func.func @constant_operand(%x: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %c0 = "tosa.const"() <{values = dense<[[1, 2, 3]]> : tensor<1x3xi8>}> : () -> tensor<1x3xi8>
  %c1 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c2 = "tosa.const"() <{values = dense<11> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c4 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c5 = "tosa.const"() <{values = dense<1500000000> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c6 = "tosa.const"() <{values = dense<12> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c7 = "tosa.const"() <{values = dense<50> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.rescale %x, %c1, %c2, %c3, %c4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2x3xi32>
  %1 = tosa.rescale %c0, %c5, %c6, %c3, %c4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x3xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<1x3xi32>
  %2 = tosa.add %0, %1 : (tensor<2x3xi32>, tensor<1x3xi32>) -> tensor<2x3xi32>
  %3 = tosa.rescale %2, %c1, %c7, %c4, %c3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2x3xi8>
  return %3 : tensor<2x3xi8>
}

// Each add halves its first operand, and rounds half up.
// CHECK-LABEL: func.func @folded_as_a_whole(
// CHECK-NEXT:    dense<[3, 5]> : tensor<2xi8>
// CHECK-NEXT:    return
func.func @folded_as_a_whole() -> tensor<2xi8> {
  %c0 = "tosa.const"() <{values = dense<[10, 20]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %c1 = "tosa.const"() <{values = dense<0> : tensor<2xi8>}> : () -> tensor<2xi8>
  %c2 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c3 = "tosa.const"() <{values = dense<11> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c4 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c5 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c6 = "tosa.const"() <{values = dense<1500000000> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c7 = "tosa.const"() <{values = dense<12> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c8 = "tosa.const"() <{values = dense<50> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.rescale %c0, %c2, %c3, %c4, %c5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2xi32>
  %1 = tosa.rescale %c1, %c6, %c7, %c4, %c5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2xi32>
  %2 = tosa.add %0, %1 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %3 = tosa.rescale %2, %c2, %c8, %c5, %c4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi8>
  %4 = tosa.rescale %3, %c2, %c3, %c4, %c5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2xi32>
  %5 = tosa.rescale %c1, %c6, %c7, %c4, %c5 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2xi32>
  %6 = tosa.add %4, %5 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %7 = tosa.rescale %6, %c2, %c8, %c5, %c4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi8>
  return %7 : tensor<2xi8>
}

// CHECK-LABEL: func.func @constant_for_no_unit(
// CHECK-NEXT:    dense<[4, 8]> : tensor<2xi32>
// CHECK-NEXT:    tosa.add
func.func @constant_for_no_unit(%x: tensor<2xi32>) -> tensor<2xi32> {
  %c0 = "tosa.const"() <{values = dense<[1, 2]> : tensor<2xi8>}> : () -> tensor<2xi8>
  %c1 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c2 = "tosa.const"() <{values = dense<28> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c4 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = tosa.rescale %c0, %c1, %c2, %c3, %c4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<2xi32>
  %1 = tosa.add %x, %0 : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %1 : tensor<2xi32>
}

// CHECK-LABEL: func.func @transposed_as_a_whole(
// CHECK-NOT:     tosa.transpose
// CHECK:         tosa.rescale {{.*}} -> tensor<1x3xi32>
// CHECK-NOT:     tosa.transpose
// CHECK:         return
func.func @transposed_as_a_whole(%x: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %c0 = "tosa.const"() <{values = dense<[[1], [2], [3]]> : tensor<3x1xi8>}> : () -> tensor<3x1xi8>
  %c1 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c2 = "tosa.const"() <{values = dense<11> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c4 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c5 = "tosa.const"() <{values = dense<1500000000> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c6 = "tosa.const"() <{values = dense<12> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c7 = "tosa.const"() <{values = dense<50> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xi8>) -> tensor<3x2xi8>
  %1 = tosa.rescale %0, %c1, %c2, %c3, %c4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<3x2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<3x2xi32>
  %2 = tosa.rescale %c0, %c5, %c6, %c3, %c4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<3x1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<3x1xi32>
  %3 = tosa.add %1, %2 : (tensor<3x2xi32>, tensor<3x1xi32>) -> tensor<3x2xi32>
  %4 = tosa.rescale %3, %c1, %c7, %c4, %c3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<3x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<3x2xi8>
  %5 = tosa.transpose %4 {perms = array<i32: 1, 0>} : (tensor<3x2xi8>) -> tensor<2x3xi8>
  return %5 : tensor<2x3xi8>
}

// CHECK-LABEL: func.func @no_reshape_before_a_rescale(
// CHECK:         tosa.matmul
// CHECK-NEXT:    tosa.rescale
// CHECK-NEXT:    tosa.reshape
// CHECK-NEXT:    tosa.bitwise_not
// CHECK-NEXT:    return
func.func @no_reshape_before_a_rescale(%x: tensor<1x4x5xi8>, %y: tensor<1x5x6xi8>) -> (tensor<1x2x2x6xi8>, tensor<1x2x2x6xi8>) {
  %c0 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c1 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c2 = "tosa.const"() <{values = dense<36> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c3 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c4 = tosa.const_shape {values = dense<[1, 2, 2, 6]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %0 = tosa.matmul %x, %y, %c0, %c0 : (tensor<1x4x5xi8>, tensor<1x5x6xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x6xi32>
  %1 = tosa.rescale %0, %c1, %c2, %c3, %c0 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<1x4x6xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x4x6xi8>
  %2 = tosa.reshape %1, %c4 : (tensor<1x4x6xi8>, !tosa.shape<4>) -> tensor<1x2x2x6xi8>
  %3 = tosa.bitwise_not %1 : (tensor<1x4x6xi8>) -> tensor<1x4x6xi8>
  %4 = tosa.reshape %3, %c4 : (tensor<1x4x6xi8>, !tosa.shape<4>) -> tensor<1x2x2x6xi8>
  return %2, %4 : tensor<1x2x2x6xi8>, tensor<1x2x2x6xi8>
}

// CHECK-LABEL: func.func @no_last_axis_of_one(
// CHECK:         tosa.add {{.*}} -> tensor<6xi32>
func.func @no_last_axis_of_one(%x: tensor<6x1xi8>) -> tensor<6x1xi8> {
  %c0 = tosa.const_shape {values = dense<[6]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %c1 = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c2 = "tosa.const"() <{values = dense<11> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c3 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c4 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c5 = "tosa.const"() <{values = dense<1500000000> : tensor<1xi32>}> : () -> tensor<1xi32>
  %c6 = "tosa.const"() <{values = dense<12> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c7 = "tosa.const"() <{values = dense<50> : tensor<1xi8>}> : () -> tensor<1xi8>
  %c8 = tosa.const_shape {values = dense<[6, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %x, %c0 : (tensor<6x1xi8>, !tosa.shape<1>) -> tensor<6xi8>
  %1 = tosa.reverse %0 {axis = 0 : i32} : (tensor<6xi8>) -> tensor<6xi8>
  %2 = tosa.rescale %0, %c1, %c2, %c3, %c4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<6xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<6xi32>
  %3 = tosa.rescale %1, %c5, %c6, %c3, %c4 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<6xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<6xi32>
  %4 = tosa.add %2, %3 : (tensor<6xi32>, tensor<6xi32>) -> tensor<6xi32>
  %5 = tosa.rescale %4, %c1, %c7, %c4, %c3 {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<6xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<6xi8>
  %6 = tosa.reshape %5, %c8 : (tensor<6xi8>, !tosa.shape<2>) -> tensor<6x1xi8>
  return %6 : tensor<6x1xi8>
}

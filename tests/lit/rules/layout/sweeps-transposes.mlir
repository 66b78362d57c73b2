// RUN: tosa-fold %s -o %t && FileCheck %s < %t
// RUN: tosa-fold %t | diff %t -

// Fan-out and a residual join: all three transposes go, and the constant takes the new layout.
// CHECK-LABEL: func.func @residual(
// CHECK:         "tosa.const"{{.*}}tensor<1x1x1x4xf32>
// CHECK-NEXT:    %[[SUM:.+]] = tosa.add %arg0,
// CHECK-NEXT:    %[[TANH:.+]] = tosa.tanh %[[SUM]]
// CHECK-NEXT:    %[[DIFFERENCE:.+]] = tosa.sub %[[TANH]], %arg0
// CHECK-NEXT:    return %[[TANH]], %[[DIFFERENCE]]
func.func @residual(%x: tensor<1x2x3x4xf32>) -> (tensor<1x2x3x4xf32>, tensor<1x2x3x4xf32>) {
  %c = "tosa.const"() <{values = dense<[[[[1.0]], [[2.0]], [[3.0]], [[4.0]]]]> : tensor<1x4x1x1xf32>}> : () -> tensor<1x4x1x1xf32>
  %0 = tosa.transpose %x {perms = array<i32: 0, 3, 1, 2>} : (tensor<1x2x3x4xf32>) -> tensor<1x4x2x3xf32>
  %1 = tosa.add %0, %c : (tensor<1x4x2x3xf32>, tensor<1x4x1x1xf32>) -> tensor<1x4x2x3xf32>
  %2 = tosa.tanh %1 : (tensor<1x4x2x3xf32>) -> tensor<1x4x2x3xf32>
  %3 = tosa.transpose %2 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x4x2x3xf32>) -> tensor<1x2x3x4xf32>
  %4 = tosa.sub %2, %0 : (tensor<1x4x2x3xf32>, tensor<1x4x2x3xf32>) -> tensor<1x4x2x3xf32>
  %5 = tosa.transpose %4 {perms = array<i32: 0, 2, 3, 1>} : (tensor<1x4x2x3xf32>) -> tensor<1x2x3x4xf32>
  return %3, %5 : tensor<1x2x3x4xf32>, tensor<1x2x3x4xf32>
}

// CHECK-LABEL: func.func @axes_follow(
// CHECK-NEXT:    tosa.reverse %arg0 {axis = 2 : i32}
// CHECK-NEXT:    tosa.concat {{.*}} {axis = 0 : i32}
// CHECK-NEXT:    tosa.reduce_sum {{.*}} {axis = 1 : i32}
// CHECK-NEXT:    return
func.func @axes_follow(%x: tensor<2x3x4xf32>) -> tensor<4x1x4xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 2, 0, 1>} : (tensor<2x3x4xf32>) -> tensor<4x2x3xf32>
  %1 = tosa.reverse %0 {axis = 0 : i32} : (tensor<4x2x3xf32>) -> tensor<4x2x3xf32>
  %2 = tosa.concat %1, %0 {axis = 1 : i32} : (tensor<4x2x3xf32>, tensor<4x2x3xf32>) -> tensor<4x4x3xf32>
  %3 = tosa.reduce_sum %2 {axis = 2 : i32} : (tensor<4x4x3xf32>) -> tensor<4x4x1xf32>
  %4 = tosa.transpose %3 {perms = array<i32: 1, 2, 0>} : (tensor<4x4x1xf32>) -> tensor<4x1x4xf32>
  return %4 : tensor<4x1x4xf32>
}

// CHECK-LABEL: func.func @shape_operands_follow(
// CHECK-DAG:     %[[START:.+]] = tosa.const_shape {{.*}}[0, 2, 1]
// CHECK-DAG:     %[[SIZE:.+]] = tosa.const_shape {{.*}}[2, 1, 3]
// CHECK-DAG:     %[[PADDING:.+]] = tosa.const_shape {{.*}}[0, 0, 3, 4, 1, 2]
// CHECK-DAG:     %[[MULTIPLES:.+]] = tosa.const_shape {{.*}}[2, 3, 1]
// CHECK:         %[[SLICE:.+]] = tosa.slice %arg0, %[[START]], %[[SIZE]]
// CHECK-NEXT:    %[[PAD:.+]] = tosa.pad %[[SLICE]], %[[PADDING]]
// CHECK-NEXT:    %[[TILE:.+]] = tosa.tile %[[PAD]], %[[MULTIPLES]]
// CHECK-NEXT:    return %[[TILE]]
func.func @shape_operands_follow(%x: tensor<2x3x4xf32>) -> tensor<4x24x6xf32> {
  %start = tosa.const_shape {values = dense<[1, 0, 2]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %size = tosa.const_shape {values = dense<[3, 2, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %padding = tosa.const_shape {values = dense<[1, 2, 0, 0, 3, 4]> : tensor<6xindex>} : () -> !tosa.shape<6>
  %multiples = tosa.const_shape {values = dense<[1, 2, 3]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.transpose %x {perms = array<i32: 2, 0, 1>} : (tensor<2x3x4xf32>) -> tensor<4x2x3xf32>
  %1 = tosa.slice %0, %start, %size : (tensor<4x2x3xf32>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<3x2x1xf32>
  %2 = tosa.pad %1, %padding, %zero : (tensor<3x2x1xf32>, !tosa.shape<6>, tensor<1xf32>) -> tensor<6x2x8xf32>
  %3 = tosa.tile %2, %multiples : (tensor<6x2x8xf32>, !tosa.shape<3>) -> tensor<6x4x24xf32>
  %4 = tosa.transpose %3 {perms = array<i32: 1, 2, 0>} : (tensor<6x4x24xf32>) -> tensor<4x24x6xf32>
  return %4 : tensor<4x24x6xf32>
}

// CHECK-LABEL: func.func @into_a_resource(
// CHECK-NEXT:    dense<{{\[\[}}1, 3, 5], [2, 4, 6]]>
// CHECK-NEXT:    tosa.bitwise_xor %arg0
// CHECK-NEXT:    return
func.func @into_a_resource(%x: tensor<2x3xi8>) -> tensor<2x3xi8> {
  %c = "tosa.const"() <{values = dense_resource<six> : tensor<3x2xi8>}> : () -> tensor<3x2xi8>
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xi8>) -> tensor<3x2xi8>
  %1 = tosa.bitwise_xor %0, %c : (tensor<3x2xi8>, tensor<3x2xi8>) -> tensor<3x2xi8>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<3x2xi8>) -> tensor<2x3xi8>
  return %2 : tensor<2x3xi8>
}

// An elided weight cannot be transposed now, but it is cheaper to transpose than what it is added to.
// CHECK-LABEL: func.func @elided_narrow_weights(
// CHECK:         tosa.transpose {{.*}} -> tensor<128x64xbf16>
// CHECK-NEXT:    tosa.cast
// CHECK-NEXT:    tosa.add %arg0
// CHECK-NEXT:    return
func.func @elided_narrow_weights(%x: tensor<128x64xf32>) -> tensor<128x64xf32> {
  %c = "tosa.const"() <{values = dense_resource<elided> : tensor<64x128xbf16>}> : () -> tensor<64x128xbf16>
  %w = tosa.cast %c : (tensor<64x128xbf16>) -> tensor<64x128xf32>
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<128x64xf32>) -> tensor<64x128xf32>
  %1 = tosa.add %0, %w : (tensor<64x128xf32>, tensor<64x128xf32>) -> tensor<64x128xf32>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<64x128xf32>) -> tensor<128x64xf32>
  return %2 : tensor<128x64xf32>
}

// CHECK-LABEL: func.func @into_a_quantized_constant(
// CHECK-NEXT:    dense<{{\[\[}}1, 3], [2, 4]]>
// CHECK-NEXT:    tosa.concat %arg0
// CHECK-NEXT:    return
func.func @into_a_quantized_constant(%x: tensor<2x3x!quant.uniform<i8:f32,0.5>>) -> tensor<2x5x!quant.uniform<i8:f32,0.5>> {
  %c = "tosa.const"() <{values = dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>}> : () -> tensor<2x2x!quant.uniform<i8:f32,0.5>>
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3x!quant.uniform<i8:f32,0.5>>) -> tensor<3x2x!quant.uniform<i8:f32,0.5>>
  %1 = tosa.concat %0, %c {axis = 0 : i32} : (tensor<3x2x!quant.uniform<i8:f32,0.5>>, tensor<2x2x!quant.uniform<i8:f32,0.5>>) -> tensor<5x2x!quant.uniform<i8:f32,0.5>>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<5x2x!quant.uniform<i8:f32,0.5>>) -> tensor<2x5x!quant.uniform<i8:f32,0.5>>
  return %2 : tensor<2x5x!quant.uniform<i8:f32,0.5>>
}

// CHECK-LABEL: func.func @dynamic(
// CHECK-NEXT:    tosa.exp %arg0
// CHECK-NEXT:    return
func.func @dynamic(%x: tensor<?x?x3xf32>) -> tensor<?x?x3xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 2, 0, 1>} : (tensor<?x?x3xf32>) -> tensor<3x?x?xf32>
  %1 = tosa.exp %0 : (tensor<3x?x?xf32>) -> tensor<3x?x?xf32>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 2, 0>} : (tensor<3x?x?xf32>) -> tensor<?x?x3xf32>
  return %2 : tensor<?x?x3xf32>
}

// CHECK-LABEL: func.func @to_the_narrow_side(
// CHECK-NEXT:    tosa.cast %arg0
// CHECK-NEXT:    tosa.transpose
func.func @to_the_narrow_side(%x: tensor<2x3xf32>) -> tensor<3x2xf16> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = tosa.cast %0 : (tensor<3x2xf32>) -> tensor<3x2xf16>
  return %1 : tensor<3x2xf16>
}

// The whole region would need three transposes, but its first op can do without any.
// CHECK-LABEL: func.func @part_of_a_region(
// CHECK-NEXT:    tosa.exp %arg0
// CHECK-NEXT:    tosa.transpose
// CHECK-NEXT:    tosa.add
// CHECK-NEXT:    tosa.sub
// CHECK-NEXT:    return
func.func @part_of_a_region(%x: tensor<2x3xf32>, %y: tensor<3x2xf32>, %z: tensor<3x2xf32>) -> (tensor<2x3xf32>, tensor<3x2xf32>) {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = tosa.exp %0 : (tensor<3x2xf32>) -> tensor<3x2xf32>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<3x2xf32>) -> tensor<2x3xf32>
  %3 = tosa.add %1, %y : (tensor<3x2xf32>, tensor<3x2xf32>) -> tensor<3x2xf32>
  %4 = tosa.sub %3, %z : (tensor<3x2xf32>, tensor<3x2xf32>) -> tensor<3x2xf32>
  return %2, %4 : tensor<2x3xf32>, tensor<3x2xf32>
}

// CHECK-LABEL: func.func @not_for_more_bytes(
// CHECK-NEXT:    tosa.transpose %arg0
// CHECK-NEXT:    tosa.cast
func.func @not_for_more_bytes(%x: tensor<2x3xf16>) -> tensor<3x2xf32> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf16>) -> tensor<3x2xf16>
  %1 = tosa.cast %0 : (tensor<3x2xf16>) -> tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}

// The floating-point profile has this cast, but no transpose of integers.
// CHECK-LABEL: func.func @not_out_of_the_profile(
// CHECK-NEXT:    tosa.transpose %arg0
// CHECK-NEXT:    tosa.cast
func.func @not_out_of_the_profile(%x: tensor<2x3xf32>) -> tensor<3x2xi8> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = tosa.cast %0 : (tensor<3x2xf32>) -> tensor<3x2xi8>
  return %1 : tensor<3x2xi8>
}

// CHECK-LABEL: func.func @per_channel_rescale(
// CHECK-NOT:     tosa.transpose
// CHECK:         return
func.func @per_channel_rescale(%x: tensor<2x3x2xi8>) -> tensor<2x3x2xi8> {
  %multiplier = "tosa.const"() <{values = dense<[1073741824, 1500000000]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %shift = "tosa.const"() <{values = dense<31> : tensor<2xi8>}> : () -> tensor<2xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.transpose %x {perms = array<i32: 1, 0, 2>} : (tensor<2x3x2xi8>) -> tensor<3x2x2xi8>
  %1 = tosa.rescale %0, %multiplier, %shift, %zero, %zero {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<3x2x2xi8>, tensor<2xi32>, tensor<2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<3x2x2xi8>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0, 2>} : (tensor<3x2x2xi8>) -> tensor<2x3x2xi8>
  return %2 : tensor<2x3x2xi8>
}

// CHECK-LABEL: func.func @not_if_the_channels_move(
// CHECK:         tosa.transpose
// CHECK-NEXT:    tosa.rescale
// CHECK-NEXT:    tosa.transpose
func.func @not_if_the_channels_move(%x: tensor<2x3x2xi8>) -> tensor<2x3x2xi8> {
  %multiplier = "tosa.const"() <{values = dense<[1073741824, 1500000000]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %shift = "tosa.const"() <{values = dense<31> : tensor<2xi8>}> : () -> tensor<2xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.transpose %x {perms = array<i32: 2, 1, 0>} : (tensor<2x3x2xi8>) -> tensor<2x3x2xi8>
  %1 = tosa.rescale %0, %multiplier, %shift, %zero, %zero {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<2x3x2xi8>, tensor<2xi32>, tensor<2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x3x2xi8>
  %2 = tosa.transpose %1 {perms = array<i32: 2, 1, 0>} : (tensor<2x3x2xi8>) -> tensor<2x3x2xi8>
  return %2 : tensor<2x3x2xi8>
}

// CHECK-LABEL: func.func @not_through_per_axis_types(
// CHECK-NEXT:    tosa.transpose
// CHECK-NEXT:    tosa.reverse
// CHECK-NEXT:    tosa.transpose
func.func @not_through_per_axis_types(%x: tensor<2x3x!quant.uniform<i8:f32:0,{0.5,0.25}>>) -> tensor<2x3x!quant.uniform<i8:f32:0,{0.5,0.25}>> {
  %0 = tosa.transpose %x {perms = array<i32: 1, 0>} : (tensor<2x3x!quant.uniform<i8:f32:0,{0.5,0.25}>>) -> tensor<3x2x!quant.uniform<i8:f32:0,{0.5,0.25}>>
  %1 = tosa.reverse %0 {axis = 0 : i32} : (tensor<3x2x!quant.uniform<i8:f32:0,{0.5,0.25}>>) -> tensor<3x2x!quant.uniform<i8:f32:0,{0.5,0.25}>>
  %2 = tosa.transpose %1 {perms = array<i32: 1, 0>} : (tensor<3x2x!quant.uniform<i8:f32:0,{0.5,0.25}>>) -> tensor<2x3x!quant.uniform<i8:f32:0,{0.5,0.25}>>
  return %2 : tensor<2x3x!quant.uniform<i8:f32:0,{0.5,0.25}>>
}

{-# dialect_resources: { builtin: { six: "0x01000000010203040506" } } #-}

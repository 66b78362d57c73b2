// RUN: tosa-fold %s -o %t && FileCheck %s < %t
// RUN: tosa-fold %t | diff %t -

// CHECK-LABEL: func.func @identity(
// CHECK-NEXT:    return %arg0
func.func @identity(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = tosa.identity %x : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CHECK-LABEL: func.func @not_an_identity_that_changes_the_type(
// CHECK-NEXT:    tosa.identity
func.func @not_an_identity_that_changes_the_type(%x: tensor<2xf32>) -> tensor<?xf32> {
  %0 = tosa.identity %x : (tensor<2xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// CHECK-LABEL: func.func @neutral_operand(
// CHECK:         %[[XOR:.+]] = tosa.bitwise_xor
// CHECK-NEXT:    return %arg0, %[[XOR]]
func.func @neutral_operand(%x: tensor<2xi8>) -> (tensor<2xi8>, tensor<2xi8>) {
  %ones = "tosa.const"() <{values = dense<-1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.bitwise_and %x, %ones : (tensor<2xi8>, tensor<1xi8>) -> tensor<2xi8>
  %1 = tosa.bitwise_xor %x, %ones : (tensor<2xi8>, tensor<1xi8>) -> tensor<2xi8>
  return %0, %1 : tensor<2xi8>, tensor<2xi8>
}

// CHECK-LABEL: func.func @not_a_neutral_operand_that_may_broadcast(
// CHECK:         tosa.logical_and
func.func @not_a_neutral_operand_that_may_broadcast(%x: tensor<?xi1>) -> tensor<?xi1> {
  %true = "tosa.const"() <{values = dense<true> : tensor<4xi1>}> : () -> tensor<4xi1>
  %0 = tosa.logical_and %x, %true : (tensor<?xi1>, tensor<4xi1>) -> tensor<?xi1>
  return %0 : tensor<?xi1>
}

// CHECK-LABEL: func.func @repeated_operand(
// CHECK-NEXT:    %[[MAXIMUM:.+]] = tosa.maximum %arg0, %arg1
// CHECK-NEXT:    return %arg0, %[[MAXIMUM]]
func.func @repeated_operand(%x: tensor<2xf32>, %y: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %0 = tosa.maximum %x, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %1 = tosa.maximum %x, %y : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %0, %1 : tensor<2xf32>, tensor<2xf32>
}

// CHECK-LABEL: func.func @involution(
// CHECK-NEXT:    tosa.reverse
// CHECK-NEXT:    %[[BOTH:.+]] = tosa.reverse
// CHECK-NEXT:    return %arg0, %[[BOTH]]
func.func @involution(%x: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>) {
  %0 = tosa.reverse %x {axis = 0 : i32} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = tosa.reverse %0 {axis = 0 : i32} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %2 = tosa.reverse %0 {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %1, %2 : tensor<2x3xf32>, tensor<2x3xf32>
}

// CHECK-LABEL: func.func @square(
// CHECK:         tosa.mul %arg0, %arg0
// CHECK-NEXT:    tosa.pow
func.func @square(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %two = "tosa.const"() <{values = dense<2.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %three = "tosa.const"() <{values = dense<3.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pow %x, %two : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  %1 = tosa.pow %x, %three : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: func.func @relu6(
// CHECK-NEXT:    tosa.clamp %arg0 {max_val = 6.000000e+00 : f32, min_val = 0.000000e+00 : f32}
// CHECK-NEXT:    return
func.func @relu6(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %six = "tosa.const"() <{values = dense<6.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.maximum %x, %zero : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  %1 = tosa.minimum %0, %six : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: func.func @not_bounds_that_send_nan_to_the_top(
// CHECK:         tosa.minimum
// CHECK-NEXT:    tosa.maximum
func.func @not_bounds_that_send_nan_to_the_top(%x: tensor<4xf32>) -> tensor<4xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %six = "tosa.const"() <{values = dense<6.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.minimum %x, %six {nan_mode = IGNORE} : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  %1 = tosa.maximum %0, %zero {nan_mode = IGNORE} : (tensor<4xf32>, tensor<1xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: func.func @cast_round_trips(
// CHECK-NEXT:    return %arg0, %arg1
func.func @cast_round_trips(%x: tensor<2xi16>, %y: tensor<2xi1>) -> (tensor<2xi16>, tensor<2xi1>) {
  %0 = tosa.cast %x : (tensor<2xi16>) -> tensor<2xf32>
  %1 = tosa.cast %0 : (tensor<2xf32>) -> tensor<2xi16>
  %2 = tosa.cast %y : (tensor<2xi1>) -> tensor<2xi8>
  %3 = tosa.cast %2 : (tensor<2xi8>) -> tensor<2xi1>
  return %1, %3 : tensor<2xi16>, tensor<2xi1>
}

// CHECK-LABEL: func.func @not_round_trips_that_lose(
// CHECK-COUNT-4: tosa.cast
func.func @not_round_trips_that_lose(%x: tensor<2xi32>, %y: tensor<2xf16>) -> (tensor<2xi32>, tensor<2xf16>) {
  %0 = tosa.cast %x : (tensor<2xi32>) -> tensor<2xf32>
  %1 = tosa.cast %0 : (tensor<2xf32>) -> tensor<2xi32>
  %2 = tosa.cast %y : (tensor<2xf16>) -> tensor<2xbf16>
  %3 = tosa.cast %2 : (tensor<2xbf16>) -> tensor<2xf16>
  return %1, %3 : tensor<2xi32>, tensor<2xf16>
}

// CHECK-LABEL: func.func @tile_with_two_users(
// CHECK-NEXT:    tosa.select %arg0, %arg1, %arg2
// CHECK-NEXT:    tosa.sub %arg2, %arg1
func.func @tile_with_two_users(%p: tensor<1x3xi1>, %x: tensor<1x3xf32>, %y: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>) {
  %multiples = tosa.const_shape {values = dense<[2, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.tile %x, %multiples : (tensor<1x3xf32>, !tosa.shape<2>) -> tensor<2x3xf32>
  %1 = tosa.select %p, %0, %y : (tensor<1x3xi1>, tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %2 = tosa.sub %y, %0 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return %1, %2 : tensor<2x3xf32>, tensor<2x3xf32>
}

// CHECK-LABEL: func.func @not_a_tile_that_nothing_covers(
// CHECK:         tosa.tile
func.func @not_a_tile_that_nothing_covers(%p: tensor<1x3xi1>, %x: tensor<1x3xf32>, %y: tensor<?x3xf32>) -> tensor<2x3xf32> {
  %multiples = tosa.const_shape {values = dense<[2, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.tile %x, %multiples : (tensor<1x3xf32>, !tosa.shape<2>) -> tensor<2x3xf32>
  %1 = tosa.select %p, %0, %y : (tensor<1x3xi1>, tensor<2x3xf32>, tensor<?x3xf32>) -> tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

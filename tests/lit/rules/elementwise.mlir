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

// RUN: tosa-fold %s --canonicalize | FileCheck %s --check-prefixes=CHECK,ARITH
// RUN: tosa-fold %s --canonicalize --tosa-arith-const-to-tosa-const | FileCheck %s --check-prefixes=CHECK,TOSA
// RUN: tosa-fold %s | FileCheck %s --check-prefixes=CHECK,TOSA

// -7 / 2 is -3 when truncated and -4 when floored.
// CHECK-LABEL: @static_size
// ARITH-NEXT: arith.constant dense<[7, -3, -4]> : tensor<3xi32>
// TOSA-NEXT: "tosa.const"() <{values = dense<[7, -3, -4]> : tensor<3xi32>}>
// CHECK-NEXT: tosa.add
func.func @static_size(%x: tensor<?x7xf32>, %offset: tensor<3xi32>) -> tensor<3xi32> {
  %axis = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %width = tensor.dim %x, %axis : tensor<?x7xf32>
  %size = arith.index_cast %width : index to i32
  %negative = arith.subi %zero, %size : i32
  %truncated = arith.divsi %negative, %two : i32
  %floored = arith.floordivsi %negative, %two : i32
  %sizes = tensor.from_elements %size, %truncated, %floored : tensor<3xi32>
  %0 = tosa.add %offset, %sizes : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}

// CHECK-LABEL: @unknown_or_undefined
// CHECK: tensor.dim
// CHECK: arith.divui
// CHECK: arith.shli
func.func @unknown_or_undefined(%x: tensor<?x7xf32>) -> (index, index, i8) {
  %zero = arith.constant 0 : index
  %eight = arith.constant 8 : i8
  %0 = tensor.dim %x, %zero : tensor<?x7xf32>
  %1 = arith.divui %zero, %zero : index
  %2 = arith.shli %eight, %eight : i8
  return %0, %1, %2 : index, index, i8
}

// CHECK-LABEL: @no_tosa_type
// CHECK: arith.constant dense<[1, 2]> : tensor<2xindex>
func.func @no_tosa_type() -> tensor<2xindex> {
  %0 = arith.constant dense<[1, 2]> : tensor<2xindex>
  return %0 : tensor<2xindex>
}

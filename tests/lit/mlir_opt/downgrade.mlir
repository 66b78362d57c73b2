// RUN: tosa-fold --split-input-file --tosa-downgrade-1-1-to-1-0 --check %s | FileCheck %s
// RUN: tosa-fold --split-input-file --tosa-downgrade-1-1-to-1-0 --tosa-validate=strict-op-spec-alignment %s

// CHECK-LABEL: func.func @to_float
// CHECK-NEXT:  %[[BYTES:.+]] = tosa.cast %arg0 : (tensor<6xi1>) -> tensor<6xi8>
// CHECK-NEXT:  tosa.cast %[[BYTES]] : (tensor<6xi8>) -> tensor<6xf32>
func.func @to_float(%x: tensor<6xi1>) -> tensor<6xf32> {
  %0 = tosa.cast %x : (tensor<6xi1>) -> tensor<6xf32>
  return %0 : tensor<6xf32>
}

// -----

// By way of i8, 0.25 would be false.
// CHECK-LABEL: func.func @to_boolean
// CHECK:       %[[IS_ZERO:.+]] = tosa.equal %arg0
// CHECK-NEXT:  tosa.logical_not %[[IS_ZERO]]
func.func @to_boolean(%x: tensor<64xf32>) -> tensor<64xi1> {
  %0 = tosa.cast %x : (tensor<64xf32>) -> tensor<64xi1>
  return %0 : tensor<64xi1>
}

// -----

// CHECK-LABEL: func.func @gather_booleans
// CHECK:       %[[BYTES:.+]] = tosa.cast %arg0 : (tensor<1x5x3xi1>) -> tensor<1x5x3xi8>
// CHECK-NEXT:  tosa.gather %[[BYTES]]
func.func @gather_booleans(%x: tensor<1x5x3xi1>) -> tensor<1x2x3xi1> {
  %i = "tosa.const"() <{values = dense<[[4, 1]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %0 = tosa.gather %x, %i : (tensor<1x5x3xi1>, tensor<1x2xi32>) -> tensor<1x2x3xi1>
  return %0 : tensor<1x2x3xi1>
}

// -----

// CHECK-LABEL: func.func @one_matrix_for_all
// CHECK:       tosa.transpose %arg1
// CHECK:       tosa.matmul %
func.func @one_matrix_for_all(%a: tensor<2x3x4xi8>, %b: tensor<1x5x4xi8>) -> tensor<2x3x5xi32> {
  %zp = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.matmul_t %a, %b, %zp, %zp : (tensor<2x3x4xi8>, tensor<1x5x4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x3x5xi32>
  return %0 : tensor<2x3x5xi32>
}

// -----

// CHECK-LABEL: func.func @adaptive_pool
// CHECK-NEXT:  tosa.max_pool2d %arg0
func.func @adaptive_pool(%x: tensor<1x4x4x2xf32>) -> tensor<1x2x2x2xf32> {
  %two = tosa.const_shape {values = dense<2> : tensor<2xindex>} : () -> !tosa.shape<2>
  %pad = tosa.const_shape {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
  %0 = tosa.max_pool2d_adaptive %x, %two, %two, %pad : (tensor<1x4x4x2xf32>, !tosa.shape<2>, !tosa.shape<2>, !tosa.shape<4>) -> tensor<1x2x2x2xf32>
  return %0 : tensor<1x2x2x2xf32>
}

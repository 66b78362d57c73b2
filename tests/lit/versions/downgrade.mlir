// RUN: tosa-fold %s --split-input-file --no-fold --emit=llvm19 -o %t && FileCheck %s < %t
// RUN: tosa-fold %t --split-input-file --no-fold | diff %t -

// CHECK-LABEL: func.func @operands_become_attributes
// CHECK-NEXT:    %[[PERMS:.+]] = "tosa.const"() <{value = dense<[1, 0]> : tensor<2xi32>}>
// CHECK-NEXT:    %[[N:.+]] = tosa.negate %arg0 {quantization_info = #tosa.unary_quant<input_zp = 3, output_zp = -4>}
// CHECK-NEXT:    %[[R:.+]] = tosa.reshape %[[N]] {new_shape = array<i64: 2, 3>}
// CHECK-NEXT:    %[[T:.+]] = tosa.transpose %[[R]], %[[PERMS]]
// CHECK-NEXT:    %[[U:.+]] = tosa.transpose %[[T]], %[[PERMS]]
// CHECK-NEXT:    tosa.clamp %[[U]] {max_fp = 9.000000e+00 : f32, max_int = 9 : i64, min_fp = -2.000000e+00 : f32, min_int = -2 : i64}
func.func @operands_become_attributes(%x: tensor<6xi8>) -> tensor<2x3xi8> {
  %in = tosa.const values(dense<3> : tensor<1xi8>) : () -> tensor<1xi8>
  %out = tosa.const values(dense<-4> : tensor<1xi8>) : () -> tensor<1xi8>
  %shape = tosa.const_shape values(dense<[2, 3]> : tensor<2xindex>) : () -> !tosa.shape<2>
  %0 = tosa.negate %x, %in, %out : (tensor<6xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<6xi8>
  %1 = tosa.reshape %0, %shape : (tensor<6xi8>, !tosa.shape<2>) -> tensor<2x3xi8>
  %2 = tosa.transpose %1 perms([1, 0]) : (tensor<2x3xi8>) -> tensor<3x2xi8>
  %3 = tosa.transpose %2 perms([1, 0]) : (tensor<3x2xi8>) -> tensor<2x3xi8>
  %4 = tosa.clamp %3 min_val(-2 : i8) max_val(9 : i8) nan_mode<IGNORE> : (tensor<2x3xi8>) -> tensor<2x3xi8>
  return %4 : tensor<2x3xi8>
}

// -----

// CHECK-LABEL: func.func @pad_with_an_argument
// CHECK-NEXT:    %[[P:.+]] = "tosa.const"() <{value = dense<{{.}}[1, 2]]> : tensor<1x2xi32>}>
// CHECK-NEXT:    %[[V:.+]] = tosa.reshape %arg1 {new_shape = array<i64>}
// CHECK-NEXT:    tosa.pad %arg0, %[[P]], %[[V]] :
func.func @pad_with_an_argument(%x: tensor<2xf32>, %v: tensor<1xf32>) -> tensor<5xf32> {
  %p = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.pad %x, %p, %v : (tensor<2xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// -----

// The zero points are 200 and 10 as unsigned bytes, so 72 and -118 once the top bit is flipped.
// CHECK-LABEL: func.func @signless_as_unsigned
// CHECK-NEXT:    %[[TOP:.+]] = "tosa.const"() <{value = dense<-128> : tensor<1xi8>}>
// CHECK-NEXT:    %[[X:.+]] = tosa.bitwise_xor %arg0, %[[TOP]]
// CHECK-NEXT:    %[[R:.+]] = tosa.rescale %[[X]] {double_round = false, input_zp = 72 : i32, multiplier = array<i32: 16384>, output_zp = 0 : i32, per
// CHECK-NEXT:    %[[S:.+]] = tosa.rescale %[[R]] {double_round = false, input_zp = 0 : i32, multiplier = array<i32: 16384>, output_zp = -118 : i32, per
// CHECK-NEXT:    %[[Y:.+]] = tosa.bitwise_xor %[[S]], %[[TOP]]
// CHECK-NEXT:    return %[[Y]]
func.func @signless_as_unsigned(%x: tensor<4xi8>) -> tensor<4xi8> {
  %m = tosa.const values(dense<16384> : tensor<1xi16>) : () -> tensor<1xi16>
  %s = tosa.const values(dense<14> : tensor<1xi8>) : () -> tensor<1xi8>
  %in = tosa.const values(dense<-56> : tensor<1xi8>) : () -> tensor<1xi8>
  %zero = tosa.const values(dense<0> : tensor<1xi8>) : () -> tensor<1xi8>
  %out = tosa.const values(dense<10> : tensor<1xi8>) : () -> tensor<1xi8>
  %0 = tosa.rescale %x, %m, %s, %in, %zero scale32(false) rounding_mode<SINGLE_ROUND> per_channel(false) input_unsigned(true) output_unsigned(false)
    : (tensor<4xi8>, tensor<1xi16>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  %1 = tosa.rescale %0, %m, %s, %zero, %out scale32(false) rounding_mode<SINGLE_ROUND> per_channel(false) input_unsigned(false) output_unsigned(true)
    : (tensor<4xi8>, tensor<1xi16>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  return %1 : tensor<4xi8>
}

// -----

// CHECK-LABEL: func.func @newer_ops_with_constant_operands
// CHECK-NEXT:    %[[P:.+]] = tosa.max_pool2d %arg0 {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}
// CHECK-NEXT:    tosa.reshape %[[P]] {new_shape = array<i64: 4>}
func.func @newer_ops_with_constant_operands(%x: tensor<1x4x4x1xf32>) -> tensor<4xf32> {
  %one = tosa.const_shape values(dense<1> : tensor<2xindex>) : () -> !tosa.shape<2>
  %none = tosa.const_shape values(dense<0> : tensor<4xindex>) : () -> !tosa.shape<4>
  %two = tosa.add_shape %one, %one : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %0 = tosa.max_pool2d_adaptive %x, %two, %two, %none
    : (tensor<1x4x4x1xf32>, !tosa.shape<2>, !tosa.shape<2>, !tosa.shape<4>) -> tensor<1x2x2x1xf32>
  %four = tosa.dim %x axis(1) : (tensor<1x4x4x1xf32>) -> !tosa.shape<1>
  %1 = tosa.reshape %0, %four : (tensor<1x2x2x1xf32>, !tosa.shape<1>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

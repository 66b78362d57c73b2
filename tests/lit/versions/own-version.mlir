// Without --emit, what is folded comes back for the tool that wrote it.
// RUN: tosa-fold %s --split-input-file -o %t && FileCheck %s < %t
// RUN: tosa-fold %t --split-input-file | diff %t -

// CHECK-LABEL: func.func @llvm19
// CHECK-DAG:     %[[W:.+]] = "tosa.const"() <{value = dense<{{.}}[1.000000e+00, 3.000000e+00], [2.000000e+00, 4.000000e+00]]> : tensor<2x2xf32>}>
// CHECK-DAG:     %[[B:.+]] = "tosa.const"() <{value = dense<[5.000000e+00, 6.000000e+00]> : tensor<2xf32>}>
// CHECK:         %[[Y:.+]] = tosa.fully_connected %arg0, %[[W]], %[[B]] :
// CHECK-NEXT:    %[[Z:.+]] = tosa.fully_connected %[[Y]], %[[W]], %[[B]] :
// CHECK-NEXT:    tosa.mul %[[Z]], %[[B]] {shift = 0 : i8}
func.func @llvm19(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %w = "tosa.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %b = "tosa.const"() {value = dense<[5.0, 6.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %p = "tosa.const"() {value = dense<[1, 0]> : tensor<2xi64>} : () -> tensor<2xi64>
  %t = tosa.transpose %w, %p : (tensor<2x2xf32>, tensor<2xi64>) -> tensor<2x2xf32>
  %0 = tosa.fully_connected %x, %t, %b : (tensor<3x2xf32>, tensor<2x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  %1 = tosa.fully_connected %0, %t, %b : (tensor<3x2xf32>, tensor<2x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  %2 = tosa.mul %1, %b {shift = 0 : i8} : (tensor<3x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  return %2 : tensor<3x2xf32>
}

// -----

// CHECK-LABEL: func.func @old_ops_fold
// CHECK-NEXT:    %[[C:.+]] = "tosa.const"() <{value = dense<{{.}}[14, 25]]> : tensor<1x2xi32>}>
// CHECK-NEXT:    return %[[C]]
func.func @old_ops_fold() -> tensor<1x2xi32> {
  %x = "tosa.const"() {value = dense<[[2, 3]]> : tensor<1x2xi8>} : () -> tensor<1x2xi8>
  %w = "tosa.const"() {value = dense<[[0, 0], [1, 0]]> : tensor<2x2xi8>} : () -> tensor<2x2xi8>
  %b = "tosa.const"() {value = dense<[8, 18]> : tensor<2xi32>} : () -> tensor<2xi32>
  %0 = tosa.fully_connected %x, %w, %b {quantization_info = #tosa.conv_quant<input_zp = 1, weight_zp = -2>}
    : (tensor<1x2xi8>, tensor<2x2xi8>, tensor<2xi32>) -> tensor<1x2xi32>
  return %0 : tensor<1x2xi32>
}

// -----

// CHECK-LABEL: func.func @llvm17_comes_out_as_19
// CHECK-NEXT:    %[[D:.+]] = tosa.int_div %arg0, %arg1
// CHECK-NEXT:    tosa.mul %[[D]], %arg1 {shift = 2 : i8}
func.func @llvm17_comes_out_as_19(%x: tensor<2xi32>, %y: tensor<2xi32>) -> tensor<2xi32> {
  %0 = "tosa.div"(%x, %y) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %1 = "tosa.mul"(%0, %y) <{shift = 2 : i32}> : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %1 : tensor<2xi32>
}

// -----

// CHECK-LABEL: func.func @between_17_and_19
// CHECK-NEXT:    tosa.div %arg0, %arg1
func.func @between_17_and_19(%x: tensor<2xi32>, %y: tensor<2xi32>) -> tensor<2xi32> {
  %0 = tosa.div %x, %y : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// -----

// CHECK-LABEL: func.func @between_20_and_21
// CHECK-DAG:     %[[PERMS:.+]] = "tosa.const"() <{value = dense<[2, 0, 1]> : tensor<3xi32>}>
// CHECK-DAG:     %[[SHAPE:.+]] = tosa.const_shape {value = dense<24> : tensor<1xindex>}
// CHECK:         %[[N:.+]] = tosa.negate %arg0 {input1_zp = 1 : i32, output_zp = 2 : i32}
// CHECK-NEXT:    %[[T:.+]] = tosa.transpose %[[N]], %[[PERMS]]
// CHECK-NEXT:    tosa.reshape %[[T]], %[[SHAPE]]
func.func @between_20_and_21(%x: tensor<2x3x4xi8>) -> tensor<24xi8> {
  %p = "tosa.const"() {value = dense<[1, 2, 0]> : tensor<3xi32>} : () -> tensor<3xi32>
  %s = tosa.const_shape {value = dense<24> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.negate %x {input1_zp = 1 : i32, output_zp = 2 : i32} : (tensor<2x3x4xi8>) -> tensor<2x3x4xi8>
  %1 = tosa.transpose %0, %p : (tensor<2x3x4xi8>, tensor<3xi32>) -> tensor<3x4x2xi8>
  %2 = tosa.transpose %1, %p : (tensor<3x4x2xi8>, tensor<3xi32>) -> tensor<4x2x3xi8>
  %3 = tosa.reshape %2, %s : (tensor<4x2x3xi8>, !tosa.shape<1>) -> tensor<24xi8>
  return %3 : tensor<24xi8>
}

// -----

// CHECK-LABEL: func.func @operands_that_are_not_constant
// CHECK-NEXT:    %[[T:.+]] = tosa.transpose %arg0, %arg1 :
// CHECK-NEXT:    %[[P:.+]] = tosa.pad %[[T]], %arg2 {quantization_info = #tosa.pad_quant<input_zp = 3>} :
// CHECK-NEXT:    return %[[P]]
func.func @operands_that_are_not_constant(%x: tensor<2x3xi8>, %p: tensor<2xi32>, %q: tensor<2x2xi32>) -> tensor<?x?xi8> {
  %0 = tosa.transpose %x, %p : (tensor<2x3xi8>, tensor<2xi32>) -> tensor<?x?xi8>
  %dead = tosa.transpose %0, %p : (tensor<?x?xi8>, tensor<2xi32>) -> tensor<?x?xi8>
  %1 = tosa.pad %0, %q {quantization_info = #tosa.pad_quant<input_zp = 3>} : (tensor<?x?xi8>, tensor<2x2xi32>) -> tensor<?x?xi8>
  return %1 : tensor<?x?xi8>
}

// RUN: tosa-fold %s --split-input-file --no-fold --emit=llvm22 -o %t && FileCheck %s < %t
// RUN: tosa-fold %t --split-input-file --no-fold --emit=llvm22 | diff %t -

// CHECK-LABEL: func.func @zero_points
// CHECK-DAG:     %[[IN:.+]] = "tosa.const"() <{values = dense<-7> : tensor<1xi8>}>
// CHECK-DAG:     %[[W:.+]] = "tosa.const"() <{values = dense<2> : tensor<1xi8>}>
// CHECK:         tosa.conv2d %arg0, %arg1, %arg2, %[[IN]], %[[W]] {acc_type = i32, dilation
// CHECK-NOT:     quantization_info
func.func @zero_points(%x: tensor<1x3x3x1xi8>, %w: tensor<2x1x1x1xi8>, %b: tensor<2xi32>) -> tensor<1x3x3x2xi32> {
  %0 = tosa.conv2d %x, %w, %b {dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>,
    quantization_info = #tosa.conv_quant<input_zp = -7, weight_zp = 2>}
    : (tensor<1x3x3x1xi8>, tensor<2x1x1x1xi8>, tensor<2xi32>) -> tensor<1x3x3x2xi32>
  return %0 : tensor<1x3x3x2xi32>
}

// -----

// CHECK-LABEL: func.func @fully_connected
// CHECK:         %[[X:.+]] = tosa.reshape %arg0, {{.*}} -> tensor<?x1x1x5xi16>
// CHECK-NEXT:    %[[W:.+]] = tosa.reshape %arg1, {{.*}} -> tensor<3x1x1x5xi8>
// CHECK-NEXT:    %[[Y:.+]] = tosa.conv2d %[[X]], %[[W]], %arg2, {{.*}}acc_type = i48{{.*}} -> tensor<?x1x1x3xi48>
// CHECK-NEXT:    %[[R:.+]] = tosa.reshape %[[Y]], {{.*}} -> tensor<?x3xi48>
// CHECK-NEXT:    return %[[R]]
func.func @fully_connected(%x: tensor<?x5xi16>, %w: tensor<3x5xi8>, %b: tensor<3xi48>) -> tensor<?x3xi48> {
  %0 = tosa.fully_connected %x, %w, %b {quantization_info = #tosa.conv_quant<input_zp = 0, weight_zp = 1>}
    : (tensor<?x5xi16>, tensor<3x5xi8>, tensor<3xi48>) -> tensor<?x3xi48>
  return %0 : tensor<?x3xi48>
}

// -----

// CHECK-LABEL: func.func @ranks
// CHECK:         %[[P:.+]] = tosa.reshape %arg0, {{.*}} -> tensor<1x1x4xi1>
// CHECK-NEXT:    %[[B:.+]] = tosa.reshape %arg2, {{.*}} -> tensor<1x1x1xf32>
// CHECK-NEXT:    tosa.select %[[P]], %arg1, %[[B]]
func.func @ranks(%p: tensor<4xi1>, %a: tensor<2x3x4xf32>, %b: tensor<f32>) -> tensor<2x3x4xf32> {
  %0 = tosa.select %p, %a, %b : (tensor<4xi1>, tensor<2x3x4xf32>, tensor<f32>) -> tensor<2x3x4xf32>
  return %0 : tensor<2x3x4xf32>
}

// -----

// Of 8 rows and 1 of padding, windows of 3 at a stride of 4 read 7; of 8 columns and 2 of padding, at 3, they read 9.
// CHECK-LABEL: func.func @remainder
// CHECK:         %[[CUT:.+]] = tosa.slice %arg0, {{.*}} -> tensor<?x7x8x1xf32>
// CHECK-NEXT:    tosa.max_pool2d %[[CUT]] {kernel = array<i64: 3, 3>, pad = array<i64: 0, 0, 0, 1>
func.func @remainder(%x: tensor<?x8x8x1xf32>) -> tensor<?x2x3x1xf32> {
  %0 = tosa.max_pool2d %x {kernel = array<i64: 3, 3>, pad = array<i64: 0, 1, 0, 2>, stride = array<i64: 4, 3>}
    : (tensor<?x8x8x1xf32>) -> tensor<?x2x3x1xf32>
  return %0 : tensor<?x2x3x1xf32>
}

// -----

// CHECK-LABEL: func.func @out_shape
// CHECK:         tosa.transpose_conv2d {{.*}} {acc_type = f32, out_pad = array<i64: 0, 1, 0, 0>, stride
func.func @out_shape(%x: tensor<1x2x2x1xf32>, %w: tensor<1x1x1x1xf32>, %b: tensor<1xf32>) -> tensor<1x4x3x1xf32> {
  %0 = tosa.transpose_conv2d %x, %w, %b
    {out_pad = array<i64: 0, 0, 0, 0>, out_shape = array<i64: 1, 4, 3, 1>, stride = array<i64: 2, 2>}
    : (tensor<1x2x2x1xf32>, tensor<1x1x1x1xf32>, tensor<1xf32>) -> tensor<1x4x3x1xf32>
  return %0 : tensor<1x4x3x1xf32>
}

// -----

// CHECK-LABEL: func.func @bounds
// CHECK-NEXT:    {max_val = 127 : i8, min_val = -3 : i8}
// CHECK-NEXT:    {max_val = 255 : ui8, min_val = 0 : ui8}
// CHECK-NEXT:    {max_val = 0x7C00 : f16, min_val = 5.000000e-01 : f16}
func.func @bounds(%i: tensor<2xi8>, %u: tensor<2xui8>, %h: tensor<2xf16>) {
  %0 = tosa.clamp %i {min_int = -3, max_int = 1000, min_fp = 0.5 : f32, max_fp = 3.0e38 : f32} : (tensor<2xi8>) -> tensor<2xi8>
  %1 = tosa.clamp %u {min_int = -3, max_int = 1000, min_fp = 0.5 : f32, max_fp = 3.0e38 : f32} : (tensor<2xui8>) -> tensor<2xui8>
  %2 = tosa.clamp %h {min_int = -3, max_int = 1000, min_fp = 0.5 : f32, max_fp = 3.0e38 : f32} : (tensor<2xf16>) -> tensor<2xf16>
  return
}

// -----

// CHECK-LABEL: func.func @pad_with_zero_point
// CHECK-NEXT:    %[[P:.+]] = tosa.const_shape {values = dense<[1, 2, 3, 4]> : tensor<4xindex>}
// CHECK-NEXT:    %[[V:.+]] = "tosa.const"() <{values = dense<9> : tensor<1xi8>}>
// CHECK-NEXT:    tosa.pad %arg0, %[[P]], %[[V]] :
func.func @pad_with_zero_point(%x: tensor<1x1xi8>) -> tensor<4x8xi8> {
  %p = "tosa.const"() {value = dense<[[1, 2], [3, 4]]> : tensor<2x2xi64>} : () -> tensor<2x2xi64>
  %0 = tosa.pad %x, %p {quantization_info = #tosa.pad_quant<input_zp = 9>} : (tensor<1x1xi8>, tensor<2x2xi64>) -> tensor<4x8xi8>
  return %0 : tensor<4x8xi8>
}

// -----

// CHECK-LABEL: func.func @unsigned_type
// CHECK:         tosa.rescale {{.*}} {input_unsigned = true, output_unsigned = false, per_channel = false, rounding_mode = DOUBLE_ROUND
func.func @unsigned_type(%x: tensor<2xui8>) -> tensor<2xi8> {
  %0 = tosa.rescale %x {double_round = true, input_zp = 200 : i32, output_zp = 0 : i32, per_channel = false, scale32 = true,
    multiplier = array<i32: 1073741824>, shift = array<i8: 30>} : (tensor<2xui8>) -> tensor<2xi8>
  return %0 : tensor<2xi8>
}

// -----

// CHECK-LABEL: func.func @ignored_nan
// CHECK-NEXT:    tosa.minimum %arg0, %arg0 {nan_mode = IGNORE}
func.func @ignored_nan(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = tosa.minimum %x, %x {nan_mode = "IGNORE"} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// CHECK:       tosa.variable @count : tensor<1xi32>
// CHECK-NEXT:  func.func @local_variable
// CHECK-NEXT:    tosa.variable_read @count
func.func @local_variable() -> tensor<1xi32> {
  tosa.variable @count : tensor<1xi32>
  %0 = tosa.variable.read @count : tensor<1xi32>
  return %0 : tensor<1xi32>
}

// -----

// CHECK-LABEL: func.func @before_llvm17
// CHECK-DAG:     %[[A:.+]] = "tosa.const"() <{values = dense<4> : tensor<1xi8>}>
// CHECK-DAG:     %[[B:.+]] = "tosa.const"() <{values = dense<-1> : tensor<1xi8>}>
// CHECK-DAG:     %[[S:.+]] = tosa.const_shape {values = dense<4> : tensor<1xindex>}
// CHECK:         %[[M:.+]] = tosa.matmul %arg0, %arg0, %[[A]], %[[B]]
// CHECK-NEXT:    %[[R:.+]] = tosa.reshape %[[M]], %[[S]]
// CHECK-NEXT:    %[[D:.+]] = tosa.intdiv %[[R]], %[[R]]
// CHECK-NEXT:    tosa.reverse %[[D]] {axis = 0 : i32}
func.func @before_llvm17(%x: tensor<1x2x2xi8>) -> tensor<4xi32> {
  %0 = "tosa.matmul"(%x, %x) {quantization_info = {a_zp = 4 : i32, b_zp = -1 : i32}} : (tensor<1x2x2xi8>, tensor<1x2x2xi8>) -> tensor<1x2x2xi32>
  %1 = "tosa.reshape"(%0) {new_shape = [4]} : (tensor<1x2x2xi32>) -> tensor<4xi32>
  %2 = "tosa.div"(%1, %1) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %3 = "tosa.reverse"(%2) {axis = 0 : i64} : (tensor<4xi32>) -> tensor<4xi32>
  return %3 : tensor<4xi32>
}

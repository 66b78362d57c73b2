// RUN: tosa-fold --fast-math %s -o %t && FileCheck %s < %t
// RUN: tosa-fold --fast-math %t | diff %t -
// RUN: tosa-fold %s | FileCheck %s --check-prefix=EXACT

// Without the flag, the four steps of the batch norm stay.
// EXACT:      tosa.conv2d
// EXACT-NEXT: tosa.sub
// EXACT-NEXT: tosa.mul
// EXACT-NEXT: tosa.mul
// EXACT-NEXT: tosa.add

// ((conv - mean) * 2 * gamma) + beta, with mean [1, 2], gamma [1, 3] and beta 1.
// CHECK-LABEL: func.func @batch_norm(
// CHECK-DAG:     [[WEIGHTS:%[0-9]+]] = {{.*}}[2.000000e+00, 4.000000e+00]{{.*}}[1.800000e+01, 2.400000e+01]
// CHECK-DAG:     [[BIAS:%[0-9]+]] = {{.*}}[7.000000e+00, 1.300000e+01]
// CHECK:         tosa.conv2d %arg0, [[WEIGHTS]], [[BIAS]]
// CHECK-NEXT:    return
func.func @batch_norm(%x: tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32> {
  %weights = "tosa.const"() <{values = dense<[[[[1.0, 2.0]]], [[[3.0, 4.0]]]]> : tensor<2x1x1x2xf32>}> : () -> tensor<2x1x1x2xf32>
  %bias = "tosa.const"() <{values = dense<4.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %mean = "tosa.const"() <{values = dense<[[[[1.0, 2.0]]]]> : tensor<1x1x1x2xf32>}> : () -> tensor<1x1x1x2xf32>
  %two = "tosa.const"() <{values = dense<2.0> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
  %gamma = "tosa.const"() <{values = dense<[[[[1.0, 3.0]]]]> : tensor<1x1x1x2xf32>}> : () -> tensor<1x1x1x2xf32>
  %beta = "tosa.const"() <{values = dense<1.0> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.conv2d %x, %weights, %bias, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x3x2xf32>
  %1 = tosa.sub %0, %mean : (tensor<1x3x3x2xf32>, tensor<1x1x1x2xf32>) -> tensor<1x3x3x2xf32>
  %2 = tosa.mul %1, %two, %shift : (tensor<1x3x3x2xf32>, tensor<1x1x1x1xf32>, tensor<1xi8>) -> tensor<1x3x3x2xf32>
  %3 = tosa.mul %2, %gamma, %shift : (tensor<1x3x3x2xf32>, tensor<1x1x1x2xf32>, tensor<1xi8>) -> tensor<1x3x3x2xf32>
  %4 = tosa.add %3, %beta : (tensor<1x3x3x2xf32>, tensor<1x1x1x1xf32>) -> tensor<1x3x3x2xf32>
  return %4 : tensor<1x3x3x2xf32>
}

// CHECK-LABEL: func.func @depthwise(
// CHECK:         [2.000000e+00, 4.000000e+00], [6.000000e+00, 8.000000e+00]
// CHECK:         tosa.depthwise_conv2d
// CHECK-NEXT:    return
func.func @depthwise(%x: tensor<1x3x3x2xf32>) -> tensor<1x3x3x4xf32> {
  %weights = "tosa.const"() <{values = dense<2.0> : tensor<1x1x2x2xf32>}> : () -> tensor<1x1x2x2xf32>
  %scale = "tosa.const"() <{values = dense<[[[[1.0, 2.0, 3.0, 4.0]]]]> : tensor<1x1x1x4xf32>}> : () -> tensor<1x1x1x4xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.depthwise_conv2d %x, %weights, %zero, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x2xf32>, tensor<1x1x2x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x3x4xf32>
  %1 = tosa.mul %0, %scale, %shift : (tensor<1x3x3x4xf32>, tensor<1x1x1x4xf32>, tensor<1xi8>) -> tensor<1x3x3x4xf32>
  return %1 : tensor<1x3x3x4xf32>
}

// CHECK-LABEL: func.func @scales_on_both_sides_of_a_matmul(
// CHECK:         [3.000000e+00, 4.000000e+00], [6.000000e+00, 8.000000e+00]
// CHECK:         tosa.matmul %arg0
// CHECK-NEXT:    return
func.func @scales_on_both_sides_of_a_matmul(%x: tensor<1x3x2xf32>) -> tensor<1x3x2xf32> {
  %weights = "tosa.const"() <{values = dense<1.0> : tensor<1x2x2xf32>}> : () -> tensor<1x2x2xf32>
  %before = "tosa.const"() <{values = dense<[[[1.0, 2.0]]]> : tensor<1x1x2xf32>}> : () -> tensor<1x1x2xf32>
  %after = "tosa.const"() <{values = dense<[[[3.0, 4.0]]]> : tensor<1x1x2xf32>}> : () -> tensor<1x1x2xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %x, %before, %shift : (tensor<1x3x2xf32>, tensor<1x1x2xf32>, tensor<1xi8>) -> tensor<1x3x2xf32>
  %1 = tosa.matmul %0, %weights, %zero, %zero : (tensor<1x3x2xf32>, tensor<1x2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x2xf32>
  %2 = tosa.mul %after, %1, %shift : (tensor<1x1x2xf32>, tensor<1x3x2xf32>, tensor<1xi8>) -> tensor<1x3x2xf32>
  return %2 : tensor<1x3x2xf32>
}

// CHECK-LABEL: func.func @shift_before(
// CHECK:         [2.100000e+01, 4.300000e+01]
// CHECK:         tosa.conv2d %arg0
func.func @shift_before(%x: tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32> {
  %weights = "tosa.const"() <{values = dense<[[[[1.0, 2.0]]], [[[3.0, 4.0]]]]> : tensor<2x1x1x2xf32>}> : () -> tensor<2x1x1x2xf32>
  %shift = "tosa.const"() <{values = dense<[[[[1.0, 10.0]]]]> : tensor<1x1x1x2xf32>}> : () -> tensor<1x1x1x2xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.add %x, %shift : (tensor<1x3x3x2xf32>, tensor<1x1x1x2xf32>) -> tensor<1x3x3x2xf32>
  %1 = tosa.conv2d %0, %weights, %zero, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x3x2xf32>
  return %1 : tensor<1x3x3x2xf32>
}

// CHECK-LABEL: func.func @not_a_shift_before_padding(
// CHECK:         tosa.add
// CHECK-NEXT:    tosa.conv2d
func.func @not_a_shift_before_padding(%x: tensor<1x3x3x2xf32>) -> tensor<1x4x3x2xf32> {
  %weights = "tosa.const"() <{values = dense<1.0> : tensor<2x1x1x2xf32>}> : () -> tensor<2x1x1x2xf32>
  %shift = "tosa.const"() <{values = dense<1.0> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.add %x, %shift : (tensor<1x3x3x2xf32>, tensor<1x1x1x1xf32>) -> tensor<1x3x3x2xf32>
  %1 = tosa.conv2d %0, %weights, %zero, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x3x3x2xf32>, tensor<2x1x1x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x3x2xf32>
  return %1 : tensor<1x4x3x2xf32>
}

// CHECK-LABEL: func.func @not_scales_by_row(
// CHECK:         tosa.mul
// CHECK-NEXT:    tosa.matmul
// CHECK-NEXT:    tosa.mul
func.func @not_scales_by_row(%x: tensor<1x3x2xf32>) -> tensor<1x3x2xf32> {
  %weights = "tosa.const"() <{values = dense<1.0> : tensor<1x2x2xf32>}> : () -> tensor<1x2x2xf32>
  %rows = "tosa.const"() <{values = dense<[[[1.0], [2.0], [3.0]]]> : tensor<1x3x1xf32>}> : () -> tensor<1x3x1xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %x, %rows, %shift : (tensor<1x3x2xf32>, tensor<1x3x1xf32>, tensor<1xi8>) -> tensor<1x3x2xf32>
  %1 = tosa.matmul %0, %weights, %zero, %zero : (tensor<1x3x2xf32>, tensor<1x2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x2xf32>
  %2 = tosa.mul %1, %rows, %shift : (tensor<1x3x2xf32>, tensor<1x3x1xf32>, tensor<1xi8>) -> tensor<1x3x2xf32>
  return %2 : tensor<1x3x2xf32>
}

// CHECK-LABEL: func.func @not_if_the_product_has_other_users(
// CHECK:         tosa.matmul
// CHECK-NEXT:    tosa.mul
func.func @not_if_the_product_has_other_users(%x: tensor<1x3x2xf32>) -> (tensor<1x3x2xf32>, tensor<1x3x2xf32>) {
  %weights = "tosa.const"() <{values = dense<1.0> : tensor<1x2x2xf32>}> : () -> tensor<1x2x2xf32>
  %scale = "tosa.const"() <{values = dense<2.0> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.matmul %x, %weights, %zero, %zero : (tensor<1x3x2xf32>, tensor<1x2x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x2xf32>
  %1 = tosa.mul %0, %scale, %shift : (tensor<1x3x2xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<1x3x2xf32>
  return %0, %1 : tensor<1x3x2xf32>, tensor<1x3x2xf32>
}

// CHECK-LABEL: func.func @chain(
// CHECK-DAG:     %[[SIX:[0-9]+]] = {{.*}}dense<6.000000e+00>
// CHECK-DAG:     %[[EIGHT:[0-9]+]] = {{.*}}dense<8.000000e+00>
// CHECK:         %[[SCALED:.+]] = tosa.mul %arg0, %[[SIX]]
// CHECK-NEXT:    tosa.add %[[SCALED]], %[[EIGHT]]
// CHECK-NEXT:    return
func.func @chain(%x: tensor<3xf32>) -> tensor<3xf32> {
  %two = "tosa.const"() <{values = dense<2.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %three = "tosa.const"() <{values = dense<3.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.add %x, %two : (tensor<3xf32>, tensor<1xf32>) -> tensor<3xf32>
  %1 = tosa.mul %0, %three, %shift : (tensor<3xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<3xf32>
  %2 = tosa.sub %1, %two : (tensor<3xf32>, tensor<1xf32>) -> tensor<3xf32>
  %3 = tosa.mul %2, %two, %shift : (tensor<3xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<3xf32>
  return %3 : tensor<3xf32>
}

// CHECK-LABEL: func.func @not_a_chain_whose_scale_overflows(
// CHECK-COUNT-2: tosa.mul
func.func @not_a_chain_whose_scale_overflows(%x: tensor<3xf32>) -> tensor<3xf32> {
  %large = "tosa.const"() <{values = dense<1.0e30> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.mul %x, %large, %shift : (tensor<3xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<3xf32>
  %1 = tosa.mul %0, %large, %shift : (tensor<3xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// CHECK-LABEL: func.func @not_a_chain_in_half_precision(
// CHECK-COUNT-2: tosa.add
func.func @not_a_chain_in_half_precision(%x: tensor<3xbf16>) -> tensor<3xbf16> {
  %three = "tosa.const"() <{values = dense<3.0> : tensor<1xbf16>}> : () -> tensor<1xbf16>
  %0 = tosa.add %x, %three : (tensor<3xbf16>, tensor<1xbf16>) -> tensor<3xbf16>
  %1 = tosa.add %0, %three : (tensor<3xbf16>, tensor<1xbf16>) -> tensor<3xbf16>
  return %1 : tensor<3xbf16>
}

// CHECK-LABEL: func.func @not_a_row_and_a_column(
// CHECK-COUNT-2: tosa.add
func.func @not_a_row_and_a_column(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %row = "tosa.const"() <{values = dense<[[1.0, 2.0]]> : tensor<1x2xf32>}> : () -> tensor<1x2xf32>
  %column = "tosa.const"() <{values = dense<[[1.0], [2.0]]> : tensor<2x1xf32>}> : () -> tensor<2x1xf32>
  %0 = tosa.add %x, %row : (tensor<2x2xf32>, tensor<1x2xf32>) -> tensor<2x2xf32>
  %1 = tosa.add %0, %column : (tensor<2x2xf32>, tensor<2x1xf32>) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// RUN: grep -v '^//' %s > %t && tosa-fold --no-fold %t | diff %t -
// Text that mlir-opt 22 printed comes back unchanged.
module {
  tosa.variable @history : tensor<1x4x4x2xf32>
  tosa.variable @count = dense<3> : tensor<1xi32>
  func.func @layer(%arg0: tensor<1x4x4x2xf32>, %arg1: tensor<2x1x1x2xf32>, %arg2: tensor<2xf32>) -> tensor<32xf16> {
    %0 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %1 = tosa.conv2d %arg0, %arg1, %arg2, %0, %0 {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>} : (tensor<1x4x4x2xf32>, tensor<2x1x1x2xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x2xf32>
    %2 = tosa.clamp %1 {max_val = 0.699999988 : f32, min_val = 0.000000e+00 : f32, nan_mode = IGNORE, t.flag = unit} : (tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
    %3 = tosa.transpose %2 {perms = array<i32: 0, 2, 1, 3>} : (tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
    %4 = tosa.reverse %3 {axis = 2 : i32} : (tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
    %5 = tosa.variable_read @history : tensor<1x4x4x2xf32>
    %6 = tosa.maximum %4, %5 : (tensor<1x4x4x2xf32>, tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
    tosa.variable_write @history {t.flag}, %6 : tensor<1x4x4x2xf32>
    %7 = tosa.const_shape  {values = dense<32> : tensor<1xindex>} : () -> !tosa.shape<1>
    %8 = tosa.reshape %6, %7 : (tensor<1x4x4x2xf32>, !tosa.shape<1>) -> tensor<32xf32>
    %9 = tosa.cast %8 : (tensor<32xf32>) -> tensor<32xf16>
    return %9 : tensor<32xf16>
  }
  func.func @control(%arg0: tensor<i32>, %arg1: tensor<i1>) -> tensor<i32> {
    %0 = tosa.while_loop (%arg2 = %arg0) : (tensor<i32>) -> tensor<i32> {
      %1 = tosa.greater %arg0, %arg2 : (tensor<i32>, tensor<i32>) -> tensor<i1>
      tosa.yield %1 : tensor<i1>
    } do {
    ^bb0(%arg2: tensor<i32>):
      %1 = tosa.cond_if %arg1 (%arg3 = %arg2) : tensor<i1> (tensor<i32>) -> tensor<i32> {
      ^bb0(%arg3: tensor<i32>):
        tosa.yield %arg3 : tensor<i32>
      } else {
      ^bb0(%arg3: tensor<i32>):
        %2 = func.call @control(%arg3, %arg1) {t.flag} : (tensor<i32>, tensor<i1>) -> tensor<i32>
        tosa.yield %2 : tensor<i32>
      } {t.flag}
      tosa.yield %1 : tensor<i32>
    } attributes {t.flag}
    return %0 : tensor<i32>
  }
}


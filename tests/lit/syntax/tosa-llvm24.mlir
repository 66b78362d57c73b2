// RUN: grep -v '^//' %s > %t && tosa-fold --no-fold %t | diff %t -
// Text that LLVM 24 printed, with keywords, comes back unchanged.
module {
  tosa.variable @history : tensor<1x4x4x2xf32>
  tosa.variable @count = dense<3> : tensor<1xi32>
  func.func @layer(%arg0: tensor<1x4x4x2xf32>, %arg1: tensor<2x1x1x2xf32>, %arg2: tensor<2xf32>) -> tensor<32xf16> {
    %0 = tosa.const  values(dense<0.000000e+00> : tensor<1xf32>) : () -> tensor<1xf32>
    %1 = tosa.conv2d %arg0, %arg1, %arg2, %0, %0 pad([0, 0, 0, 0]) stride([1, 1]) dilation([1, 1]) acc_type(f32)  : (tensor<1x4x4x2xf32>, tensor<2x1x1x2xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x2xf32>
    %2 = tosa.clamp %1 min_val(0.000000e+00 : f32) max_val(0.699999988 : f32) nan_mode<IGNORE> {t.flag} : (tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
    %3 = tosa.transpose %2 perms([0, 2, 1, 3]) : (tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
    %4 = tosa.reverse %3 axis(2) : (tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
    %5 = tosa.variable_read @history : tensor<1x4x4x2xf32>
    %6 = tosa.maximum %4, %5 : (tensor<1x4x4x2xf32>, tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
    tosa.variable_write @history {t.flag}, %6 : tensor<1x4x4x2xf32>
    %7 = tosa.const_shape  values(dense<32> : tensor<1xindex>) : () -> !tosa.shape<1>
    %8 = tosa.reshape %6, %7 : (tensor<1x4x4x2xf32>, !tosa.shape<1>) -> tensor<32xf32>
    %9 = tosa.cast %8  : (tensor<32xf32>) -> tensor<32xf16>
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
  module @inner <sym_visibility = "private"> {
    func.func @narrow() {
      %0 = tosa.const  values(dense<["0x40", "0xC0"]> : tensor<2x!tosa.mxint8>) : () -> tensor<2x!tosa.mxint8>
      %1 = tosa.const  values(dense<tensor<2x!tosa.mxint8> : [64 : i8, -64 : i8]>) : () -> tensor<2x!tosa.mxint8>
      %2 = tosa.const  values(dense<tensor<64x!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f6E2M3FN, {5.000000e-01, 8.000000e+00}>> : 7.500000e-01 : f6E2M3FN>) : () -> tensor<64x!tosa.block_scaled<BLOCK_SHAPE_32:f8E8M0FNU:f6E2M3FN>>
      %3 = tosa.const  values(dense<"0x010000010000010000010000010000010000010000010000010000010000010000010000010000010000010000010000010000010000010000010000010000010000010000010000010000010000010000010000010000010000010000010000010000010000"> : tensor<102xi1>) : () -> tensor<102xi1>
      call @narrow() <no_inline> : () -> ()
      return
    }
  }
}


// RUN: not tosa-fold --target=tosa-1.0 --split-input-file %s 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REFUSED < %t

// A shift by one step, as in RWKV.
// CHECK-LABEL: @crop
// CHECK-NOT: arith.constant
// CHECK: -> tensor<5xf32>
// CHECK-NEXT: tosa.slice
func.func @crop(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<1xf32>) {
  %padding = tosa.const_shape {values = dense<[1, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %state = arith.constant dense<2.0> : tensor<1xf32>
  %0 = tosa.pad %x, %padding, %zero : (tensor<4xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<4xf32>
  return %0, %state : tensor<4xf32>, tensor<1xf32>
}

// -----

// Here the -1 stands for an unknown padding.
// REFUSED: error: 'tosa.pad' op padding value must all be non-negative
func.func @unknown(%x: tensor<4xf32>) -> tensor<7xf32> {
  %padding = tosa.const_shape {values = dense<[1, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pad %x, %padding, %zero : (tensor<4xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<7xf32>
  return %0 : tensor<7xf32>
}

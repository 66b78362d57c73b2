// RUN: not tosa-fold --split-input-file --target=iree %s 2>&1 | FileCheck %s

// CHECK: error: 'tosa.resize' op has a size in 'input' that iree needs to know
// CHECK: --input-shape
func.func @open_image(%x: tensor<1x?x4x1xf32>) -> tensor<1x?x7x1xf32> {
  %scale = tosa.const_shape {values = dense<[2, 1, 2, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %none = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.resize %x, %scale, %none, %none {mode = BILINEAR} : (tensor<1x?x4x1xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x?x7x1xf32>
  return %0 : tensor<1x?x7x1xf32>
}

// -----

// CHECK: error: 'tosa.scatter' op has a size in 'values_in' that iree needs to know
// CHECK: --input-shape
func.func @open_cache(%cache: tensor<2x?x3xf32>, %at: tensor<2x1xi32>, %x: tensor<2x1x3xf32>) -> tensor<2x?x3xf32> {
  %0 = tosa.scatter %cache, %at, %x : (tensor<2x?x3xf32>, tensor<2x1xi32>, tensor<2x1x3xf32>) -> tensor<2x?x3xf32>
  return %0 : tensor<2x?x3xf32>
}

// -----

// The size is that of another tensor, so it need not reach to the end.
// CHECK: error: {{.*}} has a shape that is not a constant
// CHECK: --input-shape
func.func @slice_by_other(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %size = tosa.dim %y {axis = 0 : i32} : (tensor<?xf32>) -> !tosa.shape<1>
  %start = tosa.const_shape {values = dense<0> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.slice %x, %start, %size : (tensor<?xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// CHECK: error: 'tosa.rescale' op has a constant for only one of its multiplier and its shift
func.func @open_multiplier(%x: tensor<4xi8>, %multiplier: tensor<1xi32>) -> tensor<4xi8> {
  %shift = "tosa.const"() <{values = dense<31> : tensor<1xi8>}> : () -> tensor<1xi8>
  %z = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.rescale %x, %multiplier, %shift, %z, %z {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND, scale32 = true} : (tensor<4xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  return %0 : tensor<4xi8>
}

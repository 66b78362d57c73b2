// RUN: tosa-fold --split-input-file --target=iree --check %s | FileCheck %s

// CHECK-LABEL: @small_resources
// CHECK-DAG: dense<[true, false, true, true]>
// CHECK-DAG: dense<[1.000000e+00, 2.000000e+00, -2.000000e+00, 5.000000e-01]> : tensor<4xbf16>
// CHECK-NOT: dense_resource
func.func @small_resources(%x: tensor<4xbf16>) -> tensor<4xbf16> {
  %mask = "tosa.const"() <{values = dense_resource<mask> : tensor<4xi1>}> : () -> tensor<4xi1>
  %fill = "tosa.const"() <{values = dense_resource<fill> : tensor<4xbf16>}> : () -> tensor<4xbf16>
  %0 = tosa.select %mask, %x, %fill : (tensor<4xi1>, tensor<4xbf16>, tensor<4xbf16>) -> tensor<4xbf16>
  return %0 : tensor<4xbf16>
}
{-# dialect_resources: { builtin: { mask: "0x0100000001000101", fill: "0x02000000803F004000C0003F" } } #-}

// -----

// CHECK-LABEL: @reshape_by_sequence
// CHECK: dense<[1, -1, 2, 3]>
// CHECK-NOT: tosa.dim
func.func @reshape_by_sequence(%x: tensor<1x?x6xf32>) -> tensor<?x?x?x?xf32> {
  %one = tosa.dim %x {axis = 0 : i32} : (tensor<1x?x6xf32>) -> !tosa.shape<1>
  %length = tosa.dim %x {axis = 1 : i32} : (tensor<1x?x6xf32>) -> !tosa.shape<1>
  %two = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %three = tosa.const_shape {values = dense<3> : tensor<1xindex>} : () -> !tosa.shape<1>
  %shape = tosa.concat_shape %one, %length, %two, %three : (!tosa.shape<1>, !tosa.shape<1>, !tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<4>
  %0 = tosa.reshape %x, %shape : (tensor<1x?x6xf32>, !tosa.shape<4>) -> tensor<?x?x?x?xf32>
  return %0 : tensor<?x?x?x?xf32>
}

// -----

// CHECK-LABEL: @slice_of_whole_batch
// CHECK: dense<[-1, 2]>
// CHECK-NOT: tosa.dim
func.func @slice_of_whole_batch(%x: tensor<?x6xf32>) -> tensor<?x2xf32> {
  %batch = tosa.dim %x {axis = 0 : i32} : (tensor<?x6xf32>) -> !tosa.shape<1>
  %two = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  %start = tosa.const_shape {values = dense<[0, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %size = tosa.concat_shape %batch, %two : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<2>
  %0 = tosa.slice %x, %start, %size : (tensor<?x6xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

// -----

// CHECK-LABEL: @open_tile
// CHECK: tosa.concat %arg0, %arg0 axis(0)
// CHECK-NEXT: tosa.bitwise_or
// CHECK-NOT: tosa.tile
func.func @open_tile(%x: tensor<?x1x?xi8>) -> tensor<?x64x?xi8> {
  %times = tosa.const_shape {values = dense<[2, 64, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.tile %x, %times : (tensor<?x1x?xi8>, !tosa.shape<3>) -> tensor<?x64x?xi8>
  return %0 : tensor<?x64x?xi8>
}

// -----

// CHECK-LABEL: @upsampling_of_open_image
// CHECK: tensor.reshape
// CHECK: tosa.conv2d {{.*}} -> tensor<1x?x?x1xf32>
func.func @upsampling_of_open_image(%x: tensor<1x?x?x2xf32>, %w: tensor<1x3x3x2xf32>, %b: tensor<1xf32>) -> tensor<1x?x?x1xf32> {
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.transpose_conv2d %x, %w, %b, %z, %z {acc_type = f32, out_pad = array<i64: -1, 0, 0, 1>, stride = array<i64: 2, 3>} : (tensor<1x?x?x2xf32>, tensor<1x3x3x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x?x?x1xf32>
  return %0 : tensor<1x?x?x1xf32>
}

// -----

// CHECK-LABEL: @negate
// CHECK-NEXT: tosa.const
// CHECK-NEXT: tosa.clamp %arg0 min_val(-127 : i8) max_val(127 : i8)
// CHECK-NEXT: tosa.negate
func.func @negate(%x: tensor<64xi8>) -> tensor<64xi8> {
  %z = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.negate %x, %z, %z : (tensor<64xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<64xi8>
  return %0 : tensor<64xi8>
}

// -----

// Three matrices of 15 rows fill three tiles of 16, as one of 45 rows does.
// CHECK-LABEL: @short_of_whole_tiles
// CHECK: tosa.reverse %{{.*}} axis(2)
// CHECK: tosa.reverse %arg1 axis(1)
func.func @short_of_whole_tiles(%a: tensor<3x15x4xf32>, %b: tensor<3x4x16xf32>) -> tensor<3x15x16xf32> {
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.abs %a : (tensor<3x15x4xf32>) -> tensor<3x15x4xf32>
  %1 = tosa.matmul %0, %b, %z, %z : (tensor<3x15x4xf32>, tensor<3x4x16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<3x15x16xf32>
  return %1 : tensor<3x15x16xf32>
}

// CHECK-LABEL: @far_from_whole_tiles
// CHECK-NOT: tosa.reverse
func.func @far_from_whole_tiles(%a: tensor<4x12x4xf32>, %b: tensor<4x4x16xf32>) -> tensor<4x12x16xf32> {
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.abs %a : (tensor<4x12x4xf32>) -> tensor<4x12x4xf32>
  %1 = tosa.matmul %0, %b, %z, %z : (tensor<4x12x4xf32>, tensor<4x4x16xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<4x12x16xf32>
  return %1 : tensor<4x12x16xf32>
}

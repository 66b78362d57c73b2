// RUN: tosa-fold %s --canonicalize | FileCheck %s
// RUN: tosa-fold %s | FileCheck %s

!image = tensor<1x3x3x2xf32>
!smaller = tensor<1x2x3x2xf32>
!point = tensor<1xf32>
!pair = !tosa.shape<2>
!four = !tosa.shape<4>

// CHECK-LABEL: @max_pools
// CHECK-NEXT: %[[POOL:.+]] = tosa.max_pool2d %arg0 {kernel = array<i64: 2, 1>
// CHECK-NEXT: return %arg0, %[[POOL]]
func.func @max_pools(%x: !image) -> (!image, !image) {
  %0 = tosa.max_pool2d %x {kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (!image) -> !image
  %1 = tosa.max_pool2d %x {kernel = array<i64: 2, 1>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (!image) -> !image
  return %0, %1 : !image, !image
}

// CHECK-LABEL: @average_pools
// CHECK: %[[POOL:.+]] = tosa.avg_pool2d %arg0, {{.*}}kernel = array<i64: 2, 1>
// CHECK-NEXT: %[[EXP:.+]] = tosa.exp %arg0
// CHECK-NEXT: return %[[EXP]], %[[POOL]]
func.func @average_pools(%x: !image) -> (!image, !image) {
  %zero = "tosa.const"() <{values = dense<0.0> : !point}> : () -> !point
  %0 = tosa.avg_pool2d %x, %zero, %zero
      {acc_type = f32, kernel = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (!image, !point, !point) -> !image
  %1 = tosa.avg_pool2d %x, %zero, %zero
      {acc_type = f32, kernel = array<i64: 2, 1>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (!image, !point, !point) -> !image
  %2 = tosa.exp %0 : (!image) -> !image
  return %2, %1 : !image, !image
}

// CHECK-LABEL: @adaptive_pools
// CHECK: tosa.max_pool2d %arg0 {kernel = array<i64: 2, 1>, nan_mode = IGNORE, pad = array<i64: 0, 0, 0, 0>
// CHECK-NEXT: tosa.avg_pool2d %arg0, %arg1, %arg1 {acc_type = f32, kernel = array<i64: 2, 1>
// CHECK: tosa.max_pool2d_adaptive
// CHECK-NEXT: tosa.avg_pool2d_adaptive
func.func @adaptive_pools(%x: !image, %zero: !point, %y: tensor<?xf32>) -> (!smaller, !smaller, !smaller, !smaller) {
  %kernel = tosa.const_shape {values = dense<[2, 1]> : tensor<2xindex>} : () -> !pair
  %stride = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !pair
  %pad = tosa.const_shape {values = dense<0> : tensor<4xindex>} : () -> !four
  %0 = tosa.max_pool2d_adaptive %x, %kernel, %stride, %pad {nan_mode = IGNORE}
      : (!image, !pair, !pair, !four) -> !smaller
  %1 = tosa.avg_pool2d_adaptive %x, %zero, %zero, %kernel, %stride, %pad {acc_type = f32}
      : (!image, !point, !point, !pair, !pair, !four) -> !smaller
  %size = tosa.dim %y {axis = 0 : i32} : (tensor<?xf32>) -> !tosa.shape<1>
  %unknown = tosa.concat_shape %size, %size : (!tosa.shape<1>, !tosa.shape<1>) -> !pair
  %2 = tosa.max_pool2d_adaptive %x, %unknown, %stride, %pad : (!image, !pair, !pair, !four) -> !smaller
  %3 = tosa.avg_pool2d_adaptive %x, %zero, %zero, %unknown, %stride, %pad {acc_type = f32}
      : (!image, !point, !point, !pair, !pair, !four) -> !smaller
  return %0, %1, %2, %3 : !smaller, !smaller, !smaller, !smaller
}

// CHECK-LABEL: @resizes
// CHECK: %[[SPREADS_NAN:.+]] = tosa.resize %arg0, {{.*}}BILINEAR
// CHECK-NEXT: return %arg0, %[[SPREADS_NAN]]
func.func @resizes(%x: !image) -> (!image, !image) {
  %scale = tosa.const_shape {values = dense<[3, 3, 2, 2]> : tensor<4xindex>} : () -> !four
  %none = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !pair
  %0 = tosa.resize %x, %scale, %none, %none {mode = NEAREST_NEIGHBOR} : (!image, !four, !pair, !pair) -> !image
  %1 = tosa.resize %x, %scale, %none, %none {mode = BILINEAR} : (!image, !four, !pair, !pair) -> !image
  return %0, %1 : !image, !image
}

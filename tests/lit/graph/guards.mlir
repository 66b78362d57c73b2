// RUN: tosa-fold %s --fast-math --split-input-file | FileCheck %s

// CHECK-LABEL: @apply_scale_does_not_broadcast
// CHECK: tosa.tile
func.func @apply_scale_does_not_broadcast(%x: tensor<3xi32>, %multiplier: tensor<3xi32>, %shift: tensor<1xi8>) -> tensor<3xi32> {
  %three = tosa.const_shape {values = dense<3> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.tile %shift, %three : (tensor<1xi8>, !tosa.shape<1>) -> tensor<3xi8>
  %1 = tosa.apply_scale %x, %multiplier, %0 {rounding_mode = DOUBLE_ROUND} : (tensor<3xi32>, tensor<3xi32>, tensor<3xi8>) -> tensor<3xi32>
  return %1 : tensor<3xi32>
}

// -----

// CHECK-LABEL: @only_open_assertions_stay
// CHECK: tosa.dim
// CHECK-NEXT: tosa.assert_equal_shape
// CHECK-NEXT: return
func.func @only_open_assertions_stay(%x: tensor<?xf32>) {
  %one = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %five = tosa.const_shape {values = dense<5> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.dim %x {axis = 0 : i32} : (tensor<?xf32>) -> !tosa.shape<1>
  tosa.assert_equal_shape %one, %five {allow_broadcast = true} : (!tosa.shape<1>, !tosa.shape<1>) -> ()
  tosa.assert_equal_shape %size, %size {allow_broadcast = false} : (!tosa.shape<1>, !tosa.shape<1>) -> ()
  tosa.assert_equal_shape %size, %five {allow_broadcast = false} : (!tosa.shape<1>, !tosa.shape<1>) -> ()
  return
}

// -----

// Only the integer profile casts from i32 to i1.
// CHECK-LABEL: @casts_stay_in_the_profile
// CHECK-COUNT-2: tosa.cast
module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.1.draft", level = "8k", profiles = [pro_fp], extensions = [int64]>} {
  func.func @casts_stay_in_the_profile(%x: tensor<2xi32>) -> tensor<2xi1> {
    %0 = tosa.cast %x : (tensor<2xi32>) -> tensor<2xi64>
    %1 = tosa.cast %0 : (tensor<2xi64>) -> tensor<2xi1>
    return %1 : tensor<2xi1>
  }
}

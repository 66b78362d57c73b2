// RUN: tosa-fold %s -o %t && FileCheck %s < %t
// RUN: tosa-fold %t | diff %t -

!half = tensor<2x1xf32>
!both = tensor<2x2xf32>

// CHECK-LABEL: func.func @rotary(
// CHECK:         %[[SINES:[0-9]+]] = {{.*}}-3.000000e+00, 4.000000e+00
// CHECK:         %[[ROTATED:.+]] = tosa.concat %arg1, %arg0
// CHECK-NEXT:    tosa.mul %[[ROTATED]], %[[SINES]]
func.func @rotary(%a: !half, %b: !half) -> !both {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sines = "tosa.const"() <{values = dense<[[3.0, 4.0]]> : tensor<1x2xf32>}> : () -> tensor<1x2xf32>
  %0 = tosa.negate %b, %zero, %zero : (!half, tensor<1xf32>, tensor<1xf32>) -> !half
  %1 = tosa.concat %0, %a {axis = 1 : i32} : (!half, !half) -> !both
  %2 = tosa.mul %1, %sines, %shift : (!both, tensor<1x2xf32>, tensor<1xi8>) -> !both
  return %2 : !both
}

// CHECK-LABEL: func.func @sines_known_at_run_time(
// CHECK-NOT:     tosa.negate
// CHECK:         %[[SINES:[0-9]+]] = tosa.mul %arg2
// CHECK-COUNT-2: tosa.mul %arg{{[01]}}, %[[SINES]]
func.func @sines_known_at_run_time(%q: !both, %k: !both, %sines: tensor<1x2xf32>) -> (!both, !both) {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.negate %q, %zero, %zero : (!both, tensor<1xf32>, tensor<1xf32>) -> !both
  %1 = tosa.mul %0, %sines, %shift : (!both, tensor<1x2xf32>, tensor<1xi8>) -> !both
  %2 = tosa.negate %k, %zero, %zero : (!both, tensor<1xf32>, tensor<1xf32>) -> !both
  %3 = tosa.mul %2, %sines, %shift : (!both, tensor<1x2xf32>, tensor<1xi8>) -> !both
  return %1, %3 : !both, !both
}

// CHECK-LABEL: func.func @not_if_it_has_another_user(
// CHECK:         tosa.negate
// CHECK-NEXT:    tosa.mul
// CHECK-NEXT:    tosa.add
func.func @not_if_it_has_another_user(%x: !both) -> !both {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sines = "tosa.const"() <{values = dense<[[3.0, 4.0]]> : tensor<1x2xf32>}> : () -> tensor<1x2xf32>
  %0 = tosa.negate %x, %zero, %zero : (!both, tensor<1xf32>, tensor<1xf32>) -> !both
  %1 = tosa.mul %0, %sines, %shift : (!both, tensor<1x2xf32>, tensor<1xi8>) -> !both
  %2 = tosa.add %0, %1 : (!both, !both) -> !both
  return %2 : !both
}

// CHECK-LABEL: func.func @group_norm_offset(
// CHECK:         %[[PRODUCT:.+]] = tosa.mul %arg0, %arg1
// CHECK-NEXT:    tosa.sub %arg2, %[[PRODUCT]]
func.func @group_norm_offset(%mean: !both, %scale: !both, %bias: !both) -> !both {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.negate %mean, %zero, %zero : (!both, tensor<1xf32>, tensor<1xf32>) -> !both
  %1 = tosa.mul %0, %scale, %shift : (!both, !both, tensor<1xi8>) -> !both
  %2 = tosa.add %1, %bias : (!both, !both) -> !both
  return %2 : !both
}

// RUN: tosa-fold --split-input-file --target=tosa-1.0 --disable-patterns=tabulate_8_bit_chains %s | FileCheck %s
// RUN: tosa-fold --split-input-file --target=iree --disable-patterns=tabulate_8_bit_chains %s | FileCheck %s

!u = !quant.uniform<u8:f32, 0.5:130>

// With the top bit flipped, 200 is 72 and 130 is 2.
// CHECK-LABEL: @unsigned_clamp(%arg0: tensor<2xi8>) -> tensor<2xi8>
// CHECK: %[[TOP:.+]] = tosa.const{{ +}}values(dense<-128>
// CHECK: tosa.bitwise_xor %arg0, %[[TOP]]
// CHECK: %[[CLAMPED:.+]] = tosa.clamp %{{.+}} min_val(2 : i8) max_val(72 : i8)
// CHECK: tosa.bitwise_xor %[[CLAMPED]], %[[TOP]]
func.func @unsigned_clamp(%x: tensor<2x!u>) -> tensor<2x!u> {
  %0 = tosa.clamp %x {min_val = 130 : ui8, max_val = 200 : ui8} : (tensor<2x!u>) -> tensor<2x!u>
  return %0 : tensor<2x!u>
}

// -----

!s = !quant.uniform<i8:f32:0, {0.5:1, 0.25:-2}>

// CHECK-LABEL: @to_floats(%arg0: tensor<2x3xi8>)
// CHECK-DAG: %[[POINTS:.+]] = tosa.const{{ +}}values(dense<{{.*}}1.0{{.*}}-2.0{{.*}}> : tensor<2x1xf32>
// CHECK-DAG: %[[SCALES:.+]] = tosa.const{{ +}}values(dense<{{.*}}5.0{{.*}}2.5{{.*}}> : tensor<2x1xf32>
// CHECK: tosa.cast %arg0
// CHECK: tosa.sub %{{.+}}, %[[POINTS]]
// CHECK: tosa.mul %{{.+}}, %[[SCALES]]
func.func @to_floats(%x: tensor<2x3xi8>) -> tensor<2x3xf32> {
  %0 = quant.scast %x : tensor<2x3xi8> to tensor<2x3x!s>
  %1 = quant.dcast %0 : tensor<2x3x!s> to tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

// -----

// CHECK-LABEL: @rounds_once
// CHECK: SINGLE_ROUND
func.func @rounds_once(%x: tensor<2xi32>) -> tensor<2xi8> {
  %m = "tosa.const"() <{values = dense<1234567890> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<35> : tensor<1xi8>}> : () -> tensor<1xi8>
  %i = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = tosa.rescale %x, %m, %s, %i, %s {input_unsigned = false, output_unsigned = false, per_channel = false, rounding_mode = INEXACT_ROUND, scale32 = true} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi8>
  return %0 : tensor<2xi8>
}

// RUN: tosa-fold --split-input-file --target=tosa-1.0+bf16 %s | FileCheck %s

!t = tensor<1x2x2xbf16>

// CHECK-LABEL: @matmul_t
// CHECK: tosa.transpose %arg1 perms([0, 2, 1])
// CHECK-NEXT: tosa.matmul %arg0, {{.*}} -> tensor<1x2x2xf32>
// CHECK-NEXT: return
func.func @matmul_t(%a: !t, %b: !t) -> tensor<1x2x2xf32> {
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xbf16>}> : () -> tensor<1xbf16>
  %0 = tosa.matmul_t %a, %b, %z, %z : (!t, !t, tensor<1xbf16>, tensor<1xbf16>) -> tensor<1x2x2xf32>
  return %0 : tensor<1x2x2xf32>
}

// -----

!t = tensor<1x2x2xbf16>

// CHECK-LABEL: @narrow_result
// CHECK: tosa.matmul %arg0, %arg1, {{.*}} -> tensor<1x2x2xf32>
// CHECK-NEXT: tosa.cast
func.func @narrow_result(%a: !t, %b: !t) -> !t {
  %z = "tosa.const"() <{values = dense<0.0> : tensor<1xbf16>}> : () -> tensor<1xbf16>
  %0 = tosa.matmul %a, %b, %z, %z : (!t, !t, tensor<1xbf16>, tensor<1xbf16>) -> !t
  return %0 : !t
}

// RUN: tosa-fold --tosa-convert-integer-type-to-signless --split-input-file --verify-diagnostics %s | FileCheck %s

// CHECK-LABEL: @unknown_ops_keep_their_types(%arg0: tensor<2xi8>) -> tensor<2xi8>
// CHECK-NEXT: unrealized_conversion_cast %arg0 : tensor<2xi8> to tensor<2xui8>
// CHECK-NEXT: "other.op"({{.+}}) : (tensor<2xui8>) -> tensor<2xsi8>
// CHECK-NEXT: unrealized_conversion_cast %{{.+}} : tensor<2xsi8> to tensor<2xi8>
func.func @unknown_ops_keep_their_types(%x: tensor<2xui8>) -> tensor<2xsi8> {
  %0 = "other.op"(%x) : (tensor<2xui8>) -> tensor<2xsi8>
  return %0 : tensor<2xsi8>
}

// CHECK-LABEL: @a_result_that_says_less
// CHECK: tosa.bitwise_and
// CHECK-NEXT: tosa.cast {{.+}} -> tensor<?xf32>
func.func @a_result_that_says_less(%x: tensor<2xui8>) -> tensor<?xf32> {
  %0 = tosa.cast %x : (tensor<2xui8>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

func.func @no_signless_form(%x: tensor<2xui8>, %t: tensor<256xui8>) -> tensor<2xui8> {
  // expected-error@+1 {{has no signless form}}
  %0 = tosa.table %x, %t : (tensor<2xui8>, tensor<256xui8>) -> tensor<2xui8>
  return %0 : tensor<2xui8>
}

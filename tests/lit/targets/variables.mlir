// RUN: tosa-fold --target=tosa-1.0+variable %s | FileCheck %s

// CHECK: tosa.variable @state = dense<[1, -56]> : tensor<2xi8>
tosa.variable @state = dense<[1, 200]> : tensor<2xui8>

// CHECK: tosa.variable_read @state : tensor<2xi8>
func.func @main() -> tensor<2xui8> {
  %0 = tosa.variable_read @state : tensor<2xui8>
  return %0 : tensor<2xui8>
}

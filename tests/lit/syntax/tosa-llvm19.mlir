// RUN: grep -v '^//' %s > %t && tosa-fold --no-fold %t | diff %t -
// Text that mlir-opt 19 printed comes back unchanged.
module {
  tosa.variable @count = dense<3> : tensor<1xi32>
  func.func @f(%arg0: tensor<i1>, %arg1: tensor<1xi32>) -> tensor<1xi32> {
    %0 = "tosa.const"() <{value = dense<5> : tensor<1xi32>}> : () -> tensor<1xi32>
    %1 = tosa.cond_if %arg0 -> (tensor<1xi32>) {
      %2 = tosa.int_div %arg1, %0 : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
      tosa.yield %2 : tensor<1xi32>
    } else {
      %2 = tosa.variable.read @count : tensor<1xi32>
      %3 = tosa.mul %2, %0 {shift = 1 : i8} : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
      tosa.yield %3 : tensor<1xi32>
    }
    tosa.variable.write @count, %1 : tensor<1xi32>
    return %1 : tensor<1xi32>
  }
}


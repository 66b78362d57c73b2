func.func @linear(%x: tensor<1x4x2xi8>) -> tensor<1x4x3xi32> {
  %stored = "tosa.const"() <{values = dense<[[[1, 2], [3, 4], [5, 6]]]> : tensor<1x3x2xi8>}> : () -> tensor<1x3x2xi8>
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %negated = tosa.negate %stored, %zero, %zero : (tensor<1x3x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x3x2xi8>
  %weight = tosa.transpose %negated {perms = array<i32: 0, 2, 1>} : (tensor<1x3x2xi8>) -> tensor<1x2x3xi8>
  %y = tosa.matmul %x, %weight, %zero, %zero : (tensor<1x4x2xi8>, tensor<1x2x3xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x3xi32>
  return %y : tensor<1x4x3xi32>
}

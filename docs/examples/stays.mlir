func.func @stays() -> (tensor<2xi32>, tensor<400000x2xi32>) {
  %row = "tosa.const"() <{values = dense<[[7, 0]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %times = tosa.const_shape {values = dense<[400000, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %rows = tosa.tile %row, %times : (tensor<1x2xi32>, !tosa.shape<2>) -> tensor<400000x2xi32>
  %pair = "tosa.const"() <{values = dense<[7, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %ratio = tosa.intdiv %pair, %pair : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %ratio, %rows : tensor<2xi32>, tensor<400000x2xi32>
}

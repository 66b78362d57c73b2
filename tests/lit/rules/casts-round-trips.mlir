// RUN: tosa-fold %s -o %t && FileCheck %s < %t
// RUN: tosa-fold %t | diff %t -

// CHECK-LABEL: func.func @cast_round_trips(
// CHECK-NEXT:    return %arg0, %arg1
func.func @cast_round_trips(%x: tensor<2xi16>, %y: tensor<2xi1>) -> (tensor<2xi16>, tensor<2xi1>) {
  %0 = tosa.cast %x : (tensor<2xi16>) -> tensor<2xf32>
  %1 = tosa.cast %0 : (tensor<2xf32>) -> tensor<2xi16>
  %2 = tosa.cast %y : (tensor<2xi1>) -> tensor<2xi8>
  %3 = tosa.cast %2 : (tensor<2xi8>) -> tensor<2xi1>
  return %1, %3 : tensor<2xi16>, tensor<2xi1>
}

// CHECK-LABEL: func.func @not_round_trips_that_lose(
// CHECK-COUNT-4: tosa.cast
func.func @not_round_trips_that_lose(%x: tensor<2xi32>, %y: tensor<2xf16>) -> (tensor<2xi32>, tensor<2xf16>) {
  %0 = tosa.cast %x : (tensor<2xi32>) -> tensor<2xf32>
  %1 = tosa.cast %0 : (tensor<2xf32>) -> tensor<2xi32>
  %2 = tosa.cast %y : (tensor<2xf16>) -> tensor<2xbf16>
  %3 = tosa.cast %2 : (tensor<2xbf16>) -> tensor<2xf16>
  return %1, %3 : tensor<2xi32>, tensor<2xf16>
}

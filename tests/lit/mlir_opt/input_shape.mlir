// RUN: tosa-fold --split-input-file --verify-diagnostics --tosa-experimental-input-shape=args=arg0:5x2,arg1:7 %s | FileCheck %s

// CHECK-LABEL: func.func private @called(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>)
func.func private @called(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  return %a : tensor<?xf32>
}

// CHECK-LABEL: func.func @main(%arg0: tensor<5x2xf32>, %arg1: tensor<7xf32>) -> (tensor<?x2xf32>, tensor<5x2xf32>, tensor<?xf32>)
// CHECK-NEXT:  %[[OPEN:.+]] = tensor.cast %arg1 : tensor<7xf32> to tensor<?xf32>
// CHECK-NEXT:  tosa.tanh %arg0 : (tensor<5x2xf32>) -> tensor<?x2xf32>
// CHECK-NEXT:  call @called(%[[OPEN]], %[[OPEN]])
func.func @main(%x: tensor<?x2xf32>, %y: tensor<?xf32>) -> (tensor<?x2xf32>, tensor<?x2xf32>, tensor<?xf32>) {
  %0 = tosa.tanh %x : (tensor<?x2xf32>) -> tensor<?x2xf32>
  %1 = call @called(%y, %y) : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %0, %x, %1 : tensor<?x2xf32>, tensor<?x2xf32>, tensor<?xf32>
}

// -----

// expected-error @below {{provided arg index 1 is larger than number of inputs 1}}
func.func @too_few(%x: tensor<?x2xf32>) {
  return
}

// -----

// expected-error @below {{arg0 has incompatible shape with requested input shape (5, 2), got 'tensor<?x3xf32>'}}
func.func @another_size(%x: tensor<?x3xf32>, %y: tensor<?xf32>) {
  return
}

// -----

func.func @contradiction(%x: tensor<?x2xf32>, %y: tensor<?xf32>, %z: tensor<3xf32>) -> tensor<?xf32> {
  // expected-error @below {{broadcast-compatible}}
  %0 = tosa.add %y, %z : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

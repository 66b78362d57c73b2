// RUN: tosa-fold --split-input-file --verify-diagnostics %s --tosa-attach-target="profiles=pro_fp extensions=controlflow" --tosa-validate=strict-op-spec-alignment | FileCheck %s

// CHECK: tosa.target_env = #tosa.target_env<specification_version = "1.0", level = "8k", profiles = [pro_fp], extensions = [controlflow]>
func.func @conforms(%x: tensor<2xi32>) -> tensor<2xi32> {
  %0 = tosa.add %x, %x : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %1 = "other.op"(%0) : (tensor<2xi32>) -> tensor<2xf64>
  return %0 : tensor<2xi32>
}

// -----

func.func @types(%x: tensor<2xi32>, %y: tensor<2xbf16>, %p: tensor<2xi1>) {
  // expected-error@+1 {{requires [pro_int] for (i32)}}
  %0 = tosa.abs %x : (tensor<2xi32>) -> tensor<2xi32>
  // expected-error@+1 {{requires [bf16]}}
  %1 = tosa.exp %y : (tensor<2xbf16>) -> tensor<2xbf16>
  // expected-error@+1 {{requires [specification version 1.1]}}
  %2 = tosa.cast %p : (tensor<2xi1>) -> tensor<2xf32>
  // expected-error@+1 {{did not align with any profile or extension, got (i1,f16)}}
  %3 = tosa.cast %p : (tensor<2xi1>) -> tensor<2xf16>
  // expected-error@+1 {{element type 'f64' is not legal}}
  %4 = tosa.cast %x : (tensor<2xi32>) -> tensor<2xf64>
  return
}

// -----

// expected-error@+1 {{shape dimension cannot be dynamic}}
func.func @signature(%x: tensor<?xf32>) {
  return
}

// -----

func.func @limits(%x: tensor<1x9000x1x1xf32>, %y: tensor<1xf32>, %shift: tensor<1xi8>, %c: tensor<i1>) {
  // expected-error@+1 {{kernel <= MAX_KERNEL (8192), got 9000}}
  %0 = tosa.max_pool2d %x {kernel = array<i64: 9000, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>} : (tensor<1x9000x1x1xf32>) -> tensor<1x1x1x1xf32>
  // expected-error@+1 {{expected compile time resolvable constant}}
  %1 = tosa.mul %y, %y, %shift : (tensor<1xf32>, tensor<1xf32>, tensor<1xi8>) -> tensor<1xf32>
  // expected-error@+1 {{not isolated from above}}
  %2 = "tosa.cond_if"(%c) ({
    tosa.yield %y : tensor<1xf32>
  }, {
    tosa.yield %y : tensor<1xf32>
  }) : (tensor<i1>) -> tensor<1xf32>
  return
}

// -----

// expected-error@+1 {{requires [variable]}}
tosa.variable @state : tensor<2xf32>

// RUN: tosa-fold --split-input-file %s -o %t && FileCheck %s < %t
// RUN: tosa-fold --split-input-file %t | diff %t -
// An op in a custom form that is not known passes through as its text, and the TOSA around and inside it folds.

// CHECK:       #map = affine_map<(d0) -> (d0)>
// CHECK-LABEL: func.func @around(%arg0: tensor<2xf32>)
// CHECK-NEXT:    %0 = "tosa.const"() <{values = dense<[2.000000e+00, 4.000000e+00]>
// CHECK-NEXT:    %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]}
// CHECK-NEXT:        ins(%0 : tensor<2xf32>) outs(%arg0 : tensor<2xf32>) {
// CHECK-NEXT:    ^bb0(%arg1: f32, %arg2: f32):
// CHECK-NEXT:      %3 = math.exp %arg1 : f32
// CHECK-NEXT:      linalg.yield %3 : f32
// CHECK-NEXT:    } -> tensor<2xf32>
// CHECK-NEXT:    %2 = math.sqrt %1 : tensor<2xf32>
// CHECK-NEXT:    return %1 : tensor<2xf32>
#same = affine_map<(i) -> (i)>
#unused = affine_map<(i) -> (2 * i)>
#traits = {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
!row = tensor<2xf32>
func.func @around(%x: !row) -> !row {
  %c = "tosa.const"() <{values = dense<[1.0, 2.0]> : !row}> : () -> !row
  %twice = tosa.add %c, %c : (!row, !row) -> !row
  %e = linalg.generic #traits  // no value is named here: %c
      ins(%twice : !row) outs(%x : !row) {
  ^body(%in: f32, %out: f32):
    %0 = math.exp %in : f32
    linalg.yield %0 : f32
  } -> !row
  %same = tosa.identity %e : (!row) -> !row
  %effect = math.sqrt %same : !row
  return %same : !row
}

// -----

// Nothing is shared with or moved to the outside of a region, since its op may be isolated.
// CHECK-LABEL: func.func @isolated
// CHECK-NEXT:    %0 = "tosa.const"() <{values = dense<6>
// CHECK-NEXT:    t.launch %0 as %arg0 : tensor<i32> {
// CHECK-NEXT:      %1 = "tosa.const"() <{values = dense<6>
// CHECK-NEXT:      t.yield %1, %arg0 : tensor<i32>
func.func @isolated() {
  %six = "tosa.const"() <{values = dense<6> : tensor<i32>}> : () -> tensor<i32>
  t.launch %six as %inner : tensor<i32> {
    %three = "tosa.const"() <{values = dense<3> : tensor<i32>}> : () -> tensor<i32>
    %sum = tosa.add %three, %three : (tensor<i32>, tensor<i32>) -> tensor<i32>
    t.yield %sum, %inner : tensor<i32>
  }
  return
}

// -----

// CHECK:       util.global private @w = dense_resource<w> : tensor<1xi8>
// CHECK-NEXT:  util.func private @import(%named: i32) attributes {t.flag}
// CHECK-NEXT:  util.func public @main(%arg0: tensor<i32> {t.name = "%x {"}) {
// CHECK-NEXT:    %0 = "tosa.const"() <{values = dense<9>
// CHECK-NEXT:    %1 = tosa.sub %arg0, %0
// CHECK-NEXT:    check.expect_eq_const(%1, dense<1> : tensor<i32>) : tensor<i32>
// CHECK-NEXT:    t.call @named()
// CHECK-NEXT:    util.return
// CHECK:       func.func private @named
// CHECK-NOT:   @dead
// CHECK:       w: "0x0100000007"
util.global private @w = dense_resource<w> : tensor<1xi8>
util.func private @import(%named: i32) attributes {t.flag}
util.func public @main(%x: tensor<i32> {t.name = "%x {"} loc("model.py":1:2)) {
  %c = "tosa.const"() <{values = dense<-9> : tensor<i32>}> : () -> tensor<i32>
  %a = tosa.abs %c : (tensor<i32>) -> tensor<i32>
  %d = tosa.sub %x, %a : (tensor<i32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const(%d, dense<1> : tensor<i32>) : tensor<i32> loc(#later)
  t.call @named()
  util.return
}
func.func private @named() { return }
func.func private @dead() { return }
#later = loc("model.py":3:4)
{-# dialect_resources: {builtin: {w: "0x0100000007"}} #-}

// -----

// CHECK-LABEL: func.func @loops(%arg0: index, %arg1: i1)
// CHECK-NEXT:    %0:2 = scf.for %arg2 = %arg0 to %arg0 step %arg0 iter_args(%arg3 = %arg0, %arg4 = %arg0) -> (index, index) {
// CHECK-NEXT:      scf.yield %arg4, %arg2 : index, index
// CHECK-NEXT:    }
// CHECK-NEXT:    %1 = scf.while (%arg2 = %0#1) : (index) -> index {
// CHECK-NEXT:      scf.condition(%arg1) %arg2 : index
// CHECK-NEXT:    } do {
// CHECK-NEXT:    ^bb0(%arg2: index):
// CHECK-NEXT:      scf.yield %0#0 : index
// CHECK-NEXT:    }
// CHECK-NEXT:    affine.for %arg2 = 0 to 4 {}
// CHECK-NEXT:    cf.cond_br %arg1, ^bb2(%1 : index), ^bb2(%arg0 : index)
// CHECK-NEXT:  ^bb1:
// CHECK-NEXT:    vector.print %2 : index
// CHECK-NEXT:    return
// CHECK-NEXT:  ^bb2(%2: index):
func.func @loops(%n: index, %c: i1) {
  %a, %b = scf.for %i = %n to %n step %n iter_args(%p = %n, %q = %n) -> (index, index) { scf.yield %q, %i : index, index }
  %w = scf.while (%i = %b) : (index) -> index {
    scf.condition(%c) %i : index
  } do {
  ^bb0(%i: index):
    scf.yield %a : index
  }
  affine.for %0 = 0 to 4 {}
  cf.cond_br %c, ^first(%w : index), ^first(%n : index)
^second:
  vector.print %defined_below : index
  return
^first(%defined_below: index):
  cf.br ^second
}

// -----

// The types that an unknown op touches stay, while those of the TOSA before it are refined.
// CHECK-LABEL: func.func @types
// CHECK:         %[[A:.+]] = tosa.exp %arg0 : (tensor<4xf32>) -> tensor<4xf32>
// CHECK:         math.erf %{{.+}} : tensor<?xf32>
// CHECK:         arith.convertf %arg1 : f16 to bf16
func.func @types(%x: tensor<4xf32>, %y: f16) -> tensor<?xf32> {
  %0 = tosa.exp %x : (tensor<4xf32>) -> tensor<?xf32>
  %1 = tosa.tanh %0 : (tensor<?xf32>) -> tensor<?xf32>
  %2 = math.erf %1 : tensor<?xf32>
  %3 = arith.convertf %y : f16 to bf16
  return %2 : tensor<?xf32>
}

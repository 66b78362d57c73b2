// RUN: tosa-fold --split-input-file %s -o %t && FileCheck %s < %t
// RUN: tosa-fold --split-input-file %t | diff %t -
// A name in an unknown custom form keeps its meaning, whether the op declares it or reads it.

// CHECK-LABEL: func.func @looks_like_a_signature
// CHECK-NEXT:    %0 = tosa.exp %arg0
// CHECK-NEXT:    t.run @k(%0 : tensor<2xf32>)
// CHECK-NEXT:    t.log "@k(%b: i32)", %0
// CHECK-NEXT:    t.run @k(%0: tensor<2xf32>) {
// CHECK-NEXT:      t.use %0
func.func @looks_like_a_signature(%x: tensor<2xf32>) {
  %a = tosa.identity %x : (tensor<2xf32>) -> tensor<2xf32>
  %b = tosa.exp %a : (tensor<2xf32>) -> tensor<2xf32>
  t.run @k(%b : tensor<2xf32>)
  t.log "@k(%b: i32)", %b
  t.run @k(%b: tensor<2xf32>) {
    t.use %b
  }
  return
}

// -----

// Two loops may hide the constant behind an argument, so nothing folds there. The third only reads it.
// CHECK-LABEL: func.func @may_be_hidden
// CHECK-NEXT:    %0 = "tosa.const"() <{values = dense<3>
// CHECK-NEXT:    t.loop %0 = 0 to 4 {
// CHECK-NEXT:      %1 = tosa.add %0, %0
// CHECK:         t.repeat %0 {
// CHECK-NEXT:      %1 = tosa.add %0, %0
// CHECK:         scf.while (%arg0 = %0) : (tensor<i32>) -> () {
// CHECK-NEXT:      %1 = "tosa.const"() <{values = dense<6>
// CHECK:         t.isolated {
// CHECK-NEXT:    ^bb0(%arg0: tensor<i32>):
// CHECK-NEXT:      tosa.abs %arg0
// CHECK:         t.use %0
!i = tensor<i32>
func.func @may_be_hidden() {
  %c = "tosa.const"() <{values = dense<3> : !i}> : () -> !i
  t.loop %c = 0 to 4 {
    %sum = tosa.add %c, %c : (!i, !i) -> !i
    t.yield %sum
  }
  t.repeat %c {
    %sum = tosa.add %c, %c : (!i, !i) -> !i
    t.yield %sum
  }
  scf.while (%i = %c) : (!i) -> () {
    %sum = tosa.add %c, %c : (!i, !i) -> !i
    t.yield %sum
  }
  t.isolated {
  ^entry(%c: !i):
    %size = tosa.abs %c : (!i) -> !i
    t.yield %size
  }
  t.use %c
  return
}

// -----

// CHECK-LABEL: func.func @declared_once_for_all_regions
// CHECK-NEXT:    t.while(%arg1 = %arg0, %arg2 = %arg0) cond {
// CHECK-NEXT:      t.yield %arg2
// CHECK-NEXT:    } do {
// CHECK-NEXT:      %0 = t.make
// CHECK-NEXT:      t.yield %arg1, %0
// CHECK:         t.each %arg1 upto %arg0 {
// CHECK-NEXT:      t.yield %arg1
// CHECK:         affine.for %arg1 = 0 to 4 {
func.func @declared_once_for_all_regions(%x: i32) {
  t.while(%i = %x, %j = %x) cond {
    t.yield %j
  } do {
    %j = t.make
    t.yield %i, %j
  }
  t.each %i upto %x {
    t.yield %i
  }
  affine.for %i loc(callsite("f)" at "a":1:2)) = 0 to 4 {
    t.use %i loc("a":2:2)
  } loc("a":1:1)
  return
}

// -----

// The second %i comes later on every path, so the loop cannot read it.
// CHECK-LABEL: func.func @named_again
// CHECK:         scf.for %arg1 = %arg0 to
// CHECK:       ^bb2(%0: index):
func.func @named_again(%n: index) {
  cf.br ^loop
^loop:
  scf.for %i = %n to %n step %n {
    t.use %i
  }
  cf.br ^after(%n : index)
^after(%i: index):
  return
}

// -----

// CHECK-LABEL: t.func @short_names
// CHECK-NEXT:    %0 = call @short_names(%arg0) : (i32) -> i32
// CHECK-NEXT:    assign %0 : i32 to %arg0
// CHECK-NEXT:    for %arg1 = %0 to %0 {
// CHECK-NEXT:      {{^ *}}call @short_names(%arg1)
// CHECK:         {{^ *}}return %0 : i32
// CHECK-LABEL: func.func @after
// CHECK-NEXT:    return %arg0 : i32
func.func @before(%x: i32) -> i32 {
  return %x : i32
}
t.func @short_names(%x: i32) -> i32 {
  %y = call @short_names(%x) : (i32) -> i32
  assign %y : i32 to %x
  for %i = %y to %y {
    call @short_names(%i) : (i32) -> i32
  }
  return %y : i32
}
func.func @after(%x: i32) -> i32 {
  return %x : i32
}

// RUN: tosa-fold --target=tosa-1.0+controlflow --split-input-file %s -o %t && FileCheck %s < %t
// RUN: tosa-fold --target=tosa-1.0+controlflow --split-input-file %t | diff %t -

!t = tensor<2xf32>

// CHECK-NOT: @twice
// CHECK-LABEL: @calls_are_inlined
// CHECK-NEXT: %[[SUM:.+]] = tosa.add %arg0, %arg0
// CHECK-NEXT: %[[COPY:.+]] = tosa.identity %[[SUM]]
// CHECK-NEXT: %[[INPUT:.+]] = tosa.identity %arg0
// CHECK-NEXT: return %[[SUM]], %[[COPY]], %[[INPUT]]
func.func private @twice(%x: !t) -> !t attributes {no_inline} {
  %0 = tosa.add %x, %x : (!t, !t) -> !t
  return %0 : !t
}
func.func @calls_are_inlined(%x: !t) -> (!t, !t, !t) {
  %0 = call @twice(%x) : (!t) -> !t
  %1 = call @twice(%x) : (!t) -> !t
  return %0, %1, %x : !t, !t, !t
}

// -----

!t = tensor<2xf32>

// The branch inside reads from two regions out.
// CHECK-LABEL: @regions_are_closed
// CHECK-NEXT: tosa.while_loop (%[[S:[^ ]+]] = %arg1, %[[C:[^ ]+]] = %arg0, %[[Y:[^ ]+]] = %arg2)
// CHECK: } do {
// CHECK: tosa.cond_if %[[C]] (%{{.+}} = %[[S]], %{{.+}} = %[[Y]])
// CHECK: } else {
// CHECK-NEXT: ^bb0
// CHECK-NEXT: tosa.const
func.func @regions_are_closed(%c: tensor<i1>, %x: !t, %y: !t) -> !t {
  %k = "tosa.const"() <{values = dense<[1.0, 2.0]> : !t}> : () -> !t
  %r = tosa.while_loop (%s = %x) : (!t) -> !t {
    tosa.yield %c : tensor<i1>
  } do {
  ^body(%s: !t):
    %n = "tosa.cond_if"(%c) ({
      %0 = tosa.add %s, %y : (!t, !t) -> !t
      tosa.yield %0 : !t
    }, {
      %0 = tosa.sub %s, %k : (!t, !t) -> !t
      tosa.yield %0 : !t
    }) : (tensor<i1>) -> !t
    tosa.yield %n : !t
  }
  return %r : !t
}

// -----

// CHECK-LABEL: @sizes_are_spelled_out(%arg0: tensor<4xf32>) -> tensor<3xf32>
// CHECK-NOT: dense<-1>
// CHECK: tosa.slice
func.func @sizes_are_spelled_out(%x: tensor<4xf32>) -> tensor<?xf32> {
  %start = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %size = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.slice %x, %start, %size : (tensor<4xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// A declared target that stays has to be the true one.
// CHECK: profiles = [pro_int, pro_fp], extensions = [controlflow]
module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.0", level = "8k", profiles = [pro_fp], extensions = []>} {
  // CHECK-LABEL: @booleans
  // CHECK-NEXT: tosa.logical_and
  func.func @booleans(%x: tensor<2xi1>, %y: tensor<2xi1>) -> tensor<2xi1> {
    %0 = tosa.bitwise_and %x, %y : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
    return %0 : tensor<2xi1>
  }
}

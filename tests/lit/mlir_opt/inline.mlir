// RUN: tosa-fold --inline %s | FileCheck %s
// RUN: tosa-fold --inline="inlining-threshold=0 default-pipeline=cse" %s | FileCheck %s --check-prefix=NONE

// NONE: call @outer

!t = tensor<2xf32>

// CHECK-NOT: @inner
func.func private @inner(%x: !t) -> !t {
  %0 = tosa.exp %x : (!t) -> !t
  return %0 : !t
}
func.func private @outer(%x: !t) -> !t {
  %0 = call @inner(%x) : (!t) -> !t
  %2 = call @inner(%0) : (!t) -> !t
  return %2 : !t
}
// CHECK: func.func private @endless
func.func private @endless(%x: !t) -> !t {
  %0 = call @endless(%x) : (!t) -> !t
  return %0 : !t
}
func.func private @kept(%x: !t) -> !t attributes {no_inline} {
  return %x : !t
}
func.func private @elsewhere(!t) -> !t

// CHECK-LABEL: @main
// CHECK-NEXT: tosa.exp %arg0
// CHECK-NEXT: tosa.exp
// CHECK-NEXT: call @endless
// CHECK-NEXT: call @kept
// CHECK-NEXT: call @elsewhere
func.func @main(%x: !t) -> !t {
  %0 = call @outer(%x) : (!t) -> !t
  %1 = call @endless(%0) : (!t) -> !t
  %2 = call @kept(%1) : (!t) -> !t
  %3 = call @elsewhere(%2) : (!t) -> !t
  return %3 : !t
}

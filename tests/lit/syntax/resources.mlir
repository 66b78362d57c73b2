// RUN: tosa-fold --no-fold < %s | FileCheck %s --match-full-lines
// RUN: tosa-fold --no-fold --mlir-print-elementsattrs-with-hex-if-larger=2 < %s | FileCheck %s --match-full-lines --check-prefix=HEX
// RUN: tosa-fold --no-fold --mlir-elide-elementsattrs-if-larger=2 --mlir-elide-resource-strings-if-larger=16 < %s | FileCheck %s --match-full-lines --check-prefix=ELIDED
// The trailer, and the flags that shorten data. The expected text is what mlir-opt 22 prints.

{-# dialect_resources: { builtin: { idle: "0x0100000007", "second key": "0x02000000aabb" } } #-}
"t.first"() {a = dense_resource<first> : tensor<4xi8>, b = dense_resource<absent> : tensor<4xi8>} : () -> ()
"t.second"() {a = dense_resource<"second key"> : tensor<?xi8>, b = dense<[1, 2, 3]> : tensor<3xi8>, c = dense<1> : tensor<9xi8>} : () -> ()
{-#
  external_resources: { tool: { on: true, note: "a\nb" }, nothing: {} },
  dialect_resources: { builtin: { first: "0x4000000001020304" } }
#-}

// CHECK: module {
// CHECK-NEXT:   "t.first"() {a = dense_resource<first> : tensor<4xi8>, b = dense_resource<absent> : tensor<4xi8>} : () -> ()
// CHECK-NEXT:   "t.second"() {a = dense_resource<"second key"> : tensor<?xi8>, b = dense<[1, 2, 3]> : tensor<3xi8>, c = dense<1> : tensor<9xi8>} : () -> ()
// CHECK-NEXT: }
// CHECK: {-#
// CHECK-NEXT:   dialect_resources: {
// CHECK-NEXT:     builtin: {
// CHECK-NEXT:       first: "0x4000000001020304",
// CHECK-NEXT:       "second key": "0x02000000AABB"
// CHECK-NEXT:     }
// CHECK-NEXT:   },
// CHECK-NEXT:   external_resources: {
// CHECK-NEXT:     tool: {
// CHECK-NEXT:       on: true,
// CHECK-NEXT:       note: "a\0Ab"
// CHECK-NEXT:     }
// CHECK-NEXT:   }
// CHECK-NEXT: #-}

// HEX: module {
// HEX-NEXT:   "t.first"() {a = dense_resource<first> : tensor<4xi8>, b = dense_resource<absent> : tensor<4xi8>} : () -> ()
// HEX-NEXT:   "t.second"() {a = dense_resource<"second key"> : tensor<?xi8>, b = dense<"0x010203"> : tensor<3xi8>, c = dense<1> : tensor<9xi8>} : () -> ()
// HEX-NEXT: }
// HEX: {-#
// HEX-NEXT:   dialect_resources: {
// HEX-NEXT:     builtin: {
// HEX-NEXT:       first: "0x4000000001020304",
// HEX-NEXT:       "second key": "0x02000000AABB"
// HEX-NEXT:     }
// HEX-NEXT:   },
// HEX-NEXT:   external_resources: {
// HEX-NEXT:     tool: {
// HEX-NEXT:       on: true,
// HEX-NEXT:       note: "a\0Ab"
// HEX-NEXT:     }
// HEX-NEXT:   }
// HEX-NEXT: #-}

// ELIDED: module {
// ELIDED-NEXT:   "t.first"() {a = dense_resource<first> : tensor<4xi8>, b = dense_resource<absent> : tensor<4xi8>} : () -> ()
// ELIDED-NEXT:   "t.second"() {a = dense_resource<"second key"> : tensor<?xi8>, b = dense_resource<__elided__> : tensor<3xi8>, c = dense<1> : tensor<9xi8>} : () -> ()
// ELIDED-NEXT: }
// ELIDED: {-#
// ELIDED-NEXT:   dialect_resources: {
// ELIDED-NEXT:     builtin: {
// ELIDED-NEXT:       "second key": "0x02000000AABB"
// ELIDED-NEXT:     }
// ELIDED-NEXT:   },
// ELIDED-NEXT:   external_resources: {
// ELIDED-NEXT:     tool: {
// ELIDED-NEXT:       on: true,
// ELIDED-NEXT:       note: "a\0Ab"
// ELIDED-NEXT:     }
// ELIDED-NEXT:   }
// ELIDED-NEXT: #-}

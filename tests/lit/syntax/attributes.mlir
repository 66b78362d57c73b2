// RUN: tosa-fold --no-fold < %s | FileCheck %s --match-full-lines
// Builtin attributes and types in canonical text. The expected text is what mlir-opt 22 prints.

!pair = tuple<i1, !other.thing<"a > b", (x) -> y>>
#seven = 7 : si8
"t.floats"() {a = [0.3 : f32, 0.3, 0.3 : bf16, 2.5e7 : f32, 33554434.0 : f32, 0.00001234567 : f32, 70000.0 : f16, 0x7fc00001 : f32], b = 0.3 : f80} : () -> ()
"t.integers"() {a = [200 : i8, 200 : ui8, 0xff : i16, - 3, 0 : i1, -1 : si1, #seven, 340282366920938463463374607431768211455 : ui128]} : () -> ()
"t.strings"() {"two words" = "tab\t\"é\"\\", bare, "unit" = unit, typed = "x" : i8, symbol = @"a b"::@c} : () -> ()
"t.arrays"() {a = array<i8>, b = array<i16: 65535, 2>, c = array<f64: 0.5, 0x7FF0000000000000>, d = array<i1: true>} : () -> ()
"t.dense"() {a = dense<[[9, 9], [9, 9]]> : tensor<2x2xi4>, b = dense<"0x003c00c0"> : tensor<2x1xf16>, c = dense<[]> : tensor<0xi1>} : () -> ()
"t.bits"() {a = dense<"0x0a"> : tensor<4xi1>, b = dense<"0x0101"> : tensor<9xi1>} : () -> ()
"t.others"() {a = dense<[(1, 2), (3, -4)]> : tensor<2xcomplex<i8>>, b = dense<"0x0102"> : tensor<3xcomplex<i8>>, c = dense<["x", "y"]> : tensor<2x!other.text>} : () -> ()
"t.sparse"() {a = sparse<[[0, 2], [1, 1]], [0.5, 2.0]> : tensor<2x3xf32>, b = sparse<> : tensor<3xi8>} : () -> ()
"t.types"() {a = [!pair, tensor< 3 x ? x i8, "enc" >, tensor<*xbf16>, vector<2x[4]xf32>, (i1) -> (() -> (i1)), !other<name<1>>, !other<"1">]} : () -> ()
"t.memrefs"() {a = [memref<4xi8, affine_map<(i) -> (i)>, 0>, memref<?xi8, strided<[2], offset: 0>, 3>, memref<4xi8, affine_map<(i) -> (2 * i)>>]} : () -> ()
"t.affine"() {a = affine_map<(i, j)[n] -> (1 + j + i - 1, i * 4 floordiv 2, i - (i floordiv 8) * 8, (j * 6 + i) mod 3, n * -i, j ceildiv n)>, b = affine_set<(i)[n] : (i <= n, i == 2)>} : () -> ()
"t.distinct"() {a = [distinct[9]<>, distinct[4]<"x">, distinct[9]<>], b = #other.attribute<[1]> : i8} : () -> ()
"t.quant"() {a = [!quant.uniform<i8<-128:127>:f32, 0.25:0>, !quant.uniform<ui8:f32:1, {0.1, 0.2:3}>, !quant.uniform<i4:f16:{0:2}, {{1.0}, {2.0:1}}>, !quant.any<i8<-4:3>>]} : () -> ()

// CHECK: #distinct = distinct[0]<"x">
// CHECK-NEXT: #map = affine_map<(d0) -> (d0 * 2)>
// CHECK-NEXT: #map1 = affine_map<(d0, d1)[s0] -> (d0 + d1, d0 * 2, d0 mod 8, d0 mod 3, -(d0 * s0), d1 ceildiv s0)>
// CHECK-NEXT: #set = affine_set<(d0)[s0] : (-d0 + s0 >= 0, d0 - 2 == 0)>
// CHECK-NEXT: module {
// CHECK-NEXT:   "t.floats"() {a = [3.000000e-01 : f32, 3.000000e-01, 3.007810e-01 : bf16, 2.500000e+07 : f32, 0x4C000000 : f32, 1.23456703E-5 : f32, 0x7C00 : f16, 0x7FC00001 : f32], b = 0.299999999999999988898 : f80} : () -> ()
// CHECK-NEXT:   "t.integers"() {a = [-56 : i8, 200 : ui8, 255 : i16, -3, false, -1 : si1, 7 : si8, 340282366920938463463374607431768211455 : ui128]} : () -> ()
// CHECK-NEXT:   "t.strings"() {bare, symbol = @"a b"::@c, "two words" = "tab\09\22\C3\A9\22\\", typed = "x" : i8, unit} : () -> ()
// CHECK-NEXT:   "t.arrays"() {a = array<i8>, b = array<i16: -1, 2>, c = array<f64: 5.000000e-01, 0x7FF0000000000000>, d = array<i1: true>} : () -> ()
// CHECK-NEXT{LITERAL}:   "t.dense"() {a = dense<-7> : tensor<2x2xi4>, b = dense<[[1.000000e+00], [-2.000000e+00]]> : tensor<2x1xf16>, c = dense<> : tensor<0xi1>} : () -> ()
// CHECK-NEXT:   "t.bits"() {a = dense<[false, true, false, true]> : tensor<4xi1>, b = dense<[true, false, false, false, false, false, false, false, true]> : tensor<9xi1>} : () -> ()
// CHECK-NEXT:   "t.others"() {a = dense<[(1,2), (3,-4)]> : tensor<2xcomplex<i8>>, b = dense<(1,2)> : tensor<3xcomplex<i8>>, c = dense<["x", "y"]> : tensor<2x!other.text>} : () -> ()
// CHECK-NEXT{LITERAL}:   "t.sparse"() {a = sparse<[[0, 2], [1, 1]], [5.000000e-01, 2.000000e+00]> : tensor<2x3xf32>, b = sparse<> : tensor<3xi8>} : () -> ()
// CHECK-NEXT:   "t.types"() {a = [tuple<i1, !other.thing<"a > b", (x) -> y>>, tensor<3x?xi8, "enc">, tensor<*xbf16>, vector<2x[4]xf32>, (i1) -> (() -> i1), !other.name<1>, !other<"1">]} : () -> ()
// CHECK-NEXT:   "t.memrefs"() {a = [memref<4xi8>, memref<?xi8, strided<[2]>, 3>, memref<4xi8, #map>]} : () -> ()
// CHECK-NEXT:   "t.affine"() {a = #map1, b = #set} : () -> ()
// CHECK-NEXT:   "t.distinct"() {a = [distinct[1]<>, #distinct, distinct[1]<>], b = #other.attribute<[1]> : i8} : () -> ()
// CHECK-NEXT{LITERAL}:   "t.quant"() {a = [!quant.uniform<i8:f32, 2.500000e-01>, !quant.uniform<ui8:f32:1, {1.000000e-01,2.000000e-01:3}>, !quant.uniform<i4:f16:{0:2}, {{1.000000e+00}, {2.000000e+00:1}}>, !quant.any<i8<-4:3>>]} : () -> ()
// CHECK-NEXT: }

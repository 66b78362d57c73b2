// RUN: tosa-fold %s --canonicalize | FileCheck %s --check-prefixes=CHECK,CANON
// RUN: tosa-fold %s --tosa-layerwise-constant-fold | FileCheck %s --check-prefixes=CHECK,LAYER,MODEST
// RUN: tosa-fold %s --tosa-layerwise-constant-fold=aggressive-reduce-constant \
// RUN:   | FileCheck %s --check-prefixes=CHECK,LAYER,EAGER

!v = tensor<2xi32>
!m = tensor<2x3xi8>
!t = tensor<3x2xi8>
!s = !tosa.shape<1>

// CHECK-LABEL: @only_splats_are_computed
// CHECK-DAG: %[[SUM:.+]] = "tosa.const"() <{values = dense<-14> : tensor<2xi32>}>
// CHECK-DAG: %[[TRUE:.+]] = "tosa.const"() <{values = dense<true> : tensor<2xi1>}>
// CHECK: %[[ADD:.+]] = tosa.add
// CHECK-NEXT: %[[GREATER:.+]] = tosa.greater
// CHECK-NEXT: return %[[SUM]], %[[TRUE]], %[[ADD]], %[[GREATER]]
func.func @only_splats_are_computed() -> (!v, tensor<2xi1>, !v, tensor<2xi1>) {
  %splat = "tosa.const"() <{values = dense<-7> : !v}> : () -> !v
  %list = "tosa.const"() <{values = dense<[1, 2]> : !v}> : () -> !v
  %0 = tosa.add %splat, %splat : (!v, !v) -> !v
  %1 = tosa.greater %splat, %0 : (!v, !v) -> tensor<2xi1>
  %2 = tosa.add %list, %splat : (!v, !v) -> !v
  %3 = tosa.greater %list, %splat : (!v, !v) -> tensor<2xi1>
  return %0, %1, %2, %3 : !v, tensor<2xi1>, !v, tensor<2xi1>
}

// CHECK-LABEL: @overflow_stays
// CHECK: tosa.add
func.func @overflow_stays() -> !v {
  %most = arith.constant dense<2147483647> : !v
  %0 = tosa.add %most, %most : (!v, !v) -> !v
  return %0 : !v
}

// CHECK-LABEL: @splat_needs_a_static_result
// CHECK-DAG: %[[STATIC:.+]] = "tosa.const"() <{values = dense<9> : tensor<3x2xi8>}>
// CHECK-DAG: %[[DYNAMIC:.+]] = tosa.transpose
// CHECK: return %[[STATIC]], %[[DYNAMIC]]
func.func @splat_needs_a_static_result() -> (!t, tensor<?x2xi8>) {
  %splat = "tosa.const"() <{values = dense<9> : !m}> : () -> !m
  %0 = tosa.transpose %splat {perms = array<i32: 1, 0>} : (!m) -> !t
  %1 = tosa.transpose %splat {perms = array<i32: 1, 0>} : (!m) -> tensor<?x2xi8>
  return %0, %1 : !t, tensor<?x2xi8>
}

// CHECK-LABEL: @reshapes_copy_no_data
// CHECK-DAG: dense_resource<weights> : tensor<2x3xi8>
// CHECK-DAG: dense_resource<weights> : tensor<6xi8>
// CHECK-DAG: dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi8>
// CHECK: tosa.reshape {{.*}}(tensor<3x2xi8>,
// CHECK-NEXT: return
func.func @reshapes_copy_no_data() -> (!m, tensor<6xi8>, tensor<6xi8>, !t, tensor<6xi8>) {
  %flat = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !s
  %blob = "tosa.const"() <{values = dense_resource<weights> : !m}> : () -> !m
  %alone = "tosa.const"() <{values = dense<[[1, 2, 3], [4, 5, 6]]> : !m}> : () -> !m
  %shared = "tosa.const"() <{values = dense<[[1, 0], [0, 0], [0, 0]]> : !t}> : () -> !t
  %0 = tosa.reshape %blob, %flat : (!m, !s) -> tensor<6xi8>
  %1 = tosa.reshape %alone, %flat : (!m, !s) -> tensor<6xi8>
  %2 = tosa.reshape %shared, %flat : (!t, !s) -> tensor<6xi8>
  return %blob, %0, %1, %shared, %2 : !m, tensor<6xi8>, tensor<6xi8>, !t, tensor<6xi8>
}

// CHECK-LABEL: @short_slices
// CHECK: dense<[11, 12, 13, 14, 15, 16]> : tensor<6xi8>
// CHECK: tosa.slice {{.*}} -> tensor<7xi8>
func.func @short_slices() -> (tensor<6xi8>, tensor<7xi8>) {
  %all = "tosa.const"() <{values = dense<[10, 11, 12, 13, 14, 15, 16, 17]> : tensor<8xi8>}> : () -> tensor<8xi8>
  %one = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !s
  %six = tosa.const_shape {values = dense<6> : tensor<1xindex>} : () -> !s
  %seven = tosa.add_shape %one, %six : (!s, !s) -> !s
  %0 = tosa.slice %all, %one, %six : (tensor<8xi8>, !s, !s) -> tensor<6xi8>
  %1 = tosa.slice %all, %one, %seven : (tensor<8xi8>, !s, !s) -> tensor<7xi8>
  return %0, %1 : tensor<6xi8>, tensor<7xi8>
}

// CHECK-LABEL: @shapes
// CHECK: dense<4611686018427387904>
// CHECK-NEXT: tosa.add_shape
// CHECK-NEXT: return
func.func @shapes() -> !s {
  %half = tosa.const_shape {values = dense<2305843009213693952> : tensor<1xindex>} : () -> !s
  %fits = tosa.add_shape %half, %half : (!s, !s) -> !s
  %overflows = tosa.add_shape %fits, %fits : (!s, !s) -> !s
  return %overflows : !s
}

// CHECK-LABEL: @lone_users
// CANON: tosa.transpose
// CANON-NEXT: tosa.reciprocal
// CANON-NEXT: tosa.reduce_max
// LAYER-DAG: dense<{{\[\[}}1, 4], [2, 5], [3, 6]]> : tensor<3x2xi8>
// LAYER-DAG: dense<[5.000000e-01, -2.500000e-01]> : tensor<2xf32>
// LAYER-DAG: dense<200> : tensor<1xui8>
func.func @lone_users() -> (!t, tensor<2xf32>, tensor<1xui8>) {
  %blob = "tosa.const"() <{values = dense_resource<weights> : !m}> : () -> !m
  %floats = "tosa.const"() <{values = dense<[2.0, -4.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %bytes = "tosa.const"() <{values = dense<[3, 200]> : tensor<2xui8>}> : () -> tensor<2xui8>
  %0 = tosa.transpose %blob {perms = array<i32: 1, 0>} : (!m) -> !t
  %1 = tosa.reciprocal %floats : (tensor<2xf32>) -> tensor<2xf32>
  %2 = tosa.reduce_max %bytes {axis = 0 : i32} : (tensor<2xui8>) -> tensor<1xui8>
  return %0, %1, %2 : !t, tensor<2xf32>, tensor<1xui8>
}

// CHECK-LABEL: @shared_constants
// EAGER: dense<42> : tensor<1xi32>
// CHECK: tosa.transpose
// CHECK-NEXT: tosa.reciprocal
// MODEST-NEXT: tosa.reduce_sum {{.*}} -> tensor<1xi32>
// CHECK: tosa.reduce_sum {{.*}} -> tensor<1xf32>
func.func @shared_constants() -> (!m, !t, tensor<2xf32>, !v, tensor<1xi32>, tensor<1xf32>) {
  %blob = "tosa.const"() <{values = dense_resource<weights> : !m}> : () -> !m
  %floats = "tosa.const"() <{values = dense<[2.0, -4.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %ints = "tosa.const"() <{values = dense<[40, 2]> : !v}> : () -> !v
  %0 = tosa.transpose %blob {perms = array<i32: 1, 0>} : (!m) -> !t
  %1 = tosa.reciprocal %floats : (tensor<2xf32>) -> tensor<2xf32>
  %2 = tosa.reduce_sum %ints {axis = 0 : i32} : (!v) -> tensor<1xi32>
  %3 = tosa.reduce_sum %floats {axis = 0 : i32} : (tensor<2xf32>) -> tensor<1xf32>
  return %blob, %0, %1, %ints, %2, %3 : !m, !t, tensor<2xf32>, !v, tensor<1xi32>, tensor<1xf32>
}

{-# dialect_resources: { builtin: { weights: "0x01000000010203040506" } } #-}

// RUN: tosa-fold %s -o %t && FileCheck %s < %t
// RUN: tosa-fold %t | diff %t -

// CHECK-LABEL: func.func @slices(
// CHECK-DAG:     %[[START:.+]] = tosa.const_shape {{.*}}dense<3>
// CHECK-DAG:     %[[SIZE:.+]] = tosa.const_shape {{.*}}[5, -1]
// CHECK-NEXT:    tosa.slice %arg0, %[[START]], %[[SIZE]]
// CHECK-NEXT:    return
func.func @slices(%x: tensor<9x?xf32>) -> tensor<5x?xf32> {
  %one = tosa.const_shape {values = dense<[1, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %seven = tosa.const_shape {values = dense<[7, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %two = tosa.const_shape {values = dense<[2, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %rest = tosa.const_shape {values = dense<[-1, -1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.slice %x, %one, %seven : (tensor<9x?xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<7x?xf32>
  %1 = tosa.slice %0, %two, %rest : (tensor<7x?xf32>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<5x?xf32>
  return %1 : tensor<5x?xf32>
}

// CHECK-LABEL: func.func @not_slices_of_unknown_place(
// CHECK-COUNT-2: tosa.slice
func.func @not_slices_of_unknown_place(%x: tensor<9xf32>, %y: tensor<?xf32>) -> tensor<1xf32> {
  %start = tosa.dim %y {axis = 0 : i32} : (tensor<?xf32>) -> !tosa.shape<1>
  %one = tosa.const_shape {values = dense<[1]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %four = tosa.const_shape {values = dense<[4]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.slice %x, %start, %four : (tensor<9xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<4xf32>
  %1 = tosa.slice %0, %one, %one : (tensor<4xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<1xf32>
  return %1 : tensor<1xf32>
}

// CHECK-LABEL: func.func @pads(
// CHECK:         %[[PADDING:.+]] = tosa.const_shape {{.*}}dense<3>
// CHECK:         tosa.pad %arg0, %[[PADDING]]
// CHECK-NEXT:    return
func.func @pads(%x: tensor<2xf32>) -> tensor<8xf32> {
  %first = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %second = tosa.const_shape {values = dense<[2, 3]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pad %x, %first, %zero : (tensor<2xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<3xf32>
  %1 = tosa.pad %0, %second, %zero : (tensor<3xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<8xf32>
  return %1 : tensor<8xf32>
}

// CHECK-LABEL: func.func @not_pads_with_the_two_zeros(
// CHECK-COUNT-2: tosa.pad
func.func @not_pads_with_the_two_zeros(%x: tensor<2xf32>) -> tensor<4xf32> {
  %padding = tosa.const_shape {values = dense<[1, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %minus_zero = "tosa.const"() <{values = dense<-0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %0 = tosa.pad %x, %padding, %zero : (tensor<2xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<3xf32>
  %1 = tosa.pad %0, %padding, %minus_zero : (tensor<3xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: func.func @tiles(
// CHECK-NEXT:    tosa.const_shape {{.*}}dense<6>
// CHECK-NEXT:    tosa.tile %arg0
// CHECK-NEXT:    return
func.func @tiles(%x: tensor<2xf32>) -> tensor<12xf32> {
  %two = tosa.const_shape {values = dense<[2]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %three = tosa.const_shape {values = dense<[3]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.tile %x, %two : (tensor<2xf32>, !tosa.shape<1>) -> tensor<4xf32>
  %1 = tosa.tile %0, %three : (tensor<4xf32>, !tosa.shape<1>) -> tensor<12xf32>
  return %1 : tensor<12xf32>
}

// CHECK-LABEL: func.func @not_tiles_of_unknown_multiples(
// CHECK-COUNT-2: tosa.tile
func.func @not_tiles_of_unknown_multiples(%x: tensor<2xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %multiples = tosa.dim %y {axis = 0 : i32} : (tensor<?xf32>) -> !tosa.shape<1>
  %two = tosa.const_shape {values = dense<[2]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.tile %x, %multiples : (tensor<2xf32>, !tosa.shape<1>) -> tensor<?xf32>
  %1 = tosa.tile %0, %two : (tensor<?xf32>, !tosa.shape<1>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: func.func @adjacent_slices(
// CHECK-NEXT:    tosa.concat %arg1, %arg0 {
func.func @adjacent_slices(%x: tensor<5xf32>, %y: tensor<1xf32>) -> tensor<6xf32> {
  %zero = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %two = tosa.const_shape {values = dense<[2]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %three = tosa.const_shape {values = dense<[3]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.slice %x, %zero, %two : (tensor<5xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xf32>
  %1 = tosa.slice %x, %two, %three : (tensor<5xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<3xf32>
  %2 = tosa.concat %y, %0, %1 {axis = 0 : i32} : (tensor<1xf32>, tensor<2xf32>, tensor<3xf32>) -> tensor<6xf32>
  return %2 : tensor<6xf32>
}

// CHECK-LABEL: func.func @not_slices_in_another_order(
// CHECK-COUNT-2: tosa.slice
func.func @not_slices_in_another_order(%x: tensor<5xf32>) -> tensor<5xf32> {
  %zero = tosa.const_shape {values = dense<[0]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %two = tosa.const_shape {values = dense<[2]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %three = tosa.const_shape {values = dense<[3]> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.slice %x, %zero, %two : (tensor<5xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xf32>
  %1 = tosa.slice %x, %two, %three : (tensor<5xf32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<3xf32>
  %2 = tosa.concat %1, %0 {axis = 0 : i32} : (tensor<3xf32>, tensor<2xf32>) -> tensor<5xf32>
  return %2 : tensor<5xf32>
}

// CHECK-LABEL: func.func @consecutive_rows(
// CHECK:         %[[START:[0-9]+]] = tosa.const_shape {{.*}}[0, 1, 0]
// CHECK:         tosa.slice %arg0, %[[START]]
// CHECK-NEXT:    tosa.gather
func.func @consecutive_rows(%x: tensor<1x5x3xf32>) -> (tensor<1x2x3xf32>, tensor<1x2x3xf32>) {
  %rising = "tosa.const"() <{values = dense<[[1, 2]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %falling = "tosa.const"() <{values = dense<[[2, 1]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
  %0 = tosa.gather %x, %rising : (tensor<1x5x3xf32>, tensor<1x2xi32>) -> tensor<1x2x3xf32>
  %1 = tosa.gather %x, %falling : (tensor<1x5x3xf32>, tensor<1x2xi32>) -> tensor<1x2x3xf32>
  return %0, %1 : tensor<1x2x3xf32>, tensor<1x2x3xf32>
}

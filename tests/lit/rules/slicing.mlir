// RUN: tosa-fold %s --canonicalize | FileCheck %s

!v = tensor<4xi32>
!any = tensor<?xi32>
!s = !tosa.shape<1>

// CHECK-LABEL: @lone_concat
// CHECK-NEXT: %[[CAST:.+]] = tensor.cast %arg0 : tensor<4xi32> to tensor<?xi32>
// CHECK-NEXT: return %arg0, %[[CAST]]
func.func @lone_concat(%x: !v) -> (!v, !any) {
  %0 = tosa.concat %x {axis = 0 : i32} : (!v) -> !v
  %1 = tosa.concat %x {axis = 0 : i32} : (!v) -> !any
  return %0, %1 : !v, !any
}

// CHECK-LABEL: @concats_in_a_row
// CHECK-NEXT: %[[ROWS:.+]] = tosa.concat %arg0, %arg1 {axis = 0
// CHECK-NEXT: tosa.concat %arg1, %arg0, %arg1 {axis = 0
// CHECK-NEXT: tosa.concat %[[ROWS]], %[[ROWS]] {axis = 1
func.func @concats_in_a_row(%x: tensor<1x1xi8>, %y: tensor<1x1xi8>) -> (tensor<3x1xi8>, tensor<2x2xi8>) {
  %0 = tosa.concat %x, %y {axis = 0 : i32} : (tensor<1x1xi8>, tensor<1x1xi8>) -> tensor<2x1xi8>
  %1 = tosa.concat %y, %0 {axis = 0 : i32} : (tensor<1x1xi8>, tensor<2x1xi8>) -> tensor<3x1xi8>
  %2 = tosa.concat %0, %0 {axis = 1 : i32} : (tensor<2x1xi8>, tensor<2x1xi8>) -> tensor<2x2xi8>
  return %1, %2 : tensor<3x1xi8>, tensor<2x2xi8>
}

// CHECK-LABEL: @pads
// CHECK: %[[LONGER:.+]] = tosa.pad %arg0
// CHECK-NEXT: return %arg0, %[[LONGER]]
func.func @pads(%x: !any, %fill: tensor<1xi32>) -> (!any, !any) {
  %none = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %some = tosa.const_shape {values = dense<[0, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.pad %x, %none, %fill : (!any, !tosa.shape<2>, tensor<1xi32>) -> !any
  %1 = tosa.pad %x, %some, %fill : (!any, !tosa.shape<2>, tensor<1xi32>) -> !any
  return %0, %1 : !any, !any
}

// CHECK-LABEL: @whole_slices
// CHECK: %[[FOUR:.+]] = tosa.slice %arg1
// CHECK-NEXT: return %arg0, %arg1, %[[FOUR]]
func.func @whole_slices(%x: !v, %y: !any) -> (!v, !any, !any) {
  %zero = tosa.const_shape {values = dense<0> : tensor<1xindex>} : () -> !s
  %four = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !s
  %rest = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !s
  %0 = tosa.slice %x, %zero, %four : (!v, !s, !s) -> !v
  %1 = tosa.slice %y, %zero, %rest : (!any, !s, !s) -> !any
  %2 = tosa.slice %y, %zero, %four : (!any, !s, !s) -> !any
  return %0, %1, %2 : !v, !any, !any
}

// CHECK-LABEL: @slices_of_a_concat
// CHECK-DAG: %[[ONE:.+]] = tosa.const_shape {values = dense<1>
// CHECK-DAG: %[[REST:.+]] = tosa.const_shape {values = dense<-1>
// CHECK: %[[BOTH:.+]] = tosa.concat
// CHECK-NEXT: tosa.slice %arg1, %[[ONE]], %[[REST]]
// CHECK-NEXT: tosa.slice %[[BOTH]], %[[ONE]], %[[REST]]
func.func @slices_of_a_concat(%x: !v, %y: !v) -> (!any, !any) {
  %one = tosa.const_shape {values = dense<1> : tensor<1xindex>} : () -> !s
  %five = tosa.const_shape {values = dense<5> : tensor<1xindex>} : () -> !s
  %rest = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !s
  %0 = tosa.concat %x, %y {axis = 0 : i32} : (!v, !v) -> tensor<8xi32>
  %1 = tosa.slice %0, %five, %rest : (tensor<8xi32>, !s, !s) -> !any
  %2 = tosa.slice %0, %one, %rest : (tensor<8xi32>, !s, !s) -> !any
  return %1, %2 : !any, !any
}

// CHECK-LABEL: @slice_of_a_pad
// CHECK-NEXT: %[[PADDING:.+]] = tosa.const_shape {values = dense<[1, 2]>
// CHECK-NEXT: %[[PAD:.+]] = tosa.pad %arg0, %[[PADDING]], %arg1
// CHECK-NEXT: return %[[PAD]] : tensor<7xi32>
func.func @slice_of_a_pad(%x: !v, %fill: tensor<1xi32>) -> tensor<7xi32> {
  %padding = tosa.const_shape {values = dense<[3, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %two = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !s
  %rest = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !s
  %0 = tosa.pad %x, %padding, %fill : (!v, !tosa.shape<2>, tensor<1xi32>) -> tensor<9xi32>
  %1 = tosa.slice %0, %two, %rest : (tensor<9xi32>, !s, !s) -> tensor<7xi32>
  return %1 : tensor<7xi32>
}

// CHECK-LABEL: @shared_pad_stays_and_size_is_spelled_out
// CHECK-DAG: %[[SEVEN:.+]] = tosa.const_shape {values = dense<7>
// CHECK-DAG: %[[PAD:.+]] = tosa.pad {{.*}} -> tensor<9xi32>
// CHECK-NEXT: tosa.slice %[[PAD]], %{{.+}}, %[[SEVEN]]
func.func @shared_pad_stays_and_size_is_spelled_out(%x: !v, %fill: tensor<1xi32>) -> (tensor<9xi32>, tensor<7xi32>) {
  %padding = tosa.const_shape {values = dense<[3, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %two = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !s
  %rest = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !s
  %0 = tosa.pad %x, %padding, %fill : (!v, !tosa.shape<2>, tensor<1xi32>) -> tensor<9xi32>
  %1 = tosa.slice %0, %two, %rest : (tensor<9xi32>, !s, !s) -> tensor<7xi32>
  return %0, %1 : tensor<9xi32>, tensor<7xi32>
}

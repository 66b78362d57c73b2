// RUN: tosa-fold %s --fast-math | FileCheck %s

// Only the integer profile casts from i32 to i1.
// CHECK-LABEL: @casts_stay_in_the_profile
// CHECK-COUNT-2: tosa.cast
module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.1.draft", level = "8k", profiles = [pro_fp], extensions = [int64]>} {
  func.func @casts_stay_in_the_profile(%x: tensor<2xi32>) -> tensor<2xi1> {
    %0 = tosa.cast %x : (tensor<2xi32>) -> tensor<2xi64>
    %1 = tosa.cast %0 : (tensor<2xi64>) -> tensor<2xi1>
    return %1 : tensor<2xi1>
  }
}

// RUN: tosa-fold --no-fold < %s | FileCheck %s --match-full-lines
// RUN: tosa-fold --no-fold --mlir-print-op-generic < %s | FileCheck %s --match-full-lines --check-prefix=GENERIC
// The custom forms that exporters leave beside TOSA. The expected text is what mlir-opt 22 prints.

ml_program.global private mutable @"step count"(dense<0> : tensor<i64>) : tensor<i64> {t.note}
ml_program.global public @table(#ml_program.extern : tensor<8xf32>) : tensor<8xf32>
func.func @f(%t: tensor<?xf32>, %n: i16) {
  %step = ml_program.global_load @"step count" : tensor<i64>
  ml_program.global_store @"step count" = %step : tensor<i64>
  %table = ml_program.global_load_const @table : tensor<8xf32>
  %zero = arith.constant 0 : index
  %again = arith.constant 0 : index
  %minus = arith.constant {t.note} 65535 : i16
  %size = tensor.dim %t, %zero : tensor<?xf32>
  %fresh = tensor.empty(%size) : tensor<?xf32>
  %x = tensor.extract %fresh[%again] : tensor<?xf32>
  %two = tensor.from_elements %x, %x : tensor<2xf32>
  %any = tensor.cast %two : tensor<2xf32> to tensor<*xf32>
  %q = quant.qcast %two : tensor<2xf32> to tensor<2x!quant.uniform<i8:f32, 0.5>>
  %bits = quant.scast %q : tensor<2x!quant.uniform<i8:f32, 0.5>> to tensor<2xi8>
  %sum = arith.addi %n, %minus overflow<nuw, nsw> : i16
  %part = arith.divui %sum, %n exact : i16
  %product = arith.mulf %x, %x fastmath<nsz, nnan> : f32
  %plain = arith.subf %x, %product fastmath<none> : f32
  %less = arith.cmpf olt, %two, %two : tensor<2xf32>
  %least = arith.select %less, %two, %two : tensor<2xi1>, tensor<2xf32>
  %half = arith.truncf %plain toward_zero : f32 to f16
  %wide:2 = arith.mului_extended %n, %n : i16
  %box = builtin.unrealized_conversion_cast %n, %half : i16, f16 to !other.box {t.note}
  %self = func.constant @f : (tensor<?xf32>, i16) -> ()
  func.call_indirect %self(%t, %n) : (tensor<?xf32>, i16) -> ()
  return
}

// CHECK: #extern = #ml_program.extern : tensor<8xf32>
// CHECK-NEXT: module {
// CHECK-NEXT:   ml_program.global private mutable @"step count"(dense<0> : tensor<i64>) : tensor<i64> {t.note}
// CHECK-NEXT:   ml_program.global public @table(#extern) : tensor<8xf32>
// CHECK-NEXT:   func.func @f(%arg0: tensor<?xf32>, %arg1: i16) {
// CHECK-NEXT:     %step_count = ml_program.global_load @"step count" : tensor<i64>
// CHECK-NEXT:     ml_program.global_store @"step count" = %step_count : tensor<i64>
// CHECK-NEXT:     %table = ml_program.global_load_const @table : tensor<8xf32>
// CHECK-NEXT:     %c0 = arith.constant 0 : index
// CHECK-NEXT:     %c0_0 = arith.constant 0 : index
// CHECK-NEXT:     %c-1_i16 = arith.constant {t.note} -1 : i16
// CHECK-NEXT:     %dim = tensor.dim %arg0, %c0 : tensor<?xf32>
// CHECK-NEXT:     %0 = tensor.empty(%dim) : tensor<?xf32>
// CHECK-NEXT:     %extracted = tensor.extract %0[%c0_0] : tensor<?xf32>
// CHECK-NEXT:     %from_elements = tensor.from_elements %extracted, %extracted : tensor<2xf32>
// CHECK-NEXT:     %cast = tensor.cast %from_elements : tensor<2xf32> to tensor<*xf32>
// CHECK-NEXT:     %1 = quant.qcast %from_elements : tensor<2xf32> to tensor<2x!quant.uniform<i8:f32, 5.000000e-01>>
// CHECK-NEXT:     %2 = quant.scast %1 : tensor<2x!quant.uniform<i8:f32, 5.000000e-01>> to tensor<2xi8>
// CHECK-NEXT:     %3 = arith.addi %arg1, %c-1_i16 overflow<nsw, nuw> : i16
// CHECK-NEXT:     %4 = arith.divui %3, %arg1 exact : i16
// CHECK-NEXT:     %5 = arith.mulf %extracted, %extracted fastmath<nnan,nsz> : f32
// CHECK-NEXT:     %6 = arith.subf %extracted, %5 : f32
// CHECK-NEXT:     %7 = arith.cmpf olt, %from_elements, %from_elements : tensor<2xf32>
// CHECK-NEXT:     %8 = arith.select %7, %from_elements, %from_elements : tensor<2xi1>, tensor<2xf32>
// CHECK-NEXT:     %9 = arith.truncf %6 toward_zero : f32 to f16
// CHECK-NEXT:     %low, %high = arith.mului_extended %arg1, %arg1 : i16
// CHECK-NEXT:     %10 = builtin.unrealized_conversion_cast %arg1, %9 : i16, f16 to !other.box {t.note}
// CHECK-NEXT:     %f = constant @f : (tensor<?xf32>, i16) -> ()
// CHECK-NEXT:     call_indirect %f(%arg0, %arg1) : (tensor<?xf32>, i16) -> ()
// CHECK-NEXT:     return
// CHECK-NEXT:   }
// CHECK-NEXT: }

// GENERIC: #extern = #ml_program.extern : tensor<8xf32>
// GENERIC-NEXT: "builtin.module"() ({
// GENERIC-NEXT:   "ml_program.global"() <{is_mutable, sym_name = "step count", sym_visibility = "private", type = tensor<i64>, value = dense<0> : tensor<i64>}> {t.note} : () -> ()
// GENERIC-NEXT:   "ml_program.global"() <{sym_name = "table", sym_visibility = "public", type = tensor<8xf32>, value = #extern}> : () -> ()
// GENERIC-NEXT:   "func.func"() <{function_type = (tensor<?xf32>, i16) -> (), sym_name = "f"}> ({
// GENERIC-NEXT:   ^bb0(%arg0: tensor<?xf32>, %arg1: i16):
// GENERIC-NEXT:     %0 = "ml_program.global_load"() <{global = @"step count"}> : () -> tensor<i64>
// GENERIC-NEXT:     "ml_program.global_store"(%0) <{global = @"step count"}> : (tensor<i64>) -> ()
// GENERIC-NEXT:     %1 = "ml_program.global_load_const"() <{global = @table}> : () -> tensor<8xf32>
// GENERIC-NEXT:     %2 = "arith.constant"() <{value = 0 : index}> : () -> index
// GENERIC-NEXT:     %3 = "arith.constant"() <{value = 0 : index}> : () -> index
// GENERIC-NEXT:     %4 = "arith.constant"() <{value = -1 : i16}> {t.note} : () -> i16
// GENERIC-NEXT:     %5 = "tensor.dim"(%arg0, %2) : (tensor<?xf32>, index) -> index
// GENERIC-NEXT:     %6 = "tensor.empty"(%5) : (index) -> tensor<?xf32>
// GENERIC-NEXT:     %7 = "tensor.extract"(%6, %3) : (tensor<?xf32>, index) -> f32
// GENERIC-NEXT:     %8 = "tensor.from_elements"(%7, %7) : (f32, f32) -> tensor<2xf32>
// GENERIC-NEXT:     %9 = "tensor.cast"(%8) : (tensor<2xf32>) -> tensor<*xf32>
// GENERIC-NEXT:     %10 = "quant.qcast"(%8) : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32, 5.000000e-01>>
// GENERIC-NEXT:     %11 = "quant.scast"(%10) : (tensor<2x!quant.uniform<i8:f32, 5.000000e-01>>) -> tensor<2xi8>
// GENERIC-NEXT:     %12 = "arith.addi"(%arg1, %4) <{overflowFlags = #arith.overflow<nsw, nuw>}> : (i16, i16) -> i16
// GENERIC-NEXT:     %13 = "arith.divui"(%12, %arg1) <{isExact}> : (i16, i16) -> i16
// GENERIC-NEXT:     %14 = "arith.mulf"(%7, %7) <{fastmath = #arith.fastmath<nnan,nsz>}> : (f32, f32) -> f32
// GENERIC-NEXT:     %15 = "arith.subf"(%7, %14) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
// GENERIC-NEXT:     %16 = "arith.cmpf"(%8, %8) <{fastmath = #arith.fastmath<none>, predicate = 4 : i64}> : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
// GENERIC-NEXT:     %17 = "arith.select"(%16, %8, %8) : (tensor<2xi1>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
// GENERIC-NEXT:     %18 = "arith.truncf"(%15) <{roundingmode = 3 : i32}> : (f32) -> f16
// GENERIC-NEXT:     %19:2 = "arith.mului_extended"(%arg1, %arg1) : (i16, i16) -> (i16, i16)
// GENERIC-NEXT:     %20 = "builtin.unrealized_conversion_cast"(%arg1, %18) {t.note} : (i16, f16) -> !other.box
// GENERIC-NEXT:     %21 = "func.constant"() <{value = @f}> : () -> ((tensor<?xf32>, i16) -> ())
// GENERIC-NEXT:     "func.call_indirect"(%21, %arg0, %arg1) : ((tensor<?xf32>, i16) -> (), tensor<?xf32>, i16) -> ()
// GENERIC-NEXT:     "func.return"() : () -> ()
// GENERIC-NEXT:   }) : () -> ()
// GENERIC-NEXT: }) : () -> ()

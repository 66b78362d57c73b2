// RUN: tosa-fold --no-fold --allow-unregistered-dialect --split-input-file --verify-diagnostics %s

func.func @use_before_definition(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error@+1 {{operand #0 does not dominate this use}}
  %0 = tosa.abs %1 : (tensor<2xf32>) -> tensor<2xf32>
  // expected-note@+1 {{operand defined here}}
  %1 = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

func.func @defined_on_one_path(%x: f32) -> f32 {
  "t.branch"()[^left, ^join] : () -> ()
^left:
  // expected-note@+1 {{operand defined here}}
  %0 = arith.addf %x, %x : f32
  "t.jump"()[^join] : () -> ()
^join:
  // expected-error@+1 {{operand #0 does not dominate this use}}
  return %0 : f32
}

// -----

func.func @defined_later_in_the_text_but_on_every_path(%x: f32) -> f32 {
  "t.jump"()[^head] : () -> ()
^exit:
  return %0 : f32
^body:
  "t.branch"(%0)[^head, ^exit] : (f32) -> ()
^head:
  %0 = arith.addf %x, %x : f32
  "t.branch"()[^body, ^exit] : () -> ()
^unreachable:
  return %0 : f32
}

// -----

"t.graph"() ({
  %0 = tosa.abs %1 : (tensor<2xf32>) -> tensor<2xf32>
  %1 = "t.delay"(%0) : (tensor<2xf32>) -> tensor<2xf32>
}) : () -> ()

// -----

func.func @no_terminator(%x: tensor<2xf32>) {
  // expected-error@+1 {{block with no terminator}}
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
}

// -----

func.func @early_return() {
  // expected-error@+1 {{'func.return' op must be the last operation in the parent block}}
  return
  return
}

// -----

func.func @too_few_results() -> f32 {
  // expected-error@+1 {{'func.return' op has 0 operands, but enclosing function (@too_few_results) returns 1}}
  return
}

// -----

func.func @f(%x: tensor<2xf32>) -> tensor<?xf32> {
  // expected-error@+1 {{type of return operand 0 ('tensor<2xf32>') doesn't match function result type ('tensor<?xf32>')}}
  return %x : tensor<2xf32>
}

// -----

// expected-error@+1 {{'func.func' op symbol declaration cannot have public visibility}}
func.func @declared(f32)

// -----

// expected-note@+1 {{see existing symbol definition here}}
func.func private @twice()
// expected-error@+1 {{redefinition of symbol named 'twice'}}
func.func private @twice()

// -----

func.func private @outside()
module {
  func.func @caller() {
    // expected-error@+1 {{'func.call' op 'outside' does not reference a valid function}}
    call @outside() : () -> ()
    return
  }
}

// -----

func.func @caller(%x: i32) {
  // expected-error@+1 {{expected operand type 'f32', but provided 'i32' for operand number 0}}
  call @callee(%x) : (i32) -> ()
  return
}
func.func private @callee(f32)

// -----

func.func @undeclared_variable() {
  // expected-error@+1 {{'tosa.variable_read' op 'state' has not been declared by 'tosa.variable'}}
  %0 = tosa.variable_read @state : tensor<2xf32>
  return
}

// -----

tosa.variable @state : tensor<3xf32>
func.func @variable_of_another_shape(%x: tensor<2xf32>) {
  // expected-error@+1 {{require same shapes for 'input1' ('tensor<2xf32>') and the input tensor ('tensor<3xf32>')}}
  tosa.variable_write @state, %x : tensor<2xf32>
  return
}

// -----

ml_program.global private @weight(dense<1.0> : tensor<2xf32>) : tensor<2xf32>
func.func @store_to_constant(%x: tensor<2xf32>) {
  // expected-error@+1 {{cannot store to an immutable global @weight}}
  ml_program.global_store @weight = %x : tensor<2xf32>
  return
}

// -----

func.func @branches_disagree(%c: tensor<i1>, %x: tensor<2xf32>, %y: tensor<3xf32>) {
  // expected-error@+1 {{require same shapes for 'else_graph' results ('tensor<3xf32>') and 'output_list'}}
  %0 = tosa.cond_if %c : tensor<i1> -> tensor<2xf32> {
    tosa.yield %x : tensor<2xf32>
  } else {
    tosa.yield %y : tensor<3xf32>
  }
  return
}

// -----

func.func @loop_on_a_number(%x: tensor<i32>) {
  // expected-error@+1 {{'cond_graph' result must be a boolean tensor, got 'tensor<i32>'}}
  %0 = tosa.while_loop (%a = %x) : (tensor<i32>) -> tensor<i32> {
    tosa.yield %a : tensor<i32>
  } do {
  ^bb0(%a: tensor<i32>):
    tosa.yield %a : tensor<i32>
  }
  return
}

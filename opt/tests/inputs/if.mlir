func.func @without_else(%c: i1, %x: i8, %out: memref<i8>) {
  scf.if %c {
    memref.store %x, %out[] : memref<i8>
  }
  return
}

func.func @with_results(%c: i1, %x: i8, %y: f32, %z: f32) -> (i8, f32) {
  %r:2 = scf.if %c -> (i8, f32) {
    scf.yield %x, %y : i8, f32
  } else {
    %doubled = arith.addi %x, %x : i8
    scf.yield %doubled, %z : i8, f32
  }
  return %r#0, %r#1 : i8, f32
}

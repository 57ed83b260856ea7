func.func @sum(%n: index, %start: f32, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%partial = %start) -> f32 {
    %next = arith.addf %partial, %x : f32
    scf.yield %next : f32
  }
  return %sum : f32
}

func.func @nested_unsigned(%from: i32, %to: i32, %step: i32, %out: memref<i32>) {
  scf.for unsigned %i = %from to %to step %step : i32 {
    scf.for %j = %i to %to step %step : i32 {
      memref.store %j, %out[] : memref<i32>
    }
  }
  return
}

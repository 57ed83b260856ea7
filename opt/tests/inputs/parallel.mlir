func.func @two_reductions(%lo: index, %hi: index, %step: index, %m: memref<?x?xf32>, %x: f32) -> (f32, index) {
  %r:2 = scf.parallel (%i, %j) = (%lo, %lo) to (%hi, %hi) step (%step, %step) init (%x, %lo) -> (f32, index) {
    %v = memref.load %m[%i, %j] : memref<?x?xf32>
    scf.reduce(%v, %j : f32, index) {
    ^bb0(%total: f32, %part: f32):
      %less = arith.subf %total, %part : f32
      scf.reduce.return %less : f32
    }, {
    ^bb0(%total: index, %part: index):
      scf.reduce.return %part : index
    }
  }
  return %r#0, %r#1 : f32, index
}

func.func @no_reduction(%lo: index, %hi: index, %step: index, %m: memref<?xindex>) {
  scf.parallel (%i) = (%lo) to (%hi) step (%step) {
    memref.store %i, %m[%i] : memref<?xindex>
  }
  return
}

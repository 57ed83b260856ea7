// Each number becomes a constant: the lower bounds, then the upper bounds, then the steps.
func.func @fill(%rows: index, %stride: index, %value: f32, %out: memref<?x8xf32>) {
  scf.forall (%row, %column) = (1, 0) to (%rows, 8) step (%stride, 2) {
    memref.store %value, %out[%row, %column] : memref<?x8xf32>
  }
  return
}

func.func @nested(%n: index, %c: i1) {
  scf.forall (%i) in (%n) {
    scf.forall (%j) in (%i) {
      scf.if %c {
        "x.visit"(%i, %j) : (index, index) -> ()
      }
      scf.forall.in_parallel {
      }
    } {mapping = [#gpu.thread<x>]}
  }
  return
}

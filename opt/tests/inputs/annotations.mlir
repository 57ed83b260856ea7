#width = #llvm.loop_vectorize<width = 8 : i32>
#vectorize = #llvm.loop_annotation<vectorize = #width>
#progress = #llvm.loop_annotation<mustProgress = true>

// The value decides, whatever the name: the last three attributes are dropped.
func.func @counted(%a: index, %b: index) {
  scf.for %i = %a to %b step %b {
  } {llvm.loop_annotation = #vectorize, other = #progress, llvm.count = 2, list = [#progress], type = !llvm.ptr}
  return
}

func.func @two_regions(%c: i1, %out: memref<i1>) {
  scf.while : () -> () {
    scf.condition(%c)
  } do {
    memref.store %c, %out[] : memref<i1>
    scf.yield
  } attributes {llvm.loop_annotation = #progress}
  return
}

func.func @one_region(%c: i1) {
  scf.while : () -> () {
    scf.condition(%c)
  } do {
    scf.yield
  } attributes {llvm.loop_annotation = #progress}
  return
}

func.func @one_dimension(%a: index, %b: index) {
  scf.parallel (%i) = (%a) to (%b) step (%b) {
  } {llvm.loop_annotation = #vectorize}
  return
}

// Only the inner back branch has it.
func.func @two_dimensions(%a: index, %b: index) {
  scf.parallel (%i, %j) = (%a, %a) to (%b, %b) step (%b, %b) {
  } {llvm.loop_annotation = #vectorize}
  return
}

// So it is here.
func.func @for_all(%a: index) {
  scf.forall (%i, %j) in (%a, %a) {
  } {llvm.loop_annotation = #vectorize}
  return
}

func.func @not_loops(%c: i1) {
  scf.if %c {
  } {llvm.loop_annotation = #progress}
  scf.execute_region {
    scf.yield
  } {llvm.loop_annotation = #progress}
  return
}

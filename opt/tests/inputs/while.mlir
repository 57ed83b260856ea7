func.func @two_regions(%start: i32, %limit: i32) -> i64 {
  %r = scf.while (%x = %start) : (i32) -> i64 {
    %more = arith.cmpi slt, %x, %limit : i32
    %wide = arith.extsi %x : i32 to i64
    scf.condition(%more) %wide : i64
  } do {
  ^bb0(%y: i64):
    %square = arith.muli %y, %y : i64
    %narrow = arith.trunci %square : i64 to i32
    scf.yield %narrow : i32
  }
  return %r : i64
}

func.func @only_forwards(%a: i1, %b: i1) -> i1 {
  %r:2 = scf.while (%x = %a, %y = %b) : (i1, i1) -> (i1, i1) {
    scf.condition(%x) %y, %x : i1, i1
  } do {
  ^bb0(%x: i1, %y: i1):
    scf.yield %x, %y : i1, i1
  }
  return %r#0 : i1
}

// The second region stays, since it changes the order.
func.func @swaps(%a: i1, %b: i1) -> i1 {
  %r:2 = scf.while (%x = %a, %y = %b) : (i1, i1) -> (i1, i1) {
    scf.condition(%x) %x, %y : i1, i1
  } do {
  ^bb0(%x: i1, %y: i1):
    scf.yield %y, %x : i1, i1
  }
  return %r#1 : i1
}

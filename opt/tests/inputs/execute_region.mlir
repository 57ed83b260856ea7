func.func @two_exits(%c: i1, %x: i32, %y: i32) -> i32 {
  %r = scf.execute_region -> i32 {
    cf.cond_br %c, ^early(%x : i32), ^late
  ^early(%value: i32):
    scf.yield %value : i32
  ^late:
    scf.if %c {
    }
    scf.yield %y : i32
  }
  return %r : i32
}

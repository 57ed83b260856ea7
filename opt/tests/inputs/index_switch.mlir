// The two large cases differ from 5 only above bit 32.
func.func @wide_cases(%selector: index, %x: i32, %y: i32, %z: i32) -> i32 {
  %r = scf.index_switch %selector -> i32
  case 5 {
    scf.yield %x : i32
  }
  case 4294967301 {
    scf.yield %y : i32
  }
  case -4294967291 {
    scf.yield %y : i32
  }
  default {
    scf.yield %z : i32
  }
  return %r : i32
}

func.func @default_alone(%selector: index) {
  scf.index_switch %selector
  default {
  }
  return
}

// Every custom form, with its optional parts.
#m = affine_map<(d0,d1)[s0] -> (d0+s0, d1*2)>
#a = #foo.hint<1>
!t = !llvm.struct<(i32, f32)>
module @outer attributes {foo.x = 1} {
func.func private @decl(i32 {foo.a}, memref<?x?xf32, #m>) -> (i32 {foo.b = 2}, f32) attributes {zz = #m}
func.func private @hof(%f: (i32)->i32) -> ((i32)->i32) { return %f : (i32)->i32 }
func.func nested @f(%a: i32 {foo.x = "é\n"} loc("a":1:2), %b: f32, %n: index, %m: memref<?xi32>, %c: i1, %t: !t) -> i32 attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant {foo.z} 1 : index
  %c1b = arith.constant 1 : index
  %k = arith.constant -5 : i32
  %u = arith.constant true
  %fl = arith.constant 1.5 : f32
  %fl2 = arith.constant 0x7FC00000 : f32
  %de = arith.constant dense<[1,2]> : vector<2xi32>
  %x = arith.addi %a, %k overflow<nsw,nuw> {foo.y} : i32
  %x2 = arith.divsi %a, %k exact : i32
  %x3 = arith.shrui %a, %k : i32
  %x4 = arith.shli %a, %k : i32
  %y = arith.addf %b, %fl fastmath<nnan,ninf> : f32
  %y2 = arith.negf %b : f32
  %y3 = arith.maximumf %b, %fl fastmath<fast> : f32
  %p = arith.cmpi ult, %a, %k : i32
  %q = arith.cmpf une, %b, %fl fastmath<nnan> : f32
  %vc = arith.cmpi eq, %de, %de : vector<2xi32>
  %vs = arith.select %vc, %de, %de : vector<2xi1>, vector<2xi32>
  %s = arith.select %p, %a, %k : i32
  %e = arith.extsi %a : i32 to i64
  %e1 = arith.extui %a : i32 to i64
  %e2 = arith.trunci %a overflow<nsw> : i32 to i8
  %e3 = arith.extf %b fastmath<nnan> : f32 to f64
  %e3b = arith.extf %b : f32 to f64
  %e4 = arith.truncf %b downward fastmath<nnan> : f32 to f16
  %e4b = arith.truncf %b : f32 to f16
  %e5 = arith.index_cast %a : i32 to index
  %e7 = builtin.unrealized_conversion_cast %a, %b : i32, f32 to !foo.pair<i32, f32>
  %e6 = arith.uitofp %a : i32 to f32
  %lo, %hi = arith.mulsi_extended %a, %a : i32
  %su, %ov = arith.addui_extended %a, %a : i32, i1
  %l = memref.load %m[%c0] {nontemporal = true, alignment = 8} : memref<?xi32>
  memref.store %l, %m[%c0] : memref<?xi32>
  %r:2 = scf.for unsigned %i = %a to %k step %k iter_args(%z = %a, %w = %b) -> (i32, f32) : i32 {
    %in = arith.constant 1 : index
    %v = scf.if %c -> i32 { %j = arith.addi %z, %z : i32
       scf.yield %j : i32 } else { %j = arith.muli %z,%z : i32 
       scf.yield {foo.a} %j : i32 } {foo.b}
    scf.if %c { memref.store %l, %m[%c0] : memref<?xi32> }
    scf.yield %v, %w : i32, f32
  } {x = #a}
  %ww:2 = scf.while (%g = %a) : (i32) -> (i32, f32) { scf.condition(%c) {foo.k} %g, %b : i32, f32 } do { ^bb0(%h: i32, %hh: f32): scf.yield %h : i32 } attributes {x = #a}
  scf.while : () -> () { scf.condition(%c) } do { scf.yield }
  %er = scf.execute_region -> i32 no_inline { cf.cond_br %c weights([1,2]), ^a(%a : i32), ^b
   ^a(%aa: i32): scf.yield %aa : i32
   ^b: scf.yield %k : i32 } {foo.e}
  scf.execute_region { scf.yield }
  %sw = scf.index_switch %n {foo.s} -> i32 case 2 { scf.yield %a : i32 } case -5 { scf.yield %k : i32 } default { scf.yield %x : i32 }
  scf.index_switch %n case 1 { scf.yield } default { }
  %pp:2 = scf.parallel (%i, %j) = (%c0,%c0) to (%n,%n) step (%c1,%c1) init (%a, %b) -> (i32, f32) {
    %t1 = arith.index_cast %i : index to i32
    scf.reduce(%t1, %b : i32, f32) { ^bb0(%l1: i32, %r1: i32): %o = arith.addi %l1, %r1 : i32
      scf.reduce.return %o : i32 }, { ^bb0(%l1: f32, %r1: f32): scf.reduce.return %l1 : f32 } {foo.r}
  }
  scf.parallel (%i) = (%c0) to (%n) step (%c1) { }
  %cc = call @hof2(%a) {foo.c} : (i32) -> i32
  scf.execute_region { %cd = func.call @hof2(%a) : (i32) -> i32 
    scf.yield }
  cf.switch %a : i32, [ default: ^x(%a : i32), 4: ^y, -3: ^x(%k : i32) ] {foo.w}
^x(%xx: i32):
  cf.switch %a : i32, [ default: ^y ]
^y:
  cf.br ^z(%a, %b : i32, f32) {foo.br}
^z(%z1: i32, %z2: f32):
  return {foo.r} %r#0 : i32
^dead:
  cf.cond_br %c, ^y, ^y
}
func.func @memory(%n: index, %c: i1) {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc(%n, %n)[%n] {alignment = 64, foo.a} : memref<?x?xf32, #m>
  %s = memref.alloca(%n)[%n, %n] : memref<?xf32, strided<[?], offset: ?>>
  %d = "memref.alloca"() : () -> memref<f32>
  memref.dealloc %a {foo.d} : memref<4xf32>
  cf.assert %c, "is \"true\"\n" {foo.a}
  cf.assert %c, ""
  cf.cond_br %c weights([]), ^end, ^end
^end:
  return
}
func.func private @hof2(i32) -> i32
module {}
}

// Unknown operations, and every builtin type and attribute.
#shift = affine_map<(i, j)[n] -> (i + n, j * 2 - 1)>
#here = loc("a.c":1:2)
!pair = tuple<i32, f32>

%two:2 = "x.regions"() <{level = 1}> ({
  "x.jump"()[^next] : () -> ()
^next:
  "x.use"(%later) : (i32) -> ()
}, {
}, {
^empty:
}) : () -> (i32, !pair) loc(#defined_below)
%later = "x.copy"(%two#0) <[1]> : (i32) -> i32 loc(fused["a.c":3:4, #here])

"x.types"() {
  scalars = [i1, si8, ui16, i0, index, none, f16, bf16, f32, f64, f80, f128, complex<f32>],
  functions = [() -> (), (i32) -> ((i32) -> i32), tuple<>],
  vectors = [vector<f32>, vector<2x[4]xi8>],
  tensors = [tensor<*xf32>, tensor<0xf32>, tensor<2x?xi1, "encoding">],
  memrefs = [memref<*xf32, 1>, memref<2x2xf32, #shift>, memref<?xf32, strided<[?], offset: 2>, 3>, memref<4xi8, affine_map<(i) -> (i)>, 0>],
  opaque = [!x.t, !x.t<(i32) -> "a>">, !x<"text">]
} : () -> ()

"x.attributes"() {
  flag,
  "odd name" = "tab\t, quote\", byte\FF, é",
  integers = [1, -1 : i8, 255 : i8, 0x10 : ui8, true, 340282366920938463463374607431768211456 : i200],
  floats = [2.0, 0.1 : f32, -0.0, 1.0e100, 0x7FC00000 : f32, 123456789.125],
  arrays = [array<i64>, array<i1: true, false>, array<f32: 1.0, 2.5>],
  dense = [dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>, dense<[3, 3]> : vector<2xi32>, dense<"0x0100"> : tensor<2xi8>, dense<"0x05"> : tensor<3xi1>, dense<> : tensor<0xf32>],
  symbols = [@a, @a::@"b c"],
  typed = ["s" : i32, #x.z : i32],
  distinct = [distinct[0]<1>, distinct[0]<1>, distinct[1]<>],
  locations = [loc(unknown), loc("name"(#here)), loc(callsite(#here at "b.c":3:1)), loc(fused<"why">["a.c":1:2 to 3:4, "a.c":1:2 to :7])]
} : () -> ()

#defined_below = loc("b.c":5:6)

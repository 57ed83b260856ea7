// The less common builtin types and attributes.
#inside = affine_set<(i)[n] : (i >= 0, i <= n - 1, i mod 2 == 0)>
#shift = affine_map<(i) -> (i + 1)>
!long = tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, memref<2xi1, #shift>>

func.func private @floats(f4E2M1FN, f6E2M3FN, f6E3M2FN, f8E3M4, f8E4M3, f8E8M0FNU) -> !long

func.func @constants() {
  %0 = arith.constant dense<[0.5, -7.0]> : vector<2xf4E2M1FN>
  %1 = arith.constant dense<[(1.0, 2.5), (0.0, -1.0)]> : tensor<2xcomplex<f8E5M2FNUZ>>
  %2 = arith.constant dense<[3, 4]> : memref<2xi16>
  %3 = arith.constant dense<[["a"], ["b\n"]]> : tensor<2x1x!x.string>
  %4 = arith.constant sparse<[[0, 1], [2, 0]], [1.5, 2.5]> : tensor<3x2xf32>
  %5 = arith.constant dense_resource<weights> : tensor<2xi16>
  "x.use"() {all = affine_set<() : ()>, id = distinct[0]<"one">, some = #inside} : () -> ()
  "x.use"() {row = dense<[1, 2]> : !emitc.array<2xi8>, text = !x.y<#undefined>} : () -> ()
  return
}

{-# dialect_resources: { builtin: { weights: "0x0200000001000200" } } #-}

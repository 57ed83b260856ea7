// Debug information as a compiler writes it: shared through aliases, and with a recursive type.
#file = #llvm.di_file<"list.c" in "/src">
#unit = #llvm.di_compile_unit<id = distinct[1]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = false, emissionKind = Full>
#self = #llvm.di_composite_type<recId = distinct[0]<>, isRecSelf = true>
#next = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #self, sizeInBits = 64>
#node = #llvm.di_composite_type<recId = distinct[0]<>, tag = DW_TAG_structure_type, name = "node", file = #llvm.di_file<"list.c" in "/src">, elements = #next>
#signature = #llvm.di_subroutine_type<types = #node, #node>
#function = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, scope = #file, name = "first", file = #file, subprogramFlags = Definition, type = #signature>
#variable = #llvm.di_local_variable<scope = #function, name = "list", type = #node>
#start = loc("list.c":3:1)
!pointer = !llvm.ptr

module {
  func.func @first(%list: !llvm.struct<(!pointer, array<2 x i8>)> loc(#start)) {
    "llvm.intr.dbg.value"(%list) <{locationExpr = #llvm.di_expression<>, varInfo = #variable}> : (!llvm.struct<(ptr, array<2 x i8>)>) -> () loc(#inlined)
    return loc("end"(#start))
  } loc(fused<#function>[#start])
} loc(unknown)

#inlined = loc(callsite("list.c":9:4 at fused<#function>[#start]))

; ModuleID = 'src/pruned.cl'
source_filename = "src/pruned.cl"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64"

%struct.Body = type { i32, i64 }

; Function Attrs: convergent noinline norecurse nounwind
define dso_local ptx_kernel void @move(ptr addrspace(1) noundef align 8 %0, i32 noundef %1) #0 !dbg !11 !kernel_arg_addr_space !25 !kernel_arg_access_qual !26 !kernel_arg_type !27 !kernel_arg_base_type !27 !kernel_arg_type_qual !28 {
  %3 = alloca ptr addrspace(1), align 8
  %4 = alloca i32, align 4
  store ptr addrspace(1) %0, ptr %3, align 8, !tbaa !29
    #dbg_declare(ptr %3, !23, !DIExpression(), !31)
  store i32 %1, ptr %4, align 4, !tbaa !7
    #dbg_declare(ptr %4, !24, !DIExpression(), !32)
  %5 = load ptr addrspace(1), ptr %3, align 8, !dbg !33, !tbaa !29
  %6 = load i32, ptr %4, align 4, !dbg !33, !tbaa !7
  call void @__clang_ocl_kern_imp_move(ptr addrspace(1) noundef align 8 %5, i32 noundef %6) #5, !dbg !33
  ret void, !dbg !34
}

; Function Attrs: convergent noinline norecurse nounwind
define dso_local void @__clang_ocl_kern_imp_move(ptr addrspace(1) noundef align 8 %0, i32 noundef %1) #1 !dbg !35 !kernel_arg_addr_space !25 !kernel_arg_access_qual !26 !kernel_arg_type !27 !kernel_arg_base_type !27 !kernel_arg_type_qual !28 {
  %3 = alloca ptr addrspace(1), align 8
  %4 = alloca i32, align 4
  %5 = alloca %struct.Body, align 8
  store ptr addrspace(1) %0, ptr %3, align 8, !tbaa !29
    #dbg_declare(ptr %3, !37, !DIExpression(), !40)
  store i32 %1, ptr %4, align 4, !tbaa !7
    #dbg_declare(ptr %4, !38, !DIExpression(), !41)
  call void @llvm.lifetime.start.p0(ptr %5) #6, !dbg !42
    #dbg_declare(ptr %5, !39, !DIExpression(), !43)
  %6 = load ptr addrspace(1), ptr %3, align 8, !dbg !44, !tbaa !29
  %7 = getelementptr inbounds %struct.Body, ptr addrspace(1) %6, i64 0, !dbg !44
  call void @llvm.memcpy.p0.p1.i64(ptr align 8 %5, ptr addrspace(1) align 8 %7, i64 16, i1 false), !dbg !44, !tbaa.struct !45
  %8 = getelementptr inbounds nuw %struct.Body, ptr %5, i32 0, i32 0, !dbg !48
  %9 = load i32, ptr %8, align 8, !dbg !49, !tbaa !50
  %10 = add nsw i32 %9, 1, !dbg !49
  store i32 %10, ptr %8, align 8, !dbg !49, !tbaa !50
  %11 = getelementptr inbounds nuw %struct.Body, ptr %5, i32 0, i32 1, !dbg !52
  %12 = load i64, ptr %11, align 8, !dbg !52, !tbaa !53
  %13 = call i64 @weigh(i64 noundef %12, i32 noundef 0) #5, !dbg !54
  %14 = getelementptr inbounds nuw %struct.Body, ptr %5, i32 0, i32 1, !dbg !55
  %15 = load i64, ptr %14, align 8, !dbg !55, !tbaa !53
  %16 = load i32, ptr %4, align 4, !dbg !56, !tbaa !7
  %17 = call i64 @weigh(i64 noundef %15, i32 noundef %16) #5, !dbg !57
  %18 = add nsw i64 %13, %17, !dbg !58
  %19 = getelementptr inbounds nuw %struct.Body, ptr %5, i32 0, i32 1, !dbg !59
  store i64 %18, ptr %19, align 8, !dbg !60, !tbaa !53
  %20 = load ptr addrspace(1), ptr %3, align 8, !dbg !61, !tbaa !29
  %21 = getelementptr inbounds %struct.Body, ptr addrspace(1) %20, i64 1, !dbg !61
  call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) align 8 %21, ptr align 8 %5, i64 16, i1 false), !dbg !62, !tbaa.struct !45
  call void @llvm.lifetime.end.p0(ptr %5) #6, !dbg !63
  ret void, !dbg !63
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #2

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p1.i64(ptr noalias writeonly captures(none), ptr addrspace(1) noalias readonly captures(none), i64, i1 immarg) #3

; Function Attrs: convergent norecurse nounwind
define internal i64 @weigh(i64 noundef %0, i32 noundef %1) #4 !dbg !64 {
  %3 = alloca i64, align 8
  %4 = alloca i64, align 8
  %5 = alloca i32, align 4
  %6 = alloca i64, align 8
  store i64 %0, ptr %4, align 8, !tbaa !46
    #dbg_declare(ptr %4, !68, !DIExpression(), !73)
  store i32 %1, ptr %5, align 4, !tbaa !7
    #dbg_declare(ptr %5, !69, !DIExpression(), !74)
  %7 = load i32, ptr %5, align 4, !dbg !75, !tbaa !7
  %8 = icmp ne i32 %7, 0, !dbg !75
  br i1 %8, label %9, label %14, !dbg !75

9:                                                ; preds = %2
  call void @llvm.lifetime.start.p0(ptr %6) #6, !dbg !76
    #dbg_declare(ptr %6, !70, !DIExpression(), !77)
  %10 = load i64, ptr %4, align 8, !dbg !78, !tbaa !46
  %11 = mul nsw i64 %10, 2, !dbg !79
  store i64 %11, ptr %6, align 8, !dbg !77, !tbaa !46
  %12 = load i64, ptr %6, align 8, !dbg !80, !tbaa !46
  %13 = add nsw i64 %12, 1, !dbg !81
  store i64 %13, ptr %3, align 8, !dbg !82
  call void @llvm.lifetime.end.p0(ptr %6) #6, !dbg !83
  br label %17

14:                                               ; preds = %2
  %15 = load i64, ptr %4, align 8, !dbg !84, !tbaa !46
  %16 = mul nsw i64 %15, 3, !dbg !85
  store i64 %16, ptr %3, align 8, !dbg !86
  br label %17, !dbg !86

17:                                               ; preds = %14, %9
  %18 = load i64, ptr %3, align 8, !dbg !87
  ret i64 %18, !dbg !87
}

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #3

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #2

attributes #0 = { convergent noinline norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-features"="+ptx88" "uniform-work-group-size"="false" }
attributes #1 = { convergent noinline norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-features"="+ptx88" }
attributes #2 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { convergent norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-features"="+ptx88" }
attributes #5 = { convergent nounwind }
attributes #6 = { nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5}
!opencl.ocl.version = !{!6}
!llvm.errno.tbaa = !{!7}

!0 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "src/pruned.cl", directory: ".", checksumkind: CSK_MD5, checksum: "85d7594e21700ab209bef64aef93a18f")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 7, !"frame-pointer", i32 2}
!6 = !{i32 2, i32 0}
!7 = !{!8, !8, i64 0}
!8 = !{!"int", !9, i64 0}
!9 = !{!"omnipotent char", !10, i64 0}
!10 = !{!"Simple C/C++ TBAA"}
!11 = distinct !DISubprogram(name: "move", scope: !1, file: !1, line: 12, type: !12, scopeLine: 13, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !22)
!12 = !DISubroutineType(cc: DW_CC_LLVM_DeviceKernel, types: !13)
!13 = !{null, !14, !19}
!14 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !15, size: 64, dwarfAddressSpace: 5)
!15 = !DIDerivedType(tag: DW_TAG_typedef, name: "Body", file: !1, line: 1, baseType: !16)
!16 = distinct !DICompositeType(tag: DW_TAG_structure_type, file: !1, line: 1, size: 128, elements: !17)
!17 = !{!18, !20}
!18 = !DIDerivedType(tag: DW_TAG_member, name: "tag", scope: !16, file: !1, line: 1, baseType: !19, size: 32)
!19 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!20 = !DIDerivedType(tag: DW_TAG_member, name: "mass", scope: !16, file: !1, line: 1, baseType: !21, size: 64, offset: 64)
!21 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!22 = !{!23, !24}
!23 = !DILocalVariable(name: "bodies", arg: 1, scope: !11, file: !1, line: 12, type: !14)
!24 = !DILocalVariable(name: "heavy", arg: 2, scope: !11, file: !1, line: 12, type: !19)
!25 = !{i32 1, i32 0}
!26 = !{!"none", !"none"}
!27 = !{!"Body*", !"int"}
!28 = !{!"", !""}
!29 = !{!30, !30, i64 0}
!30 = !{!"any pointer", !9, i64 0}
!31 = !DILocation(line: 12, column: 31, scope: !11)
!32 = !DILocation(line: 12, column: 43, scope: !11)
!33 = !DILocation(line: 13, column: 1, scope: !11)
!34 = !DILocation(line: 18, column: 1, scope: !11)
!35 = distinct !DISubprogram(name: "move", linkageName: "__clang_ocl_kern_imp_move", scope: !1, file: !1, line: 12, type: !12, scopeLine: 13, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !36)
!36 = !{!37, !38, !39}
!37 = !DILocalVariable(name: "bodies", arg: 1, scope: !35, file: !1, line: 12, type: !14)
!38 = !DILocalVariable(name: "heavy", arg: 2, scope: !35, file: !1, line: 12, type: !19)
!39 = !DILocalVariable(name: "copy", scope: !35, file: !1, line: 14, type: !15)
!40 = !DILocation(line: 12, column: 31, scope: !35)
!41 = !DILocation(line: 12, column: 43, scope: !35)
!42 = !DILocation(line: 14, column: 5, scope: !35)
!43 = !DILocation(line: 14, column: 10, scope: !35)
!44 = !DILocation(line: 14, column: 17, scope: !35)
!45 = !{i64 0, i64 4, !7, i64 8, i64 8, !46}
!46 = !{!47, !47, i64 0}
!47 = !{!"long", !9, i64 0}
!48 = !DILocation(line: 15, column: 10, scope: !35)
!49 = !DILocation(line: 15, column: 14, scope: !35)
!50 = !{!51, !8, i64 0}
!51 = !{!"", !8, i64 0, !47, i64 8}
!52 = !DILocation(line: 16, column: 28, scope: !35)
!53 = !{!51, !47, i64 8}
!54 = !DILocation(line: 16, column: 17, scope: !35)
!55 = !DILocation(line: 16, column: 50, scope: !35)
!56 = !DILocation(line: 16, column: 56, scope: !35)
!57 = !DILocation(line: 16, column: 39, scope: !35)
!58 = !DILocation(line: 16, column: 37, scope: !35)
!59 = !DILocation(line: 16, column: 10, scope: !35)
!60 = !DILocation(line: 16, column: 15, scope: !35)
!61 = !DILocation(line: 17, column: 5, scope: !35)
!62 = !DILocation(line: 17, column: 17, scope: !35)
!63 = !DILocation(line: 18, column: 1, scope: !35)
!64 = distinct !DISubprogram(name: "weigh", scope: !1, file: !1, line: 3, type: !65, scopeLine: 4, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !67)
!65 = !DISubroutineType(types: !66)
!66 = !{!21, !21, !19}
!67 = !{!68, !69, !70}
!68 = !DILocalVariable(name: "mass", arg: 1, scope: !64, file: !1, line: 3, type: !21)
!69 = !DILocalVariable(name: "heavy", arg: 2, scope: !64, file: !1, line: 3, type: !19)
!70 = !DILocalVariable(name: "doubled", scope: !71, file: !1, line: 6, type: !21)
!71 = distinct !DILexicalBlock(scope: !72, file: !1, line: 5, column: 16)
!72 = distinct !DILexicalBlock(scope: !64, file: !1, line: 5, column: 9)
!73 = !DILocation(line: 3, column: 24, scope: !64)
!74 = !DILocation(line: 3, column: 34, scope: !64)
!75 = !DILocation(line: 5, column: 9, scope: !72)
!76 = !DILocation(line: 6, column: 9, scope: !71)
!77 = !DILocation(line: 6, column: 14, scope: !71)
!78 = !DILocation(line: 6, column: 24, scope: !71)
!79 = !DILocation(line: 6, column: 29, scope: !71)
!80 = !DILocation(line: 7, column: 16, scope: !71)
!81 = !DILocation(line: 7, column: 24, scope: !71)
!82 = !DILocation(line: 7, column: 9, scope: !71)
!83 = !DILocation(line: 8, column: 5, scope: !72)
!84 = !DILocation(line: 9, column: 12, scope: !64)
!85 = !DILocation(line: 9, column: 17, scope: !64)
!86 = !DILocation(line: 9, column: 5, scope: !64)
!87 = !DILocation(line: 10, column: 1, scope: !64)

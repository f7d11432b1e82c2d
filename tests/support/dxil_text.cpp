#include "tests/support/dxil_text.h"

#include "core/source/lines.h"

#include <map>

namespace passlens::test {
namespace {

constexpr std::string_view kStart =
    R"(target datalayout = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
target triple = "dxil-ms-dx"
%dx.types.Handle = type { ptr }
%struct.RWByteAddressBuffer = type { i32 }
)";

constexpr std::string_view kHead = R"(
define void @main() !dbg !10 {
entry:
  %out = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  %x = call i32 @dx.op.threadId.i32(i32 93, i32 0)
  %y = call i32 @dx.op.threadId.i32(i32 93, i32 1)
)";

constexpr std::string_view kEnd = R"(  ret void
}
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare i32 @dx.op.threadId.i32(i32, i32)
declare void @dx.op.bufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8)
!dx.entryPoints = !{!0}
!dx.resources = !{!1}
!dx.shaderModel = !{!4}
!llvm.module.flags = !{!5}
!llvm.dbg.cu = !{!6}
!0 = !{ptr @main, !"main", null, !1, null}
!1 = !{null, !2, null, null}
!2 = !{!3}
!3 = !{i32 0, ptr undef, !"out", i32 0, i32 0, i32 1, i32 11, i1 false, i1 false, i1 false, null}
!4 = !{!"cs", i32 6, i32 0}
!5 = !{i32 2, !"Debug Info Version", i32 3}
!6 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !7, emissionKind: FullDebug)
!7 = !DIFile(filename: "test.hlsl", directory: "")
!8 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!9 = !DISubroutineType(types: !{null})
!10 = distinct !DISubprogram(name: "main", scope: !7, file: !7, line: 1, type: !9, spFlags: DISPFlagDefinition, unit: !6)
!11 = !DILocalVariable(name: "a", scope: !10, file: !7, line: 2, type: !8)
!12 = !DILocalVariable(name: "b", scope: !10, file: !7, line: 2, type: !8)
!13 = !DILocalVariable(name: "c", scope: !10, file: !7, line: 2, type: !8)
!14 = !DILocalVariable(name: "t", scope: !10, file: !7, line: 2, type: !15)
!15 = !DICompositeType(tag: DW_TAG_structure_type, name: "RWByteAddressBuffer", file: !7, line: 1, size: 32, elements: !{})
)";

std::string expanded(std::string_view line, int& stores) {
    static const std::map<std::string_view, int> kVariables{{"a = ", 11}, {"b = ", 12}, {"c = ", 13}, {"t = ", 14}};
    const std::size_t colon = line.find(": ");
    if (colon == std::string_view::npos)
        return std::string(line);
    const std::string location = concat("!DILocation(line: ", line.substr(0, colon), ", scope: !10)");
    const std::string_view rest = line.substr(colon + 2);
    if (const auto variable = kVariables.find(rest.substr(0, 4)); variable != kVariables.end())
        return concat(contains(rest, " ptr ") ? "#dbg_declare(" : "#dbg_value(", rest.substr(4), ", !",
                      variable->second, ", !DIExpression(), ", location, ')');
    if (rest.starts_with("keep "))
        return concat("call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %out, i32 ", 4 * stores++,
                      ", i32 undef, i32 ", rest.substr(5), ", i32 undef, i32 undef, i32 undef, i8 1), !dbg ", location);
    return concat(rest, ", !dbg ", location);
}

} // namespace

std::string dxilShader(std::string_view body, std::string_view declarations) {
    std::string text = concat(kStart, declarations, kHead);
    int stores = 0;
    for (const std::string_view line : splitLines(body))
        text += concat("  ", expanded(trimmed(line), stores), '\n');
    return concat(text, kEnd);
}

} // namespace passlens::test

// The built-in front end, for HLSL and GLSL.
#pragma once

#include "core/frontends/dxc_arguments.h"
#include "core/model/trace.h"
#include "core/source/entry_point.h"

namespace passlens {

struct FrontEndOutput {
    std::vector<std::uint32_t> words; ///< Empty if the compile failed.
    std::string log;
    bool entryMissing = false;
};

Tool glslangTool();
/// Whether glslang has this profile's stage in this language.
bool glslangSupports(const EntryPoint& entry);
/// The words of `arguments.other` that glslang has no counterpart for.
std::vector<std::string> ignoredByGlslang(const DxcArguments& arguments);
/// What to do about the errors in glslang's log, if they may not be the shader's own. Empty otherwise.
std::string whyDxcMayHelp(const std::vector<SourceText>& files, const std::string& log);
/// With full debug info and embedded source, and no pass run.
FrontEndOutput compileWithGlslang(const DxcArguments& arguments, const EntryPoint& entry);
/// The text that such a compile would parse. Throws a `UserError`.
std::string preprocessWithGlslang(const DxcArguments& arguments, const EntryPoint& entry);

} // namespace passlens

// Runs LLVM's SPIR-V back end for the code alone, and says which IR each instruction came from.
//
// Just before instruction selection, every location and record is swapped for a numbered stand-in. Just before
// printing, the stand-ins become markers in the binary, which are taken out again here.
#pragma once

#include "core/formats/spirv/module.h"

#include <map>

namespace llvm {
class Constant;
class DICompileUnit;
class DIExpression;
class DIGlobalVariableExpression;
class DILocalVariable;
class DILocation;
class DISubprogram;
class Module;
} // namespace llvm

namespace passlens::convert {

struct TracedRecord {
    enum class Holds : std::uint8_t { Nothing, Value, Constant, SeveralValues };
    Holds holds = Holds::Nothing;
    bool declares = false;
    const llvm::DILocalVariable* variable = nullptr;
    const llvm::DIExpression* expression = nullptr;
    const llvm::DILocation* location = nullptr;
    const llvm::Constant* constant = nullptr;
    spirv::Id value = 0; ///< 0, or an id that nothing defines, if the back end did not keep it.
};

/// Maps are by the position of an instruction in the module.
struct TracedCode {
    spirv::Words words;
    std::map<Index, const llvm::DILocation*> locations;
    std::multimap<Index, TracedRecord> recordsBefore;
    std::map<Index, const llvm::DISubprogram*> functions; ///< At each OpFunction that has a description.
    std::vector<const llvm::DICompileUnit*> units;
    std::multimap<const llvm::DIGlobalVariableExpression*, std::string> symbolsOfGlobals;
    bool isHlsl = false;
};

/// The back end's own refusal, or its code is not a module.
class BackEndError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Makes the module's target one of SPIR-V's. Throws a `FormatError` if it is for another machine.
void requireSpirvTarget(llvm::Module& module);
/// The LLVM pipeline without which the back end fails on this module; empty if it needs none.
std::string passesBeforeBackEnd(const llvm::Module& module);
/// Such as "vulkan1.3"; empty for OpenCL.
std::string environmentOf(const llvm::Module& module);
/// Uses up the module, whose records must be simplified. Throws a `BackEndError`, and may crash.
TracedCode runBackEnd(llvm::Module& module);

} // namespace passlens::convert

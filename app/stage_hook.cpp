// SPIRV-Tools' optimiser shows a stage in only one way: it has it disassembled, which costs three times what the passes
// do. Where that is a call into a shared library, this definition takes its place, and hands the words on instead.
#include "core/worker/optimiser/packed_stage.h"

#include <spirv-tools/libspirv.hpp>

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): the library declares it.
bool spvtools::SpirvTools::Disassemble(const std::vector<std::uint32_t>& binary, std::string* text,
                                       std::uint32_t /*options*/) const {
    static passlens::StagePacker packer;
    std::optional<std::string> packed = packer.pack(binary);
    if (!packed)
        return false;
    *text = std::move(*packed);
    return true;
}

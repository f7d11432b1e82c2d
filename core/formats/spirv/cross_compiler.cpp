#include "core/formats/spirv/cross_compiler.h"

#include <spirv_hlsl.hpp>
#include <spirv_msl.hpp>

namespace passlens::spirv {
namespace {

template <typename Base>
class Compiler : public Base {
public:
    Compiler(std::vector<std::uint32_t> words, const std::string& entry, const std::set<std::uint32_t>& statements)
        : Base(std::move(words)) {
        for (const spirv_cross::EntryPoint& each : this->get_entry_points_and_stages())
            if (each.name == entry)
                this->set_entry_point(each.name, each.execution_model);
        this->forced_temporaries.insert(statements.begin(), statements.end());
        spirv_cross::CompilerGLSL::Options common = this->get_common_options();
        common.emit_line_directives = true;
        common.vulkan_semantics = std::is_same_v<Base, spirv_cross::CompilerGLSL>;
        common.version = 460;
        common.es = false;
        this->set_common_options(common);
        if (this->get_execution_model() == spv::ExecutionModelKernel)
            throw std::runtime_error("it takes shaders, and this is an OpenCL kernel");
    }
};

} // namespace

std::string runSpirvCross(std::vector<std::uint32_t> words, std::string_view language, const std::string& entry,
                          const std::set<std::uint32_t>& statements) {
    if (language == "hlsl") {
        Compiler<spirv_cross::CompilerHLSL> compiler(std::move(words), entry, statements);
        spirv_cross::CompilerHLSL::Options options;
        options.shader_model = 66;
        options.point_size_compat = options.point_coord_compat = options.enable_16bit_types = true;
        compiler.set_hlsl_options(options);
        compiler.remap_num_workgroups_builtin();
        return compiler.compile();
    }
    if (language == "msl") {
        Compiler<spirv_cross::CompilerMSL> compiler(std::move(words), entry, statements);
        spirv_cross::CompilerMSL::Options options;
        options.set_msl_version(3);
        compiler.set_msl_options(options);
        return compiler.compile();
    }
    return Compiler<spirv_cross::CompilerGLSL>(std::move(words), entry, statements).compile();
}

} // namespace passlens::spirv

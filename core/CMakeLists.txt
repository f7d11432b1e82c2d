passlens_layer(model model)
passlens_layer(support support PUBLIC passlens_model Threads::Threads PRIVATE Qt6::Core nlohmann_json::nlohmann_json)
passlens_layer(source source PUBLIC passlens_support PRIVATE Qt6::Core)
passlens_layer(frontends frontends PUBLIC passlens_source PRIVATE Qt6::Core)
passlens_layer(inputs inputs PUBLIC passlens_source PRIVATE Qt6::Core nlohmann_json::nlohmann_json ZLIB::ZLIB)
passlens_layer(worker worker PUBLIC passlens_frontends passlens_inputs PRIVATE Qt6::Core passlens_zstd)
passlens_layer(analysis analysis PUBLIC passlens_source)
passlens_layer(exec "exec;exec/steering" PUBLIC passlens_model)
passlens_layer(debugger debugger PUBLIC passlens_exec passlens_analysis)
passlens_layer(values debugger/values PUBLIC passlens_debugger
    PRIVATE nlohmann_json::nlohmann_json passlens_image_libraries)
passlens_layer(checks "checks;checks/running" PUBLIC passlens_debugger)
passlens_layer(symbolic symbolic PUBLIC passlens_debugger)
passlens_layer(repair repair PUBLIC passlens_checks passlens_symbolic)
passlens_layer(report report PUBLIC passlens_checks passlens_frontends PRIVATE nlohmann_json::nlohmann_json)
passlens_layer(capture capture PUBLIC passlens_values passlens_worker PRIVATE nlohmann_json::nlohmann_json)
passlens_layer(driver driver PUBLIC passlens_repair passlens_capture PRIVATE Qt6::Core)
passlens_layer(batch batch PUBLIC passlens_driver passlens_report PRIVATE Qt6::Core nlohmann_json::nlohmann_json)
passlens_layer(compare compare PUBLIC passlens_batch PRIVATE Qt6::Core nlohmann_json::nlohmann_json)
passlens_layer(explain explain PUBLIC passlens_driver passlens_report PRIVATE nlohmann_json::nlohmann_json)
passlens_layer(reduce reduce PUBLIC passlens_driver passlens_report PRIVATE Qt6::Core)

# These use libraries that may crash on bad input, so only the worker links them.
passlens_layer(spirv formats/spirv PUBLIC passlens_source SPIRV-Headers::SPIRV-Headers
    PRIVATE SPIRV-Tools-opt spirv-cross-hlsl spirv-cross-msl)
passlens_layer(llvm formats/llvm PUBLIC passlens_source PRIVATE passlens_llvm_library)
passlens_layer(dxil formats/dxil PUBLIC passlens_llvm PRIVATE passlens_llvm_library)
passlens_layer(llvm_executable formats/llvm/executable PUBLIC passlens_exec passlens_dxil PRIVATE passlens_llvm_library)
passlens_layer(spirv_executable formats/spirv/executable PUBLIC passlens_exec passlens_spirv)
passlens_layer(modules inputs/modules PUBLIC passlens_inputs passlens_frontends passlens_spirv passlens_dxil
    PRIVATE Qt6::Core)
passlens_layer(convert convert PUBLIC passlens_repair passlens_spirv passlens_dxil PRIVATE passlens_llvm_library)
passlens_layer(device device PUBLIC passlens_spirv Vulkan::Vulkan nlohmann_json::nlohmann_json)
passlens_layer(optimiser worker/optimiser PUBLIC passlens_spirv)
passlens_layer(context worker/context PUBLIC passlens_worker passlens_optimiser passlens_dxil)
passlens_layer(compilers frontends/compilers PUBLIC passlens_context
    PRIVATE glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits Qt6::Core)
passlens_layer(operations worker/operations
    PUBLIC passlens_compilers passlens_modules passlens_convert passlens_llvm_executable passlens_spirv_executable
    PRIVATE Qt6::Core)

# embed_texts(NAME SOURCE PATTERN): generated/NAME.inc lists each file that matches, by name and text, for SOURCE.
function(embed_texts name source pattern)
    file(GLOB paths CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${pattern})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
    foreach(path IN LISTS paths)
        get_filename_component(stem ${path} NAME_WE)
        file(READ ${path} text)
        string(APPEND texts "{\"${stem}\", R\"page(${text})page\"},\n")
    endforeach()
    file(CONFIGURE OUTPUT generated/${name}.inc CONTENT "@texts@" @ONLY)
    set_source_files_properties(${source} PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)
endfunction()

embed_texts(check_pages report/check_manual.cpp docs/checks/*.md) # SARIF's rules quote the manual.
embed_texts(known_faults report/known_faults.cpp docs/known-faults.md)
embed_texts(renderdoc_scripts worker/operations/renderdoc.cpp resources/renderdoc/*.py)

if(PASSLENS_HAVE_PRESERVE_INTERFACE)
    set_source_files_properties(formats/spirv/tools.cpp PROPERTIES COMPILE_DEFINITIONS PASSLENS_HAVE_PRESERVE_INTERFACE)
endif()

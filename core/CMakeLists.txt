passlens_layer(model model)
passlens_layer(source source PUBLIC passlens_model)
passlens_layer(spirv spirv PUBLIC passlens_source SPIRV-Headers::SPIRV-Headers
    PRIVATE SPIRV-Tools-opt spirv-cross-hlsl spirv-cross-msl)
passlens_layer(llvm llvm PUBLIC passlens_source PRIVATE passlens_llvm_library)
passlens_layer(dxil dxil PUBLIC passlens_llvm PRIVATE passlens_llvm_library)
passlens_layer(analysis analysis PUBLIC passlens_source)
passlens_layer(checks checks PUBLIC passlens_analysis)
passlens_layer(convert convert PUBLIC passlens_checks passlens_spirv passlens_dxil PRIVATE passlens_llvm_library)
passlens_layer(stepper stepper PUBLIC passlens_analysis)
passlens_layer(spirv_stepper stepper/spirv PUBLIC passlens_stepper PRIVATE SPIRV-Headers::SPIRV-Headers)
passlens_layer(llvm_stepper stepper/llvm PUBLIC passlens_stepper passlens_dxil PRIVATE passlens_llvm_library)
passlens_layer(report report PUBLIC passlens_stepper passlens_checks PRIVATE nlohmann_json::nlohmann_json)
passlens_layer(pipeline pipeline PUBLIC passlens_source PRIVATE Qt6::Core nlohmann_json::nlohmann_json ZLIB::ZLIB)
passlens_layer(optimiser pipeline/optimiser PUBLIC passlens_spirv PRIVATE Qt6::Core)
passlens_layer(worker pipeline/worker
    PUBLIC passlens_pipeline passlens_optimiser passlens_convert passlens_llvm_stepper Threads::Threads
    PRIVATE Qt6::Core glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits)
passlens_layer(deep deep PUBLIC passlens_checks passlens_pipeline passlens_spirv_stepper Threads::Threads
    PRIVATE nlohmann_json::nlohmann_json)
passlens_layer(session session PUBLIC passlens_deep)
passlens_layer(batch batch PUBLIC passlens_session passlens_report PRIVATE Qt6::Core nlohmann_json::nlohmann_json)
passlens_layer(repro repro PUBLIC passlens_session passlens_report PRIVATE Qt6::Core)

# SARIF's rules quote the manual.
file(GLOB check_pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/checks/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${check_pages})
foreach(page IN LISTS check_pages)
    get_filename_component(check ${page} NAME_WE)
    file(READ ${page} text)
    string(APPEND pages "{\"${check}\", R\"page(${text})page\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/check_pages.inc CONTENT "@pages@" @ONLY)
set_source_files_properties(report/check_manual.cpp
    PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)

if(PASSLENS_HAVE_PRESERVE_INTERFACE)
    set_source_files_properties(spirv/tools.cpp PROPERTIES COMPILE_DEFINITIONS PASSLENS_HAVE_PRESERVE_INTERFACE)
endif()

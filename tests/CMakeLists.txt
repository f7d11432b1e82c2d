find_package(GTest REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Test)
include(GoogleTest)

# Only two files know where the checkout is, so that ccache can share the rest between checkouts.
set_source_files_properties(support/environment.cpp fuzz/targets.cpp
    PROPERTIES COMPILE_DEFINITIONS PASSLENS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Tests spend their time in the product, and optimising them would double the build.
if(NOT MSVC)
    add_compile_options(-O0)
endif()

passlens_layer(test_support support
    PUBLIC passlens_compare passlens_explain passlens_reduce passlens_operations GTest::gmock Qt6::Core)

passlens_layer(fuzz_targets fuzz PUBLIC passlens_batch passlens_reduce passlens_spirv_executable passlens_dxil Qt6::Core)
add_library(passlens_fuzz_main OBJECT fuzz/libfuzzer/main.cpp)
if(PASSLENS_FUZZ)
    add_executable(passlens-fuzz)
    target_link_libraries(passlens-fuzz PRIVATE passlens_fuzz_main passlens_fuzz_targets -fsanitize=fuzzer)
endif()

function(passlens_tests folder main)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_executable(${folder}-tests ${main} ${sources})
    target_link_libraries(${folder}-tests PRIVATE passlens_test_support ${ARGN})
    add_dependencies(${folder}-tests passlens-cli)
    gtest_discover_tests(${folder}-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
        PROPERTIES TIMEOUT 300)
endfunction()

passlens_tests(core console_main.cpp passlens_fuzz_targets passlens_llvm_library passlens_image_libraries
    Vulkan::Vulkan)
find_path(RENDERDOC_INCLUDE_DIR renderdoc_app.h)
if(RENDERDOC_INCLUDE_DIR AND UNIX)
    add_executable(passlens-test-capture renderdoc/capture.cpp core/exec/lavapipe.cpp)
    target_include_directories(passlens-test-capture PRIVATE ${PROJECT_SOURCE_DIR} ${RENDERDOC_INCLUDE_DIR})
    target_link_libraries(passlens-test-capture PRIVATE Vulkan::Vulkan ${CMAKE_DL_LIBS})
    add_dependencies(core-tests passlens-test-capture)
endif()
passlens_tests(app console_main.cpp nlohmann_json::nlohmann_json)
passlens_tests(widgets window_main.cpp passlens_widgets Qt6::Test)

add_executable(passlens-benchmark benchmark/benchmark.cpp benchmark/process_cost.cpp benchmark/window_cost.cpp)
target_link_libraries(passlens-benchmark PRIVATE passlens_widgets)
add_dependencies(passlens-benchmark passlens passlens-cli)

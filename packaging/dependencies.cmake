# Finds the libraries. What packaging/setup has put into .deps comes before the Vulkan SDK and the system.
list(PREPEND CMAKE_PREFIX_PATH ${PROJECT_SOURCE_DIR}/.deps/spirv ${PROJECT_SOURCE_DIR}/.deps/headers $ENV{VULKAN_SDK})

find_package(Qt6 6.2 REQUIRED COMPONENTS Core Widgets)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Threads REQUIRED)
find_package(Vulkan REQUIRED)
find_package(ZLIB REQUIRED)
find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
find_library(STB_LIBRARY stb REQUIRED)
find_library(TINYEXR_LIBRARY tinyexr REQUIRED)
add_library(passlens_image_libraries INTERFACE)
target_include_directories(passlens_image_libraries SYSTEM INTERFACE ${STB_INCLUDE_DIR})
target_link_libraries(passlens_image_libraries INTERFACE ${STB_LIBRARY} ${TINYEXR_LIBRARY})
# SPIRV-Tools spends a quarter of its time on small allocations. Sanitizers bring their own allocator.
find_library(MIMALLOC_LIBRARY mimalloc)
add_library(passlens_allocator INTERFACE)
if(MIMALLOC_LIBRARY AND CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT PASSLENS_FUZZ)
    target_link_libraries(passlens_allocator INTERFACE -Wl,--push-state,--no-as-needed ${MIMALLOC_LIBRARY} -Wl,--pop-state)
endif()
find_package(SPIRV-Headers REQUIRED)
find_package(SPIRV-Tools REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
find_package(glslang REQUIRED)
foreach(part core glsl hlsl msl)
    find_package(spirv_cross_${part} REQUIRED)
endforeach()
message(STATUS "SPIRV-Tools: ${SPIRV-Tools_DIR}")
message(STATUS "glslang ${glslang_VERSION}: ${glslang_DIR}")

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
add_library(passlens_llvm_library INTERFACE)
target_include_directories(passlens_llvm_library SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
# Debian's LLVM folder has only a link, which belongs to the -dev package. Through it, dpkg-shlibdeps misses libllvm22.
get_target_property(llvm_link LLVM LOCATION)
file(REAL_PATH ${llvm_link} llvm_file)
target_link_libraries(passlens_llvm_library INTERFACE ${llvm_file})

include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_LIBRARIES SPIRV-Tools-opt)
check_cxx_source_compiles("
    #include <spirv-tools/optimizer.hpp>
    int main() { return spvtools::Optimizer(SPV_ENV_UNIVERSAL_1_0).RegisterPassesFromFlags({}, true); }"
    PASSLENS_HAVE_PRESERVE_INTERFACE)
unset(CMAKE_REQUIRED_LIBRARIES)

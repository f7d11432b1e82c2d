cmake_minimum_required(VERSION 3.22)
project(PassLens VERSION 0.1.0 LANGUAGES C CXX)

option(PASSLENS_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
option(PASSLENS_BUILD_TESTS "Build the tests and the benchmark" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(packaging/dependencies.cmake)

if(NOT MSVC)
    add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${PASSLENS_WARNINGS_AS_ERRORS}>:-Werror>)
endif()
add_compile_definitions(PASSLENS_VERSION="${PROJECT_VERSION}" QT_NO_KEYWORDS)
include_directories(${PROJECT_SOURCE_DIR})

# A layer is a folder and a library. It can call only the layers that it names.
function(passlens_layer name folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_library(passlens_${name} STATIC ${sources})
    target_link_libraries(passlens_${name} ${ARGN})
endfunction()

add_subdirectory(core)
add_subdirectory(widgets)
add_subdirectory(app)
if(PASSLENS_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

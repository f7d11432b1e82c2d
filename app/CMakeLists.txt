add_library(passlens_options STATIC input_options.cpp)
target_link_libraries(passlens_options PUBLIC CLI11::CLI11 PRIVATE passlens_frontends)

add_executable(passlens-worker worker_main.cpp)
target_link_libraries(passlens-worker PRIVATE passlens_allocator passlens_operations Qt6::Core)
add_dependencies(passlens-worker passlens-optimiser passlens-capture)

add_executable(passlens-capture capture_main.cpp)
target_link_libraries(passlens-capture PRIVATE passlens_device Qt6::Core)

add_executable(passlens-optimiser optimiser_main.cpp)
target_link_libraries(passlens-optimiser PRIVATE passlens_allocator passlens_optimiser)
get_target_property(optimiser_kind SPIRV-Tools-opt TYPE)
if(optimiser_kind STREQUAL SHARED_LIBRARY AND CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    target_sources(passlens-optimiser PRIVATE stage_hook.cpp)
    target_link_libraries(passlens-optimiser PRIVATE SPIRV-Tools-opt)
endif()

add_executable(passlens-cli cli_main.cpp commands.cpp batch_commands.cpp events_command.cpp repair_command.cpp
    step_command.cpp terminal.cpp)
target_link_libraries(passlens-cli
    PRIVATE passlens_allocator passlens_options passlens_compare passlens_explain passlens_reduce Qt6::Core)
add_dependencies(passlens-cli passlens-worker)

add_executable(passlens window_main.cpp)
target_link_libraries(passlens PRIVATE passlens_options passlens_widgets)
add_dependencies(passlens passlens-worker)

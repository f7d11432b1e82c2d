file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(passlens_widgets STATIC ${sources})
set_target_properties(passlens_widgets PROPERTIES AUTOMOC ON)
target_link_libraries(passlens_widgets PUBLIC passlens_compare passlens_explain passlens_reduce Qt6::Widgets Threads::Threads)

set(resources ${PROJECT_SOURCE_DIR}/resources)
file(GLOB_RECURSE bundled CONFIGURE_DEPENDS ${resources}/examples/* ${resources}/icons/*.png)
qt_add_resources(passlens_widgets bundled PREFIX / BASE ${resources} FILES ${bundled})

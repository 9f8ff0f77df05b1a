file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(bg_runtime STATIC ${sources})
target_link_libraries(bg_runtime PUBLIC bg_store PRIVATE bg::spdlog bg::json bg::utf8proc)

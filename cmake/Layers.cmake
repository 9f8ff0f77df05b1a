# Most of a file's compile time goes to the standard headers. So they are compiled once, and each
# folder is compiled as one file.
set(CMAKE_UNITY_BUILD ${BG_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
file(CONFIGURE OUTPUT standard_headers.cpp CONTENT "")
add_library(standard_headers OBJECT ${PROJECT_BINARY_DIR}/standard_headers.cpp)
target_precompile_headers(standard_headers PRIVATE <algorithm> <array> <charconv> <chrono> <cmath>
                          <filesystem> <functional> <list> <map> <memory> <optional> <set> <span>
                          <sstream> <string> <unordered_map> <variant> <vector>)

# bg_layer(folder [USES layer-or-library...] [HIDES library...])
#
# Makes the library of one source folder, named after it: store/base is store_base. Its includes
# are looked up in a tree of links that holds only that folder and the ones it USES, so an include
# against the layering is not found. What it HIDES is not passed on to its own users.
function(bg_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;HIDES")
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  string(REPLACE / _ name ${path})

  set(view ${PROJECT_BINARY_DIR}/include/${name})
  cmake_path(GET path PARENT_PATH parent)
  file(MAKE_DIRECTORY ${view}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${path} ${view}/${path} SYMBOLIC)

  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${view})
  target_link_libraries(${name} PUBLIC ${layer_USES} PRIVATE ${layer_HIDES})
  target_precompile_headers(${name} REUSE_FROM standard_headers)
endfunction()

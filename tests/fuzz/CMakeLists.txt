# Each target's "// Builds on:" lines name the layers and the single files that it needs. Files spare
# the build of every layer below theirs.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
set(needs "")
foreach(source IN LISTS sources)
  file(STRINGS ${source} lines REGEX "^// Builds on: ")
  string(REPLACE "// Builds on: " "" lines "${lines}")
  string(REPLACE " " ";" words "${lines}")
  list(APPEND needs ${words})
endforeach()
set(files ${needs})
list(FILTER files INCLUDE REGEX /)
list(FILTER needs EXCLUDE REGEX /)
list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/)

add_library(fuzzed_files OBJECT EXCLUDE_FROM_ALL ${files})
target_link_libraries(fuzzed_files PUBLIC ${needs})
target_precompile_headers(fuzzed_files REUSE_FROM standard_headers)

# Only the fuzz preset can link it. The others define it for the linter.
add_executable(bg-fuzz EXCLUDE_FROM_ALL ${sources})
target_link_libraries(bg-fuzz PRIVATE fuzzed_files)
target_precompile_headers(bg-fuzz REUSE_FROM standard_headers)
target_link_options(bg-fuzz PRIVATE -fsanitize=fuzzer)

find_package(Catch2 QUIET)
if(NOT TARGET Catch2::Catch2WithMain)
  bg_missing("Catch2" catch2 catch2 " To build without tests, configure with -DBG_TESTS=OFF.")
endif()
list(APPEND CMAKE_MODULE_PATH ${Catch2_DIR})
include(Catch)

# Tests stand outside the layers, and may include anything.
include_directories(${PROJECT_SOURCE_DIR})

file(GLOB sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(bg-bench EXCLUDE_FROM_ALL ${sources})
target_link_libraries(bg-bench PRIVATE runtime_process)

add_executable(bg-bare EXCLUDE_FROM_ALL bench/bare/launcher.cpp)
target_link_libraries(bg-bare PRIVATE bg::sqlite)
if(BG_STATIC)
  target_link_options(bg-bare PRIVATE -static -s)
endif()

add_subdirectory(fuzz)

# Tests spend their time in other processes, so optimising them would only slow the build.
add_compile_options(-O0)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC EXCLUDE_FROM_ALL ${sources})
target_link_libraries(test_support PUBLIC runtime_process Catch2::Catch2WithMain)
target_compile_definitions(test_support PRIVATE BG_BIN_DIR="${PROJECT_BINARY_DIR}/bin"
                                                BG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Only the unit tests link the product. The others run its executables, those of any build.
foreach(suite unit cli faults slurm)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  add_executable(${suite}_tests EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(${suite}_tests PRIVATE test_support)
endforeach()
target_link_libraries(unit_tests PRIVATE cmd_top runtime_batch bg::sqlite)

# runtime/wait is offered the headers of a layer below it, and not those of its sibling.
file(CONFIGURE OUTPUT layers.cpp CONTENT
     "#include \"runtime/ipc/lifeline.hpp\"\n#include \"runtime/supervisor/lifecycle.hpp\"\n")
add_test(NAME "unit:an include against the layers is not found" COMMAND_EXPAND_LISTS
         COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -MM layers.cpp
                 "-I$<JOIN:$<TARGET_PROPERTY:runtime_wait,INCLUDE_DIRECTORIES>,;-I>")
set_tests_properties("unit:an include against the layers is not found"
                     PROPERTIES PASS_REGULAR_EXPRESSION "layers.cpp:2:.*error.*lifecycle.hpp")

# Not slurm_tests, which slurm/run.sh gives the cluster that it needs.
add_custom_target(tests)
foreach(suite unit cli faults)
  add_dependencies(tests ${suite}_tests)
  catch_discover_tests(${suite}_tests TEST_PREFIX ${suite}:
                       PROPERTIES TIMEOUT 600 SKIP_REGULAR_EXPRESSION "SKIPPED:")
endforeach()

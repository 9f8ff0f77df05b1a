find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
  bg_missing("Catch2" catch2 catch2 " To build without tests, configure with -DBG_TESTS=OFF.")
endif()
list(APPEND CMAKE_MODULE_PATH ${Catch2_DIR})
include(Catch)

file(GLOB sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(bg-bench EXCLUDE_FROM_ALL ${sources})
target_link_libraries(bg-bench PRIVATE bg_runtime)

# Tests spend their time in other processes, so optimising them would only slow the build.
add_compile_options(-O0)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(bg_test_support STATIC EXCLUDE_FROM_ALL ${sources})
target_link_libraries(bg_test_support PUBLIC bg_top Catch2::Catch2)
target_compile_definitions(bg_test_support PRIVATE BG_BIN_DIR="${PROJECT_BINARY_DIR}/bin"
                                                   BG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_custom_target(tests)
foreach(suite unit cli faults)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  add_executable(${suite}_tests EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(${suite}_tests PRIVATE bg_test_support)
  add_dependencies(tests ${suite}_tests)
  catch_discover_tests(${suite}_tests TEST_PREFIX ${suite}:
                       PROPERTIES TIMEOUT 600 SKIP_REGULAR_EXPRESSION "SKIPPED:")
endforeach()

# Unknown to ctest and to the target `tests`: slurm/run.sh gives it the cluster that it needs.
file(GLOB sources CONFIGURE_DEPENDS slurm/*.cpp)
add_executable(slurm_tests EXCLUDE_FROM_ALL ${sources})
target_link_libraries(slurm_tests PRIVATE bg_test_support)

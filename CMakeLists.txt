cmake_minimum_required(VERSION 3.22)
project(bg VERSION 0.3.0 DESCRIPTION "Background tasks for shell scripts, people and coding agents"
        LANGUAGES C CXX)

option(BG_STATIC "Link statically, which nearly halves the time of a launch" ON)
option(BG_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BG_UNITY "Compile each folder as one file, which halves the time of a build" ON)
option(BG_WERROR "Treat compiler warnings as errors" OFF)
option(BG_TESTS "Define the test and benchmark targets" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/Flags.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

add_subdirectory(store)
add_subdirectory(runtime)
add_subdirectory(cmd)
include(cmake/Install.cmake)

if(BG_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

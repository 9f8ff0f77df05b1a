# Finds each library as the target bg::<name>, or says which package has it.

function(bg_missing what debian conda)
  message(FATAL_ERROR "${what} was not found. Install the package ${debian} (Debian, Ubuntu) or "
                      "${conda} (conda-forge).${ARGN}")
endfunction()

# bg_dependency(name header debian-package conda-package [library...])
# By file and not by package configuration: only that can choose between a static and a shared
# library on every distribution. With no library named, it is used header-only.
function(bg_dependency name header debian conda)
  find_path(BG_${name}_INCLUDE_DIR ${header})
  if(NOT BG_${name}_INCLUDE_DIR)
    bg_missing("The header ${header}" ${debian} ${conda})
  endif()
  add_library(bg::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(bg::${name} INTERFACE ${BG_${name}_INCLUDE_DIR})

  set(kind SHARED)
  set(advice "")
  if(BG_STATIC)
    set(kind STATIC)
    set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
    set(advice " If it has no static library, configure with -DBG_STATIC=OFF.")
  endif()
  foreach(library IN LISTS ARGN)
    string(REPLACE "|" ";" names ${library})
    list(GET names 0 first)
    find_library(BG_${first}_${kind} NAMES ${names})
    if(NOT BG_${first}_${kind})
      bg_missing("The library ${first}" ${debian} ${conda} "${advice}")
    endif()
    target_link_libraries(bg::${name} INTERFACE ${BG_${first}_${kind}})
  endforeach()
endfunction()

bg_dependency(sqlite sqlite3.h libsqlite3-dev libsqlite sqlite3)
bg_dependency(sqlitecpp SQLiteCpp/Database.h libsqlitecpp-dev sqlitecpp SQLiteCpp)
bg_dependency(fmt fmt/core.h libfmt-dev fmt)
bg_dependency(spdlog spdlog/logger.h libspdlog-dev spdlog)
bg_dependency(cli11 CLI/App.hpp libcli11-dev cli11)
bg_dependency(json nlohmann/json.hpp nlohmann-json3-dev nlohmann_json)
bg_dependency(utf8proc utf8proc.h libutf8proc-dev libutf8proc utf8proc)
bg_dependency(vterm vterm.h libvterm-dev libvterm vterm)
bg_dependency(ncurses curses.h libncurses-dev ncurses ncursesw "tinfow|tinfo")

target_link_libraries(bg::sqlitecpp INTERFACE bg::sqlite)
target_compile_definitions(bg::spdlog INTERFACE SPDLOG_FMT_EXTERNAL FMT_HEADER_ONLY)
target_compile_definitions(bg::ncurses INTERFACE NCURSES_WIDECHAR=1 NCURSES_NOMACROS)

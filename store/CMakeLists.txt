# The migrations, as a list of raw string literals in the order of their numbers.
file(GLOB migrations CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/migrations/*.sql)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${migrations})
set(literals "")
foreach(migration IN LISTS migrations)
  file(READ ${migration} sql)
  string(APPEND literals "R\"migration(${sql})migration\",\n")
endforeach()
file(CONFIGURE OUTPUT migrations.inc CONTENT "@literals@" @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(bg_store STATIC ${sources})
target_include_directories(bg_store PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bg_store PUBLIC bg::fmt PRIVATE bg::sqlitecpp)

# bg_leave_out(target scope symbol...): links those functions of other libraries to one that does
# nothing.
function(bg_leave_out target scope)
  foreach(symbol IN LISTS ARGN)
    target_link_options(${target} ${scope} -Wl,--wrap=${symbol}
                        -Wl,--defsym=__wrap_${symbol}=bgUnusedFeature)
  endforeach()
endfunction()

if(BG_STATIC)
  # Every connection would register SQLite's full-text, R-tree and JSON features, and dlopen would
  # bring in glibc's dynamic loader. bg uses none of them.
  bg_leave_out(bg_store INTERFACE dlopen sqlite3Fts3Init sqlite3Fts5Init sqlite3RtreeInit
               sqlite3DbstatRegister sqlite3StmtVtabInit sqlite3JsonTableFunctions
               sqlite3RegisterJsonFunctions)
endif()

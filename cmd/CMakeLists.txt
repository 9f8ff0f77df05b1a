add_compile_definitions(BG_VERSION="${PROJECT_VERSION}")

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp views/*.cpp run/*.cpp fusion/*.cpp shell/*.cpp)
add_library(bg_cmd STATIC ${sources})
target_link_libraries(bg_cmd PUBLIC bg_runtime bg::json PRIVATE bg::cli11 bg::utf8proc)

# bg_executable(name library [source...])
function(bg_executable name library)
  add_executable(${name} ${name}.cpp ${ARGN})
  target_link_libraries(${name} PRIVATE ${library})
  # They find each other by standing in one folder.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  if(BG_STATIC)
    target_link_options(${name} PRIVATE -static)
    # The headers of SQLiteCpp and CLI11 would have every process set up std::cout, which none uses.
    bg_leave_out(${name} PRIVATE _ZNSt8ios_base4InitC1Ev _ZNSt8ios_base4InitD1Ev)
  endif()
  set_property(GLOBAL APPEND PROPERTY BG_EXECUTABLES ${name})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS top/*.cpp)
add_library(bg_top STATIC ${sources})
target_link_libraries(bg_top PUBLIC bg_cmd PRIVATE bg::ncurses)

bg_executable(bg-top bg_top)
bg_executable(bg-supervisor bg_runtime)
foreach(command run status logs wait kill inbox report result queue clean)
  bg_executable(bg-${command} bg_cmd)
endforeach()
bg_executable(bg-fusion bg_cmd)
bg_executable(bg-hook bg_cmd hook/conversation.cpp hook/host.cpp hook/parcel.cpp hook/rewake.cpp)
bg_executable(bg-mcp bg_cmd hook/conversation.cpp mcp/arguments.cpp mcp/protocol.cpp mcp/server.cpp
              mcp/tools.cpp mcp/worker.cpp)

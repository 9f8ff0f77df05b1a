add_compile_definitions(BG_VERSION="${PROJECT_VERSION}")

bg_layer(cli USES runtime_upkeep runtime_terminal HIDES bg::cli11)
bg_layer(views USES cmd_cli bg::json HIDES bg::csv)
bg_layer(run USES cmd_views)
bg_layer(project USES cmd_run HIDES bg::toml)
bg_layer(agents/hook USES cmd_views)
bg_layer(fusion USES cmd_views)
bg_layer(shell USES cmd_views)
bg_layer(attach USES cmd_views)
bg_layer(top USES cmd_attach cmd_run HIDES bg::ncurses)
bg_layer(agents/mcp USES cmd_agents_hook cmd_project)
bg_layer(agents/setup USES cmd_views)
file(RELATIVE_PATH share_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/bg)
target_compile_definitions(cmd_agents_setup PRIVATE BG_SHARE_FROM_BIN="${share_from_bin}")

# bg_executable(name library...)
function(bg_executable name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE ${ARGN})
  target_precompile_headers(${name} REUSE_FROM standard_headers)
  # They find each other by standing in one folder.
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  if(BG_STATIC)
    # The linker warns of dlopen, which SQLite needs only for extensions. bg loads none.
    target_link_options(${name} PRIVATE -static)
  endif()
  set_property(GLOBAL APPEND PROPERTY BG_EXECUTABLES ${name})
endfunction()

# What scripts run most often has a file of its own, which loads sooner than a larger one.
bg_executable(bg-supervisor runtime_batch)
bg_executable(bg-terminal runtime_terminal_screen)
bg_executable(bg-run cmd_run)
foreach(command status logs wait)
  bg_executable(bg-${command} cmd_views)
endforeach()

# The other commands are links to one file, so that its libraries are installed once.
bg_executable(bg-tools cmd_top cmd_agents_mcp cmd_fusion cmd_shell cmd_agents_setup)
foreach(command kill inbox report result queue edit restart resume clean store top fusion hook mcp setup
        send attach up down)
  target_sources(bg-tools PRIVATE bg-${command}.cpp)
  add_custom_command(TARGET bg-tools POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink bg-tools
                                                        ${PROJECT_BINARY_DIR}/bin/bg-${command})
  set_property(GLOBAL APPEND PROPERTY BG_LINKED_COMMANDS bg-${command})
endforeach()

# The build tree has the plugins where a prefix has them, so that bg-setup works from it.
file(GLOB_RECURSE plugin_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/agents
     agents/pi/* agents/plugins/*)
list(FILTER plugin_files EXCLUDE REGEX /node_modules/)
cmake_path(SET share NORMALIZE ${PROJECT_BINARY_DIR}/bin/${share_from_bin})
foreach(file IN LISTS plugin_files)
  add_custom_command(OUTPUT ${share}/${file} DEPENDS agents/${file} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/agents/${file} ${share}/${file})
endforeach()
list(TRANSFORM plugin_files PREPEND ${share}/)
add_custom_target(plugins DEPENDS ${plugin_files})
add_dependencies(bg-tools plugins)

# Each command writes its own man page and completions, from the source of its --help.

get_property(executables GLOBAL PROPERTY BG_EXECUTABLES)
get_property(links GLOBAL PROPERTY BG_LINKED_COMMANDS)
set(commands ${executables} ${links})
list(REMOVE_ITEM commands bg-supervisor bg-terminal bg-tools)

set(share ${PROJECT_BINARY_DIR}/share)
set(generated "")
function(bg_generate command kind folder file)
  set(executable ${command})
  if(command IN_LIST links)
    set(executable bg-tools)
  endif()
  file(MAKE_DIRECTORY ${share}/${folder})
  add_custom_command(OUTPUT ${share}/${folder}/${file} DEPENDS ${executable} VERBATIM
                     COMMAND ${PROJECT_BINARY_DIR}/bin/${command} --generate ${kind}
                             > ${share}/${folder}/${file})
  set(generated ${generated} ${share}/${folder}/${file} PARENT_SCOPE)
endfunction()

foreach(command IN LISTS commands)
  bg_generate(${command} man man/man1 ${command}.1)
  bg_generate(${command} bash bash-completion/completions ${command})
  bg_generate(${command} zsh zsh/site-functions _${command})
  bg_generate(${command} fish fish/vendor_completions.d ${command}.fish)
endforeach()
set(overview ${share}/man/man7/bg-tools.7)
file(MAKE_DIRECTORY ${share}/man/man7)
add_custom_command(OUTPUT ${overview} DEPENDS bg-tools cmd/bg-tools.7 VERBATIM
                   COMMAND bg-tools --generate man < ${PROJECT_SOURCE_DIR}/cmd/bg-tools.7 > ${overview})
set(schema ${PROJECT_BINARY_DIR}/bg.schema.json)
add_custom_command(OUTPUT ${schema} DEPENDS bg-tools VERBATIM
                   COMMAND ${PROJECT_BINARY_DIR}/bin/bg-up --schema > ${schema})
add_custom_target(manuals ALL DEPENDS ${generated} ${overview} ${schema})

install(FILES ${schema} DESTINATION ${CMAKE_INSTALL_DATADIR}/bg)

install(DIRECTORY ${share}/man/ TYPE MAN)
install(DIRECTORY ${share}/bash-completion ${share}/fish TYPE DATA)
# Under /usr, Debian's zsh reads only vendor-completions. The prefix is known only when installing.
install(CODE "
  set(folder site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES \"(^|/)usr$\" AND EXISTS /etc/debian_version)
    set(folder vendor-completions)
  endif()
  file(INSTALL \"${share}/zsh/site-functions/\"
       DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_DATADIR}/zsh/\${folder}\")")

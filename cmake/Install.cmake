get_property(executables GLOBAL PROPERTY BG_EXECUTABLES)
set_target_properties(${executables} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${executables})
get_property(links GLOBAL PROPERTY BG_LINKED_COMMANDS)
foreach(link IN LISTS links)
  install(FILES ${PROJECT_BINARY_DIR}/bin/${link} TYPE BIN)
endforeach()

# Each command writes its own man page and completions, from the source of its --help.
set(share ${PROJECT_BINARY_DIR}/share)
set(generated "")
function(bg_generate command kind folder file)
  file(MAKE_DIRECTORY ${share}/${folder})
  add_custom_command(OUTPUT ${share}/${folder}/${file} DEPENDS ${executables} VERBATIM
                     COMMAND ${PROJECT_BINARY_DIR}/bin/${command} --generate ${kind}
                             > ${share}/${folder}/${file})
  set(generated ${generated} ${share}/${folder}/${file} PARENT_SCOPE)
endfunction()

list(REMOVE_ITEM executables bg-supervisor)
set(commands ${executables} ${links})
list(REMOVE_ITEM commands bg-tools)
foreach(command IN LISTS commands)
  bg_generate(${command} man man/man1 ${command}.1)
  bg_generate(${command} bash bash-completion/completions ${command})
  bg_generate(${command} zsh zsh/site-functions _${command})
  bg_generate(${command} fish fish/vendor_completions.d ${command}.fish)
endforeach()
add_custom_target(manuals ALL DEPENDS ${generated})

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
install(DIRECTORY cmd/pi/ DESTINATION ${CMAKE_INSTALL_DATADIR}/bg/pi
        PATTERN node_modules EXCLUDE)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/bg-tools)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/bg-tools)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME bg-tools)
set(CPACK_PACKAGE_CONTACT "The bg maintainers")
set(CPACK_PACKAGE_FILE_NAME bg-tools-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION
    "Starts commands in the background, records their outcome in SQLite,\nand tells their owner when they end. No daemon, no configuration.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS sqlite3)
if(NOT BG_STATIC)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
include(CPack)

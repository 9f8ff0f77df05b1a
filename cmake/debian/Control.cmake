# CPack runs this on each finished package. It mends the control file of a .deb: CPack counts every
# link at the size of its target, and knows no field Built-Using.

if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(tree ${CPACK_TOPLEVEL_DIRECTORY}/repacked)
execute_process(COMMAND dpkg-deb --raw-extract ${CPACK_PACKAGE_FILES} ${tree}
                COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND du --summarize --apparent-size -k ${tree}/usr OUTPUT_VARIABLE usage
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCH "^[0-9]+" kibibytes "${usage}")

set(fields "Installed-Size: ${kibibytes}")
if(CPACK_BG_BUILT_USING)
  string(APPEND fields "\nBuilt-Using: ${CPACK_BG_BUILT_USING}")
endif()
file(READ ${tree}/DEBIAN/control control)
string(REGEX REPLACE "Installed-Size: [0-9]+" "${fields}" control "${control}")
file(WRITE ${tree}/DEBIAN/control "${control}")

execute_process(COMMAND dpkg-deb --root-owner-group -Zgzip -z6 --build ${tree} ${CPACK_PACKAGE_FILES}
                OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)

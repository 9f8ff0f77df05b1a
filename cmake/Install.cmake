get_property(executables GLOBAL PROPERTY BG_EXECUTABLES)
set_target_properties(${executables} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${executables})
get_property(links GLOBAL PROPERTY BG_LINKED_COMMANDS)
foreach(link IN LISTS links)
  install(FILES ${PROJECT_BINARY_DIR}/bin/${link} TYPE BIN)
endforeach()

install(DIRECTORY cmd/agents/pi cmd/agents/plugins DESTINATION ${CMAKE_INSTALL_DATADIR}/bg
        PATTERN node_modules EXCLUDE)

set(doc_folder ${CMAKE_INSTALL_DATADIR}/doc/bg-tools)
install(DIRECTORY docs DESTINATION ${doc_folder})
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE NOTICES DESTINATION ${doc_folder})

# Whoever passes on a static build must offer the source of its glibc, so must know which that is.
if(BG_STATIC)
  execute_process(COMMAND dpkg-query --show "--showformat=\${source:Version}" libc6-dev
                  OUTPUT_VARIABLE debian_glibc ERROR_QUIET)
  set(glibc "glibc ${debian_glibc}\n")
  if(NOT debian_glibc)
    execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE glibc)
  endif()
  file(WRITE ${PROJECT_BINARY_DIR}/glibc-version "${glibc}")
  install(FILES ${PROJECT_BINARY_DIR}/glibc-version DESTINATION ${doc_folder})
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Manuals.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Package.cmake)

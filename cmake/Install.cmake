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

# Whoever passes on a static build must offer the source of its glibc and its libcsv, so must
# know which those are.
if(BG_STATIC)
  execute_process(COMMAND dpkg-query --show "--showformat=\${source:Version}" libc6-dev
                  OUTPUT_VARIABLE debian_glibc ERROR_QUIET)
  set(glibc "glibc ${debian_glibc}\n")
  if(NOT debian_glibc)
    execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE glibc)
  endif()
  execute_process(COMMAND dpkg-query --show "--showformat=\${source:Version}" libcsv-dev
                  OUTPUT_VARIABLE debian_libcsv ERROR_QUIET)
  set(libcsv ${debian_libcsv})
  if(NOT debian_libcsv)
    file(STRINGS ${BG_csv_INCLUDE_DIR}/csv.h numbers REGEX "^#define CSV_(MAJOR|MINOR|RELEASE) ")
    string(REGEX MATCHALL "[0-9]+" numbers "${numbers}")
    list(JOIN numbers . libcsv)
  endif()
  file(WRITE ${PROJECT_BINARY_DIR}/glibc-version "${glibc}libcsv ${libcsv}\n")
  install(FILES ${PROJECT_BINARY_DIR}/glibc-version DESTINATION ${doc_folder})
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Manuals.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Package.cmake)

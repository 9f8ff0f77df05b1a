# The .deb and the tarball, which CPack makes from what is installed.

set(BG_PACKAGE_CONTACT "The bg authors <bg@example.invalid>" CACHE STRING
    "The maintainer that the .deb names")

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME bg-tools)
set(CPACK_PACKAGE_CONTACT ${BG_PACKAGE_CONTACT})
set(CPACK_PACKAGE_FILE_NAME bg-tools-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION
    "Starts commands in the background, records their outcome in SQLite,\nand tells their owner when they end. No daemon, no configuration.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian/Files.cmake)
set(CPACK_POST_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian/Control.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE none)  # Control.cmake packs it again.
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS sqlite3)
if(NOT BG_STATIC)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
elseif(debian_glibc)
  # The field is for those libraries whose licence asks for their source.
  set(CPACK_BG_BUILT_USING "glibc (= ${debian_glibc})")
  if(debian_libcsv)
    string(APPEND CPACK_BG_BUILT_USING ", libcsv (= ${debian_libcsv})")
  endif()
endif()
include(CPack)

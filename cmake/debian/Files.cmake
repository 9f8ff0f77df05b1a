# CPack runs this on the staged files of each package. It adds what Debian's policy asks of a .deb.

if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
set(doc ${share}/doc/bg-tools)

# The copyright file has every notice, but must refer to the system's copy of the LGPL.
file(READ ${doc}/LICENSE licence)
file(READ ${doc}/NOTICES notices)
string(FIND "${notices}" "\n\nThe GNU Lesser General Public License\n=" lgpl)
string(SUBSTRING "${notices}" 0 ${lgpl} notices)
file(WRITE ${doc}/copyright "${licence}\n\n${notices}")

configure_file(${CMAKE_CURRENT_LIST_DIR}/changelog ${doc}/changelog @ONLY)
configure_file(${CMAKE_CURRENT_LIST_DIR}/lintian-overrides ${share}/lintian/overrides/bg-tools COPYONLY)

file(GLOB manuals ${share}/man/man?/*.?)
execute_process(COMMAND gzip -9 --no-name ${doc}/changelog ${manuals} COMMAND_ERROR_IS_FATAL ANY)

# Otherwise the modes would follow the umask of whoever builds.
execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)

# Read by CPack once for each kind of package.
if(CPACK_GENERATOR STREQUAL "DEB")
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${CPACK_REGRESS_BUILD}" regress debian /)

  # For the program alone. CPack's own search would make the HIP module's runtime a dependency of everyone.
  set(scratch "${CPACK_REGRESS_BUILD}/shlibdeps")
  file(WRITE "${scratch}/debian/control" "")
  execute_process(COMMAND dpkg-shlibdeps -O "${CPACK_REGRESS_BUILD}/regress" WORKING_DIRECTORY "${scratch}"
                  OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_VARIABLE problem)
  if(NOT found MATCHES "shlibs:Depends=(.+)")
    message(FATAL_ERROR "A .deb needs all libraries to be Debian's; make the tarball, with cpack -G TGZ:\n${problem}")
  endif()
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "git, ${CMAKE_MATCH_1}")
else()
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${CPACK_REGRESS_BUILD}" regress tarball /)
endif()

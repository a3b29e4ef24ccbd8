include(CMakePackageConfigHelpers)
# GNUInstallDirs cannot choose a library folder before a language is enabled, and we need none.
if(NOT CMAKE_SIZEOF_VOID_P AND NOT DEFINED CMAKE_INSTALL_LIBDIR)
  set(CMAKE_INSTALL_LIBDIR lib)
endif()
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/thrust_ext)
write_basic_package_version_file(thrust_ext-config-version.cmake
                                 COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(DIRECTORY thrust_ext DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS thrust_ext EXPORT thrust_ext INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT thrust_ext NAMESPACE thrust_ext:: FILE thrust_ext-targets.cmake
        DESTINATION ${package_dir})
install(FILES cmake/thrust_ext-config.cmake cmake/link_thrust.cmake
              ${PROJECT_BINARY_DIR}/thrust_ext-config-version.cmake
        DESTINATION ${package_dir})

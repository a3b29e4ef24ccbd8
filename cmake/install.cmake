include(CMakePackageConfigHelpers)

set(package_dir share/cmake/thrust_ext)
write_basic_package_version_file(thrust_ext-config-version.cmake
                                 COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(DIRECTORY thrust_ext DESTINATION include)
install(TARGETS thrust_ext EXPORT thrust_ext INCLUDES DESTINATION include)
install(EXPORT thrust_ext NAMESPACE thrust_ext:: FILE thrust_ext-targets.cmake
        DESTINATION ${package_dir})
install(FILES cmake/thrust_ext-config.cmake cmake/link_thrust.cmake
              ${PROJECT_BINARY_DIR}/thrust_ext-config-version.cmake
        DESTINATION ${package_dir})

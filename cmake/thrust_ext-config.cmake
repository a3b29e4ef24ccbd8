if(NOT TARGET thrust_ext::thrust_ext)
  include("${CMAKE_CURRENT_LIST_DIR}/thrust_ext-targets.cmake")
  # Only our own headers are system headers: nvcc would search its CCCL before one that is.
  get_target_property(_thrust_ext_headers thrust_ext::thrust_ext INTERFACE_INCLUDE_DIRECTORIES)
  set_target_properties(thrust_ext::thrust_ext PROPERTIES SYSTEM OFF
                        INTERFACE_SYSTEM_INCLUDE_DIRECTORIES "${_thrust_ext_headers}")
  include("${CMAKE_CURRENT_LIST_DIR}/link_thrust.cmake")
  thrust_ext_link_thrust(thrust_ext::thrust_ext)
endif()

# Gives `target` the Thrust, CUB and libcu++ headers, and no device system: those that the project
# already has, or else those of its CUDA Toolkit. nvcc needs none of this; g++ and clang++ do.
macro(thrust_ext_find_thrust)
  if(NOT TARGET Thrust::Thrust)
    find_program(THRUST_EXT_NVCC nvcc)
    mark_as_advanced(THRUST_EXT_NVCC)
    set(_thrust_ext_hints ${CUDAToolkit_ROOT})
    foreach(_thrust_ext_nvcc IN ITEMS ${CMAKE_CUDA_COMPILER} ${THRUST_EXT_NVCC})
      get_filename_component(_thrust_ext_nvcc "${_thrust_ext_nvcc}" REALPATH)
      get_filename_component(_thrust_ext_root "${_thrust_ext_nvcc}/../.." ABSOLUTE)
      list(APPEND _thrust_ext_hints "${_thrust_ext_root}")
    endforeach()
    find_package(Thrust CONFIG QUIET HINTS ${_thrust_ext_hints} $ENV{CUDA_HOME} $ENV{CUDA_PATH}
                 PATHS /usr/local/cuda PATH_SUFFIXES lib64/cmake/thrust)
  endif()
endmacro()

macro(thrust_ext_link_thrust target)
  thrust_ext_find_thrust()
  if(TARGET Thrust::Thrust)
    target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:Thrust::Thrust>)
  endif()
endmacro()

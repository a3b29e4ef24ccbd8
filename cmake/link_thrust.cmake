# Gives a target the Thrust, CUB and libcu++ headers, and no device system. No CCCL package is loaded,
# since a project can load only one, and may bring its own before or after thrust_ext.

# Sets THRUST_EXT_CCCL_INCLUDE_DIR to an install on CMAKE_PREFIX_PATH, or else to a CUDA Toolkit's.
function(thrust_ext_find_cccl)
  find_program(THRUST_EXT_NVCC nvcc)
  set(hints ${CUDAToolkit_ROOT})
  foreach(nvcc IN ITEMS ${CMAKE_CUDA_COMPILER} ${THRUST_EXT_NVCC})
    get_filename_component(nvcc "${nvcc}" REALPATH)
    get_filename_component(root "${nvcc}/../.." ABSOLUTE)
    list(APPEND hints "${root}")
  endforeach()
  find_path(THRUST_EXT_CCCL_INCLUDE_DIR thrust/version.h
            HINTS ${hints} ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
            PATH_SUFFIXES include/cccl include cccl
                          targets/x86_64-linux/include/cccl targets/x86_64-linux/include)
  mark_as_advanced(THRUST_EXT_NVCC THRUST_EXT_CCCL_INCLUDE_DIR)
endfunction()

function(thrust_ext_warn_without_thrust)
  if(NOT TARGET Thrust::Thrust AND NOT CMAKE_CUDA_COMPILER)
    message(WARNING "thrust_ext found no Thrust. Install the CUDA Toolkit or CCCL, and if need be "
                    "name its folder in CMAKE_PREFIX_PATH.")
  endif()
endfunction()

# The project's own Thrust::Thrust wins, if it has one by the end of its configuration.
function(thrust_ext_link_thrust target)
  target_link_libraries(${target} INTERFACE "$<BUILD_INTERFACE:$<TARGET_NAME_IF_EXISTS:Thrust::Thrust>>")
  thrust_ext_find_cccl()
  if(THRUST_EXT_CCCL_INCLUDE_DIR)
    set(found "$<BUILD_INTERFACE:$<$<NOT:$<TARGET_EXISTS:Thrust::Thrust>>:${THRUST_EXT_CCCL_INCLUDE_DIR}>>")
    target_include_directories(${target} INTERFACE "${found}")
  else()
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL thrust_ext_warn_without_thrust)
  endif()
endfunction()

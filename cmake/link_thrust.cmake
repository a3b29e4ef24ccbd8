# Gives a target the Thrust, CUB and libcu++ headers, and no device system. It loads no CCCL of its own,
# since a project can load only one, and may bring its own before or after thrust_ext.

# Sets THRUST_EXT_CCCL_INCLUDE_DIR to an install or source tree on CMAKE_PREFIX_PATH, or else to a
# CUDA Toolkit's.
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
            PATH_SUFFIXES include/cccl include cccl thrust
                          targets/x86_64-linux/include/cccl targets/x86_64-linux/include)
  mark_as_advanced(THRUST_EXT_NVCC THRUST_EXT_CCCL_INCLUDE_DIR)
endfunction()

# Sets `folders` to all include folders of the CCCL that has Thrust in `thrust`. An install has just
# that one. A source tree keeps CUB and libcu++ beside it.
function(thrust_ext_cccl_folders folders thrust)
  get_filename_component(root "${thrust}" DIRECTORY)
  set(${folders} "${thrust}" PARENT_SCOPE)
  if(EXISTS "${root}/cub/cub/version.cuh" AND EXISTS "${root}/libcudacxx/include")
    set(${folders} "${thrust}" "${root}/cub" "${root}/libcudacxx/include" PARENT_SCOPE)
  endif()
endfunction()

# Runs once the whole project is configured.
function(thrust_ext_check_thrust)
  if(TARGET Thrust::Thrust AND NOT TARGET CUB::CUB AND Thrust_DIR)
    # Thrust's package leaves out CUB, and the toolkit's CUB would not match it.
    find_package(CUB CONFIG QUIET PATHS "${Thrust_DIR}/../cub" NO_DEFAULT_PATH)
  elseif(NOT TARGET Thrust::Thrust AND NOT THRUST_EXT_CCCL_INCLUDE_DIR AND NOT CMAKE_CUDA_COMPILER)
    message(WARNING "thrust_ext found no Thrust. Install the CUDA Toolkit or CCCL, and if need be "
                    "name its folder in CMAKE_PREFIX_PATH.")
  endif()
endfunction()

# The project's own Thrust::Thrust wins, if it has one by the end of its configuration.
function(thrust_ext_link_thrust target)
  set(has_own "$<TARGET_EXISTS:Thrust::Thrust>")
  foreach(part IN ITEMS Thrust::Thrust CUB::CUB)
    target_link_libraries(${target} INTERFACE "$<BUILD_INTERFACE:$<${has_own}:$<TARGET_NAME_IF_EXISTS:${part}>>>")
  endforeach()
  thrust_ext_find_cccl()
  if(THRUST_EXT_CCCL_INCLUDE_DIR)
    thrust_ext_cccl_folders(folders "${THRUST_EXT_CCCL_INCLUDE_DIR}")
    foreach(folder IN LISTS folders)
      target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:$<$<NOT:${has_own}>:${folder}>>")
    endforeach()
  endif()
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL thrust_ext_check_thrust)
endfunction()

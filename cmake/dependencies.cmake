# Fetches what the tests, examples and benchmarks need and the machine lacks, at pinned versions:
# from conda-forge if a conda client is installed, and otherwise from the source repository.
include(FetchContent)

set(THRUST_EXT_DOWNLOADS "${PROJECT_SOURCE_DIR}/build/downloads"
    CACHE PATH "Where conda-forge packages are kept for all build folders")
find_program(THRUST_EXT_CONDA NAMES micromamba mamba conda)

# Sets `prefix` to where the package is installed, or to nothing if that is not possible.
function(thrust_ext_conda_package prefix package version)
  set(folder "${THRUST_EXT_DOWNLOADS}/${package}-${version}")
  if(THRUST_EXT_CONDA AND NOT EXISTS "${folder}/complete")
    message(STATUS "Fetching ${package} ${version} from conda-forge")
    file(REMOVE_RECURSE "${folder}")
    execute_process(COMMAND "${THRUST_EXT_CONDA}" create --quiet --yes --no-deps --prefix "${folder}"
                            --override-channels --channel conda-forge "${package}=${version}"
                    RESULT_VARIABLE failed)
    if(NOT failed)
      file(TOUCH "${folder}/complete")
    endif()
  endif()
  if(NOT EXISTS "${folder}/complete")
    set(folder "")
  endif()
  set(${prefix} "${folder}" PARENT_SCOPE)
endfunction()

# The same for CCCL 3.5.0, which conda-forge lacks, from NVIDIA's wheel on PyPI.
function(thrust_ext_cccl_wheel prefix)
  set(folder "${THRUST_EXT_DOWNLOADS}/cccl-3.5.0")
  find_package(Python3 QUIET COMPONENTS Interpreter)
  if(Python3_FOUND AND NOT EXISTS "${folder}/nvidia")
    message(STATUS "Fetching CCCL 3.5.0 from PyPI")
    execute_process(COMMAND "${Python3_EXECUTABLE}" -m pip install --quiet --no-deps --target "${folder}"
                            nvidia-cuda-cccl==13.3.5.0.6)
  endif()
  set(${prefix} "" PARENT_SCOPE)
  if(EXISTS "${folder}/nvidia")
    set(${prefix} "${folder}/nvidia/cu13" PARENT_SCOPE)
  endif()
endfunction()

# Makes the targets of the CMake package `name` available. An installed one must be at least `least`.
macro(thrust_ext_require name least package version repository)
  find_package(${name} ${least} CONFIG QUIET)
  if(NOT ${name}_FOUND)
    thrust_ext_conda_package(prefix ${package} ${version})
    if(prefix)
      find_package(${name} CONFIG REQUIRED PATHS "${prefix}" NO_DEFAULT_PATH)
    else()
      FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG v${version} GIT_SHALLOW ON SYSTEM)
      FetchContent_MakeAvailable(${name})
    endif()
  endif()
endmacro()

# Sets `folders` to the include folders of CCCL: release `version` or, if that is empty, the toolkit's.
function(thrust_ext_require_cccl folders version)
  if(NOT version)
    thrust_ext_find_cccl()
    if(THRUST_EXT_CCCL_INCLUDE_DIR)
      thrust_ext_cccl_folders(found "${THRUST_EXT_CCCL_INCLUDE_DIR}")
      set(${folders} ${found} PARENT_SCOPE)
      return()
    endif()
    set(version 3.0.1)
  endif()
  if(version STREQUAL 3.5.0)
    thrust_ext_cccl_wheel(prefix)
  else()
    thrust_ext_conda_package(prefix cccl ${version})
  endif()
  if(EXISTS "${prefix}/include/cccl")
    set(${folders} "${prefix}/include/cccl" PARENT_SCOPE)
  elseif(prefix)
    set(${folders} "${prefix}/include" PARENT_SCOPE)
  else()
    FetchContent_Declare(cccl GIT_REPOSITORY https://github.com/NVIDIA/cccl.git GIT_TAG v${version}
                         GIT_SHALLOW ON SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(cccl)
    thrust_ext_cccl_folders(found "${cccl_SOURCE_DIR}/thrust")
    set(${folders} ${found} PARENT_SCOPE)
  endif()
endfunction()

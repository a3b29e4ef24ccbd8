# How this project's own programs are built: one set of .cu sources, for the chosen device system.
set(THRUST_EXT_SYSTEM OMP CACHE STRING "Thrust's device system: CUDA, OMP, TBB or CPP")
set(THRUST_EXT_CCCL_VERSION "" CACHE STRING "A CCCL release to fetch and use in place of the toolkit's")
set(THRUST_EXT_DATA_DIR "${PROJECT_SOURCE_DIR}/../shared/data"
    CACHE PATH "Real inputs for the tests and benchmarks that use them; those skip without it")
option(THRUST_EXT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(THRUST_EXT_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 17)
endif()
set(CMAKE_CUDA_STANDARD ${CMAKE_CXX_STANDARD})
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
enable_language(CXX)
if(THRUST_EXT_SYSTEM STREQUAL CUDA)
  enable_language(CUDA)
  set(THRUST_EXT_LANGUAGE CUDA)
else()
  set(THRUST_EXT_LANGUAGE CXX)
endif()

include(cmake/dependencies.cmake)
thrust_ext_require_cccl(THRUST_EXT_CCCL_FOLDERS "${THRUST_EXT_CCCL_VERSION}")

add_library(thrust_ext_settings INTERFACE)
target_link_libraries(thrust_ext_settings INTERFACE thrust_ext)
# Not as system headers: nvcc would search its own copy before those.
target_include_directories(thrust_ext_settings INTERFACE ${THRUST_EXT_CCCL_FOLDERS})
target_compile_definitions(thrust_ext_settings INTERFACE
  THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_${THRUST_EXT_SYSTEM})
target_compile_options(thrust_ext_settings INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow>"
  # Clang 22 calls the __COUNTER__ that Catch2 uses an extension.
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-unknown-warning-option;-Wno-c2y-extensions>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
if(THRUST_EXT_WERROR)
  target_compile_options(thrust_ext_settings INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()
if(THRUST_EXT_SANITIZE)
  # Thrust's device_reference forms null references that it never reads.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=null -fno-sanitize-recover=all)
  target_compile_options(thrust_ext_settings INTERFACE ${sanitizers})
  target_link_options(thrust_ext_settings INTERFACE ${sanitizers})
endif()
if(THRUST_EXT_SYSTEM STREQUAL OMP)
  find_package(OpenMP REQUIRED)
  target_link_libraries(thrust_ext_settings INTERFACE OpenMP::OpenMP_CXX)
elseif(THRUST_EXT_SYSTEM STREQUAL TBB)
  find_package(TBB CONFIG REQUIRED)
  target_link_libraries(thrust_ext_settings INTERFACE TBB::tbb)
endif()

function(thrust_ext_program name)
  add_executable(${name} ${ARGN})
  list(FILTER ARGN INCLUDE REGEX "\\.cu$")
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE ${THRUST_EXT_LANGUAGE})
  target_link_libraries(${name} PRIVATE thrust_ext_settings)
endfunction()

# A test that counts as skipped when it exits with 4, as Catch2 does when it skips everything.
# Tests run side by side, where OpenMP threads that spin would starve one another.
function(thrust_ext_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 4
                       ENVIRONMENT "THRUST_EXT_DATA_DIR=${THRUST_EXT_DATA_DIR};OMP_WAIT_POLICY=passive")
endfunction()

function(thrust_ext_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "${reason}")
endfunction()

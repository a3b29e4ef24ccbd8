# One test for each mistake in misuse.cu.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS misuse.cu)
list(TRANSFORM THRUST_EXT_CCCL_FOLDERS PREPEND -I OUTPUT_VARIABLE includes)
file(STRINGS misuse.cu lines REGEX "^#ifdef MISUSE_")
foreach(line IN LISTS lines)
  string(REGEX MATCH "MISUSE_([A-Z_]+) +// (.*)" matched "${line}")
  set(name ${CMAKE_MATCH_1})
  set(words ${CMAKE_MATCH_2})
  set(system CPP)
  if(name MATCHES "^CUDA_")
    set(system CUDA)
    if(NOT EXISTS "${THRUST_EXT_NVCC}")
      continue()  # these need the toolkit's headers, though not its compiler
    endif()
  endif()
  get_filename_component(toolkit "${THRUST_EXT_NVCC}/../../include" ABSOLUTE)
  string(TOLOWER misuse.${name} test)
  add_test(NAME ${test}
           COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 -fsyntax-only -Wfatal-errors -x c++ -DMISUSE_${name}
                   -DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_${system} -I${PROJECT_SOURCE_DIR}
                   ${includes} -isystem ${toolkit} ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cu)
  set_tests_properties(${test} PROPERTIES PASS_REGULAR_EXPRESSION "error: [^\n]*${words}")
endforeach()

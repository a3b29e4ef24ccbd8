thrust_ext_require(Catch2 3.3 catch2 3.6.0 https://github.com/catchorg/Catch2.git)
# Clang 22 calls the __COUNTER__ that Catch2 would use an extension.
add_compile_definitions(CATCH_CONFIG_NO_COUNTER)

include_directories(.)

# The slowest to compile come first.
set(topics sort_segments stock_calls overlap faults sort_keys sort_tuples sort_rows sort_ties
           wrap_integers wrap_types wrap_floats greedy wrapped_namespace
           reduce_segments scan_segments running_sums reduce_matrix sums conversions operands spread
           stock_meaning stock_iterators libcudacxx
           segments reshape compose segment_iterators expand matrix_iterators broadcast_transform zip real_data)
if(THRUST_EXT_SYSTEM STREQUAL CUDA)
  list(PREPEND topics pipeline nosync streams scale no_pools contexts)
endif()
set(THRUST_EXT_TEST_TOPICS "" CACHE STRING "Build only these test files, and no other kind of test")
if(THRUST_EXT_TEST_TOPICS)
  set(topics ${THRUST_EXT_TEST_TOPICS})
endif()

foreach(topic IN LISTS topics)
  file(GLOB source ${topic}.cu */${topic}.cu)
  list(APPEND sources ${source})
endforeach()
thrust_ext_program(tests main.cu ${sources})
target_link_libraries(tests PRIVATE Catch2::Catch2)
foreach(topic IN LISTS topics)
  thrust_ext_test(${topic} tests --filenames-as-tags "[#${topic}]")
endforeach()
if(THRUST_EXT_TEST_TOPICS)
  return()
endif()

thrust_ext_program(fast_math main.cu fast_math.cu)
target_link_libraries(fast_math PRIVATE Catch2::Catch2)
# Only the optimiser makes use of these flags, so it is on whatever the build's own level.
target_compile_options(fast_math PRIVATE "$<IF:$<COMPILE_LANGUAGE:CUDA>,--use_fast_math,-ffast-math;-O2>")
if(NOT THRUST_EXT_SYSTEM STREQUAL CUDA)
  # Linking with it is what turns on the flushing of denormals.
  target_link_options(fast_math PRIVATE -ffast-math)
endif()
thrust_ext_test(fast_math fast_math)

include(examples.cmake)

find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
  add_custom_command(OUTPUT doc_samples.cu DEPENDS doc_samples.py ${pages}
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/doc_samples.py doc_samples.cu ${pages})
  thrust_ext_program(doc_samples main.cu ${CMAKE_CURRENT_BINARY_DIR}/doc_samples.cu)
  target_include_directories(doc_samples BEFORE PRIVATE ${PROJECT_SOURCE_DIR}/examples)
  target_link_libraries(doc_samples PRIVATE Catch2::Catch2)
  thrust_ext_test(doc_samples doc_samples)
else()
  thrust_ext_skipped_test(doc_samples "Python was not found")
endif()

if(THRUST_EXT_SYSTEM STREQUAL CUDA)
  include(beside.cmake)
  # With the flags under which PyTorch builds extensions. Its tests on the host need no GPU.
  thrust_ext_program(halves halves.cu)
  target_link_libraries(halves PRIVATE Catch2::Catch2WithMain)
  target_compile_definitions(halves PRIVATE __CUDA_NO_HALF_OPERATORS__ __CUDA_NO_HALF_CONVERSIONS__
                             __CUDA_NO_HALF2_OPERATORS__ __CUDA_NO_BFLOAT16_CONVERSIONS__)
  thrust_ext_test(halves.host halves "*on the host*")
  thrust_ext_test(halves.gpu halves "*on the GPU*")
  add_library(host_unit OBJECT mixed_units/host_unit.cpp)
  target_link_libraries(host_unit PRIVATE thrust_ext)
  target_include_directories(host_unit PRIVATE ${THRUST_EXT_CCCL_FOLDERS})
  target_compile_definitions(host_unit PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)
  thrust_ext_program(mixed_units mixed_units/cuda_unit.cu)
  target_link_libraries(mixed_units PRIVATE host_unit Catch2::Catch2WithMain)
  thrust_ext_test(mixed_units.host mixed_units "*own definitions")
  thrust_ext_test(mixed_units.gpu mixed_units "*on the GPU")
  add_test(NAME host_only COMMAND ${CMAKE_COMMAND} -DNVCC=${CMAKE_CUDA_COMPILER}
           "-DINCLUDES=${THRUST_EXT_CCCL_FOLDERS}" -P ${CMAKE_CURRENT_SOURCE_DIR}/host_only.cmake)
  find_package(CUDAToolkit REQUIRED)
  if(TARGET CUDA::nvrtc)
    thrust_ext_program(nvrtc nvrtc.cu)
    target_link_libraries(nvrtc PRIVATE CUDA::nvrtc Catch2::Catch2WithMain)
    list(JOIN THRUST_EXT_CCCL_FOLDERS : folders)
    target_compile_definitions(nvrtc PRIVATE THRUST_EXT_INCLUDE_FOLDERS="${PROJECT_SOURCE_DIR}:${folders}")
    thrust_ext_test(nvrtc.compiles nvrtc "*compiles the views")
    thrust_ext_test(nvrtc.gpu nvrtc "*on the GPU")
  else()
    thrust_ext_skipped_test(nvrtc "NVRTC was not found")
  endif()
  if(Python3_FOUND)
    thrust_ext_test(example.pytorch Python3::Interpreter ${PROJECT_SOURCE_DIR}/examples/pytorch/test_ragged_ops.py)
  endif()
  thrust_ext_program(lambdas main.cu lambdas.cu)
  target_link_libraries(lambdas PRIVATE Catch2::Catch2)
  target_compile_options(lambdas PRIVATE --extended-lambda)
  thrust_ext_test(lambdas lambdas)
endif()

# These test the build and not a system, so one system's run is enough.
if(THRUST_EXT_SYSTEM STREQUAL OMP)
  include(misuse.cmake)
  include(consumer.cmake)
endif()

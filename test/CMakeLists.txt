thrust_ext_require(Catch2 3.3 catch2 3.6.0 https://github.com/catchorg/Catch2.git)

set(topics segments segment_iterators expand reduce_segments
           matrix_iterators broadcast_transform
           wrap_integers wrap_types wrap_floats
           zip sort_keys sort_tuples sort_rows
           faults real_data)
if(THRUST_EXT_SYSTEM STREQUAL CUDA)
  list(APPEND topics nosync streams scale)
endif()
set(THRUST_EXT_TEST_TOPICS "" CACHE STRING "Build only these test files, and no other kind of test")
if(THRUST_EXT_TEST_TOPICS)
  set(topics ${THRUST_EXT_TEST_TOPICS})
endif()

list(TRANSFORM topics APPEND .cu OUTPUT_VARIABLE sources)
thrust_ext_program(tests main.cu ${sources})
target_link_libraries(tests PRIVATE Catch2::Catch2)
foreach(topic IN LISTS topics)
  thrust_ext_test(${topic} tests --filenames-as-tags "[#${topic}]")
endforeach()

thrust_ext_program(fast_math main.cu fast_math.cu)
target_link_libraries(fast_math PRIVATE Catch2::Catch2)
target_compile_options(fast_math PRIVATE $<IF:$<COMPILE_LANGUAGE:CUDA>,--use_fast_math,-ffast-math>)
if(NOT THRUST_EXT_SYSTEM STREQUAL CUDA)
  # Linking with it is what turns on the flushing of denormals.
  target_link_options(fast_math PRIVATE -ffast-math)
endif()
thrust_ext_test(fast_math fast_math)

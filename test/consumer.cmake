# Each way to use the package, from outside the checkout.
function(check_consumer name)
  add_test(NAME consumer.${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/consumer/check.sh ${ARGN})
endfunction()

# With a CUDA Toolkit the package must find CCCL by itself.
if(NOT THRUST_EXT_CCCL_INCLUDE_DIR)
  string(REPLACE ";" "$<SEMICOLON>" folders "-DCCCL_FOLDERS=${THRUST_EXT_CCCL_FOLDERS}")
endif()
foreach(way IN ITEMS install fetch parent no_thrust)
  check_consumer(${way} ${way} ${folders})
endforeach()

if(THRUST_EXT_NVCC)
  thrust_ext_cccl_wheel(wheel)
endif()
if(wheel)
  # The wheel keeps its CMake package apart from the headers, where that cannot find them.
  set(newer ${CMAKE_CURRENT_BINARY_DIR}/newer_cccl)
  file(COPY ${wheel}/cccl/lib DESTINATION ${newer})
  file(CREATE_LINK ${wheel}/include/cccl ${newer}/include SYMBOLIC)
endif()
foreach(way IN ITEMS install subdirectory)
  if(newer)
    check_consumer(${way}_before_cccl ${way} -DCCCL_PREFIX=${newer} -DCMAKE_CUDA_COMPILER=${THRUST_EXT_NVCC})
  else()
    thrust_ext_skipped_test(consumer.${way}_before_cccl "nvcc or a newer CCCL was not found")
  endif()
endforeach()

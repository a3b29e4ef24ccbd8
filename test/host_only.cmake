# Usage: cmake -DNVCC=COMPILER -DINCLUDES=FOLDERS -P host_only.cmake
set(source ${CMAKE_CURRENT_LIST_DIR}/host_only.cu)
list(TRANSFORM INCLUDES PREPEND -I)
execute_process(COMMAND ${NVCC} -std=c++17 -I${CMAKE_CURRENT_LIST_DIR}/.. ${INCLUDES} -DMISUSE
                        -ptx ${source}
                OUTPUT_VARIABLE output ERROR_VARIABLE output)
file(STRINGS ${source} names REGEX "^struct ")
list(TRANSFORM names REPLACE "struct ([a-z_]+).*" "\\1")
foreach(name IN LISTS names)
  if(NOT output MATCHES "error: calling a __host__ function\\(\"${name}::")
    message(FATAL_ERROR "nvcc did not refuse ${name}:\n${output}")
  endif()
endforeach()

execute_process(COMMAND ${NVCC} -std=c++17 -I${CMAKE_CURRENT_LIST_DIR}/.. ${INCLUDES} -DMISUSE
                        --extended-lambda -ptx ${CMAKE_CURRENT_LIST_DIR}/lambdas.cu
                OUTPUT_VARIABLE output ERROR_VARIABLE output)
foreach(words IN ITEMS "state the return type of the __device__ lambda" "returns a wider type")
  if(NOT output MATCHES "error: static assertion failed[^\n]*${words}")
    message(FATAL_ERROR "nvcc did not say '${words}':\n${output}")
  endif()
endforeach()

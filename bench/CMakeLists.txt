thrust_ext_program(scoreboard jobs.cu sort.cu sort_segments.cu select.cu segment_iterators.cu matrix.cu fold.cu
                   segments.cu wrap.cu greedy.cu small_calls.cu compose.cu reshape.cu
                   composed_jobs.cu main.cu)
if(THRUST_EXT_SYSTEM STREQUAL CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(scoreboard PRIVATE CUDA::cusparse)
endif()

find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME scoreboard.covers_reference
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_rows.py $<TARGET_FILE:scoreboard>)
endif()
if(NOT THRUST_EXT_SYSTEM STREQUAL CUDA)
  # Each row checks its result, so the small ones are a test of the scoreboard itself.
  thrust_ext_test(scoreboard.small_rows scoreboard --profile --seed 1 --filter /small$)
endif()

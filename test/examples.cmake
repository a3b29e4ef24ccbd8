# Runs each example, on its built-in input and on the real data, and checks what it prints.
function(check_output name expected)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}"
    SKIP_REGULAR_EXPRESSION "cudaErrorInsufficientDriver;cudaErrorNoDevice;cudaErrorStubLibrary")
endfunction()

function(check_example example expected)
  check_output(example.${example} "${expected}" ${example})
endfunction()

function(check_real example file expected)
  check_output(real.${example} "${expected}" ${example} ${THRUST_EXT_DATA_DIR}/${file})
  set_property(TEST real.${example} APPEND PROPERTY SKIP_REGULAR_EXPRESSION "error: cannot read")
endfunction()

function(check_input name example text expected)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${name}.txt "${text}")
  check_output(input.${name} "${expected}" ${example} ${CMAKE_CURRENT_BINARY_DIR}/${name}.txt)
endfunction()

check_example(demo "Running on.*: 7 7 9 9 9\n.*: 7 13 15 17 5 10 18 4\n.*: 17 28 39 47 58 69\n.*: 3 1 2 0\n")
check_example(expand_requests "items: 30 30 20 20 20\n")
check_example(batch_requests "3 batches, padding 8600.*totals: 8000 7400 3000\n")
check_example(standardize_columns "first row: -1.0000 -1.0000\n")
check_example(softmax "0.5000 0.5000 0.2689 0.7311\n")
check_example(sort_planets "mass: 2.2 7.1 nan\nyear: 2008 2006 2011\n")
check_example(sort_table "order: 1 2 0\n.*price: 300 500 400\n")
check_example(particle_cells "x: 0.1 0.7 0.9 0.6\n.*: 1 1 0 0 0 0 0 2\n")
check_example(structs_and_columns "ids: 1 2\nmasses: 0.5 1.5\nlast struct: 2 1.5\n")
check_example(graph "level sizes: 1 2 1\nproduct: 3 3 3 0\n")
check_example(chunked_stream "the chunks equal one scan")

check_real(expand_requests requests.txt "4088665 items, sum 4328248818, digest 134650297")
check_real(batch_requests requests.txt
  "3163 batches, padding 29787717, digest of sums 577244098, of ids 75307215.*3073 batches, padding 25335,")
check_real(standardize_columns diamonds.txt
  "-1.1982 -0.1741 -1.0997 -0.9041 -1.5878 -1.5362 -1.5711\nlargest 46.5496 at row 24067, column 5")
check_real(sort_planets planets.txt "ascending 341508944, descending 340142385")
check_real(sort_table diamonds.txt "order: 31592 31594 31595 .*digest 161935039")
check_real(graph email_edges.txt "level sizes: 1 40 554 353 17\n.*digest 609598280")

string(ASCII 239 187 191 byte_order_mark)
check_input(windows expand_requests "${byte_order_mark}30\t2\r\n\r\n+20 1\r\n" "items: 30 30 20\n")
check_input(word expand_requests "30 2\n\n50 two\n" "line 3: 'two' is not a whole number")
check_input(short_row expand_requests "30 2\n50\n" "line 2: expected 2 numbers, found 1")
check_input(too_large expand_requests "30 99999999999\n" "line 1: '99999999999' is out of range")
check_input(negative expand_requests "30 -2\n" "the count at position 0 is negative: -2")
check_input(empty softmax "\n" "the input has no numbers")

if(THRUST_EXT_MPIEXEC)
  check_output(example.mpi_shares "3 of 3 shares equal" ${THRUST_EXT_MPIEXEC} -n 3 $<TARGET_FILE:mpi_shares>)
  # Open MPI would refuse to run as root, or on fewer than three cores, and does not free all it takes.
  set_property(TEST example.mpi_shares PROPERTY ENVIRONMENT
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    ASAN_OPTIONS=detect_leaks=0)
else()
  thrust_ext_skipped_test(example.mpi_shares "MPI was not found")
endif()

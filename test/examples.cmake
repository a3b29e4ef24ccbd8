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
check_example(experts "as in the plain loop, rows for each expert: [0-9]")
check_example(batch_requests "as in the plain loop, 3 batches pad 114400 tokens to 163000\nwidths: 30000 21000 40000\n")
check_example(graph_layer "as in the plain loop, for 4 vertices\n.*: -1 -1 0 -1 1 -1 ")
check_example(group_and_join "as in the plain loops, 2 carats and 2 pairs\nmean prices: 400 433.333\n")
check_example(breadth_first "level sizes: 1 2 1\n")
check_example(standardize_columns "first row: -1.0000 -1.0000\n")
check_example(sort_planets "mass: 2.2 7.1 nan\nyear: 2008 2006 2011\n")
check_example(particle_cells "x: 0.1 0.7 0.9 0.6\n.*: 1 1 0 0 0 0 0 2\n")
check_example(structs_and_columns "ids: 1 2\nmasses: 0.5 1.5\nlast struct: 2 1.5\n")
check_example(sample_tokens "tokens: 700 800 900 900\n")
check_example(chunked_stream "the chunks equal one scan")

check_real(batch_requests requests.txt "as in the plain loop, 1098 batches")
check_real(graph_layer email_edges.txt "as in the plain loop, for 1005 vertices")
check_real(group_and_join diamonds.txt "as in the plain loops, 273 carats")
check_real(breadth_first email_edges.txt "level sizes: 1 40 554 353 17\n")
check_real(standardize_columns diamonds.txt
  "-1.1982 -0.1741 -1.0997 -0.9041 -1.5878 -1.5362 -1.5711\nlargest 46.5496 at row 24067, column 5")
check_real(sort_planets planets.txt "ascending 341508944, descending 340142385")

string(ASCII 239 187 191 byte_order_mark)
check_input(windows batch_requests "${byte_order_mark}30\t2\r\n\r\n+20 1\r\n" "1 batches pad 50 tokens to 60\n")
check_input(word batch_requests "30 2\n\n50 two\n" "line 3: 'two' is not a whole number")
check_input(short_row batch_requests "30 2\n50\n" "line 2: expected 2 numbers, found 1")
check_input(too_large batch_requests "30 99999999999\n" "line 1: '99999999999' is out of range")
check_input(negative batch_requests "-30 2\n" "the count at position 0 is negative: -30")
check_input(empty standardize_columns "\n" "the input has no numbers")

if(THRUST_EXT_MPIEXEC)
  check_output(example.mpi_shares     "varied items: 3 of 3 shares equal[^\n]*: 0 1024 1024\nequal items: 3 of 3 shares equal[^\n]*: 0 100000 100000\n"
    ${THRUST_EXT_MPIEXEC} -n 3 $<TARGET_FILE:mpi_shares>)
  # Open MPI would refuse to run as root, or on fewer than three cores, and does not free all it takes.
  set_property(TEST example.mpi_shares PROPERTY ENVIRONMENT
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    ASAN_OPTIONS=detect_leaks=0)
else()
  thrust_ext_skipped_test(example.mpi_shares "MPI was not found")
endif()

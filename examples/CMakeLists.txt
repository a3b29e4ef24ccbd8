set(examples demo expand_requests batch_requests standardize_columns softmax sort_planets
             sort_table particle_cells structs_and_columns graph chunked_stream)
foreach(example IN LISTS examples)
  thrust_ext_program(${example} ${example}.cu)
endforeach()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_FOUND)
  thrust_ext_program(mpi_shares mpi_shares.cu)
  target_link_libraries(mpi_shares PRIVATE MPI::MPI_CXX)
  set(THRUST_EXT_MPIEXEC ${MPIEXEC_EXECUTABLE} PARENT_SCOPE)
endif()

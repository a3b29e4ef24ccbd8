set(examples demo experts batch_requests graph_layer group_and_join breadth_first standardize_columns
             sort_planets particle_cells structs_and_columns chunked_stream sample_tokens)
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

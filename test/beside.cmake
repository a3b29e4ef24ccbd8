# The library beside other code. Nothing is optimised, so that its functions stay out of line and
# the loader can mix up the libraries' copies of them.
foreach(name IN ITEMS first second debug)
  add_library(beside_${name} SHARED beside/library.cu)
  target_link_libraries(beside_${name} PRIVATE thrust_ext_settings)
  target_compile_definitions(beside_${name} PRIVATE LIBRARY_WORKS=${name}_works)
  target_compile_options(beside_${name} PRIVATE -Xcompiler=-O0)
endforeach()
set_target_properties(beside_debug PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_compile_options(beside_debug PRIVATE -G)

thrust_ext_program(beside main.cu beside/main.cu)
target_link_libraries(beside PRIVATE beside_first beside_second beside_debug Catch2::Catch2)
thrust_ext_test(beside beside)

# Optimised units of one program: two for different architectures, and separable code that calls a
# function with many registers in another file.
foreach(name IN ITEMS older newer)
  add_library(unit_${name} OBJECT beside/unit.cu)
  target_link_libraries(unit_${name} PRIVATE thrust_ext_settings)
  target_compile_definitions(unit_${name} PRIVATE UNIT=${name})
  
endforeach()
set_target_properties(unit_older PROPERTIES CUDA_ARCHITECTURES "75-virtual;80-virtual")
thrust_ext_program(units beside/units.cu)
target_link_libraries(units PRIVATE unit_older unit_newer Catch2::Catch2WithMain)
thrust_ext_test(units.names units "*own kernels")
thrust_ext_test(units.gpu units "*on the GPU")

thrust_ext_program(separable main.cu beside/separable.cu beside/heavy.cu)
target_link_libraries(separable PRIVATE Catch2::Catch2)

set_target_properties(separable PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
thrust_ext_test(separable separable)

thrust_ext_program(exit_handler beside/exit_handler.cu)
thrust_ext_test(exit_handler exit_handler)

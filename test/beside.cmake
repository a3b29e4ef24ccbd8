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

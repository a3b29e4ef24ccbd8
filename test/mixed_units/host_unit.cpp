#include "use_library.h"

#include <thrust/device_vector.h>

#include <typeinfo>

std::vector<int> use_library_without_nvcc() {
  return use_library<thrust::device_vector<int>>();
}
const char* type_name_without_nvcc() {
  return typeid(thrust_ext::matrix_shape).name();
}

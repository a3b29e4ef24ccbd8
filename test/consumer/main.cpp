#include <thrust_ext/thrust_ext.h>

#include <vector>

#ifdef EXPECTED_MINOR_VERSION
static_assert(THRUST_MINOR_VERSION == EXPECTED_MINOR_VERSION);
#endif

int main() try {
  std::vector<int> sizes = {7, 6, 2, 2, 5};
  thrust_ext::wrap_scan(sizes.begin(), sizes.end(), sizes.begin(), 20);
  return sizes == std::vector<int>{7, 13, 15, 17, 5} ? 0 : 1;
} catch (const std::exception&) {
  return 1;
}

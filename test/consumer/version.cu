#include <thrust_ext/scratch_pool.h>

#ifdef EXPECTED_MINOR_VERSION
static_assert(THRUST_MINOR_VERSION == EXPECTED_MINOR_VERSION);
static_assert(CUB_MINOR_VERSION == EXPECTED_MINOR_VERSION);
#endif

#include <thrust_ext/range.h>

#ifdef EXPECTED_MINOR_VERSION
static_assert(THRUST_MINOR_VERSION == EXPECTED_MINOR_VERSION);
#endif

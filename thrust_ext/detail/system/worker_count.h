// How many threads a CPU system will really run at once.
#pragma once

#include <thrust_ext/detail/core/config.h>

#include <algorithm>
#include <type_traits>

#ifdef _OPENMP
#include <omp.h>
#include <thrust/system/omp/detail/execution_policy.h>
#endif

#if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_TBB || THRUST_HOST_SYSTEM == THRUST_HOST_SYSTEM_TBB
#define THRUST_EXT_HAS_TBB
#include <tbb/global_control.h>
#include <tbb/task_arena.h>
#include <thrust/system/tbb/detail/execution_policy.h>
#endif

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

template <class System>
int worker_count() {
#ifdef _OPENMP
  if (std::is_same_v<System, thrust::system::omp::tag> && omp_in_parallel() == 0) {
    return std::min(omp_get_max_threads(), omp_get_num_procs());
  }
#endif
#ifdef THRUST_EXT_HAS_TBB
  if (std::is_same_v<System, thrust::system::tbb::tag>) {
    using control = ::tbb::global_control;
    return static_cast<int>(
        std::min<std::size_t>(::tbb::this_task_arena::max_concurrency(),
                              control::active_value(control::max_allowed_parallelism)));
  }
#endif
  return 1;
}

}  // namespace detail
THRUST_EXT_NAMESPACE_END

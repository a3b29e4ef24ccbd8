// The whole library. Each header below also stands alone, and compiles faster.
#pragma once

#include <thrust_ext/broadcast_iterators.h>
#include <thrust_ext/broadcast_transform.h>
#include <thrust_ext/expand.h>
#include <thrust_ext/matrix_shape.h>
#include <thrust_ext/member_iterator.h>
#include <thrust_ext/nosync.h>
#include <thrust_ext/order.h>
#include <thrust_ext/permute.h>
#include <thrust_ext/pitched_iterator.h>
#include <thrust_ext/range.h>
#include <thrust_ext/reduce_matrix.h>
#include <thrust_ext/reduce_segments.h>
#include <thrust_ext/repeat_iterator.h>
#include <thrust_ext/scratch_pool.h>
#include <thrust_ext/segment_iterators.h>
#include <thrust_ext/segments.h>
#include <thrust_ext/sort.h>
#include <thrust_ext/status.h>
#include <thrust_ext/transpose_iterator.h>
#include <thrust_ext/wrap_rule.h>
#include <thrust_ext/wrap_scan.h>
#include <thrust_ext/wrap_segments.h>
#include <thrust_ext/zip.h>

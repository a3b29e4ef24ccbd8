// Mistakes that must not compile. misuse.cmake compiles each with its name defined, and expects the
// words in its comment from the first error.
#include <thrust_ext/thrust_ext.h>

#include <thrust/device_vector.h>

#include <memory>
#include <string>
#include <vector>

void misuse() {
  namespace ext = thrust_ext;
  std::vector<int> a(3);
  std::vector<float> f(3);
  const std::vector<int> fixed(3);
  [[maybe_unused]] std::vector<std::string> words(3);
  [[maybe_unused]] const auto runs = [&] { return ext::segments_from_counts(a.begin(), a.end()); };
  [[maybe_unused]] const auto shape = ext::row_major(1, 3);

#ifdef MISUSE_FLOAT_COUNTS  // must be integers
  ext::segments_from_counts(f.begin(), f.end());
#endif
#ifdef MISUSE_MAP_ARGUMENTS  // takes one value from each input
  ext::make_map_iterator([](int x) { return x; }, a.begin(), a.begin());
#endif
#ifdef MISUSE_FLOAT_GROUPS  // must be integers
  ext::group_by_ids(f.begin(), f.end(), 3, a.begin());
#endif
#ifdef MISUSE_FLOAT_EXPAND  // must be integers
  ext::expand(f.begin(), f.end(), a.begin(), a.begin(), a.end());
#endif
#ifdef MISUSE_FLOAT_INDICES  // must be integers
  ext::argsort(a.begin(), a.end(), f.begin());
#endif
#ifdef MISUSE_READ_ONLY_OUTPUT  // read-only
  ext::wrap_scan(a.begin(), a.end(), fixed.begin(), 5);
#endif
#ifdef MISUSE_READ_ONLY_DEVICE_OUTPUT  // read-only
  const thrust::device_vector<int> d(3);
  ext::expand(d.begin(), d.end(), d.begin(), d.begin(), d.end());
#endif
#ifdef MISUSE_READ_ONLY_COLUMN  // read-only
  ext::soa_sort_by_key(a.begin(), a.end(), ext::zip(f, fixed).begin());
#endif
#ifdef MISUSE_DIRECTION_COUNT  // exactly one direction for each key column
  ext::soa_sort(a.begin(), a.end(), ext::order_by(ext::ascending, ext::descending));
#endif
#ifdef MISUSE_RULE  // a rule is a number
  ext::wrap_scan(a.begin(), a.end(), a.begin(), std::plus<>{});
#endif
#ifdef MISUSE_ITEM_TYPE  // takes integers, float or double
  ext::wrap_scan(words.begin(), words.end(), words.begin(), 5);
#endif
#ifdef MISUSE_STATE_TYPE  // must be the input's value type
  ext::wrap_state<float> state;
  ext::wrap_scan(a.begin(), a.end(), a.begin(), 5, state);
#endif
#ifdef MISUSE_STATE_OF_SEGMENTS  // takes no wrap_state
  ext::wrap_state<int> state;
  ext::wrap_segments(a.begin(), a.end(), 5, state);
#endif
#ifdef MISUSE_PADDED_SCAN  // has no running sums
  ext::wrap_scan(a.begin(), a.end(), a.begin(), ext::wrap_padded(5));
#endif

#ifdef MISUSE_ZIP_AS_VALUES  // write .*zip....*begin
  ext::soa_sort_by_key(a.begin(), a.end(), ext::zip(f, words));
#endif
#ifdef MISUSE_ZIP_AS_KEYS  // write .*zip....*begin
  ext::sort_segments(ext::zip(a, f), ext::uniform_segments(3, 1));
#endif
#ifdef MISUSE_CONTAINER_AS_ITEMS  // write container.begin
  ext::reduce_segments(a, ext::uniform_segments(3, 1), f.begin());
#endif
#ifdef MISUSE_CONTAINER_AS_OUTPUT  // write container.begin
  ext::wrap_scan(a.begin(), a.end(), f, 5);
#endif
#ifdef MISUSE_CONTAINER_AS_VALUES  // write container.begin
  ext::make_repeat_iterator(a, 2);
#endif
#ifdef MISUSE_ITERATOR_IN_ZIP  // zip takes containers
  ext::zip(a, f.begin());
#endif
#ifdef MISUSE_MOVE_ONLY_COLUMN  // a column cannot be copied
  std::vector<std::unique_ptr<int>> owners(3);
  ext::soa_sort_by_key(a.begin(), a.end(), owners.begin());
#endif
#ifdef MISUSE_WRITE_TO_PADDED  // read-only
  thrust::copy(a.begin(), a.end(),
               ext::make_padded_iterator(f.begin(), ext::uniform_segments(3, 1), 1, 0));
#endif
#ifdef MISUSE_TWO_ARGUMENTS  // with three arguments
  ext::for_each_item(ext::uniform_segments(3, 1), [](long, long) {});
#endif
#ifdef MISUSE_ZIP_SUMMED  // need an operation of your own
  const auto rows = ext::zip(a, f);
  ext::reduce_segments(rows.begin(), ext::uniform_segments(3, 1), rows.begin());
#endif
#ifdef MISUSE_NO_INIT  // pass an init
  ext::reduce_segments(a.begin(), ext::uniform_segments(3, 1), a.begin(), cuda::maximum<>{});
#endif
#ifdef MISUSE_EMPTY_ZIP  // at least one container
  ext::zip();
#endif
#ifdef MISUSE_PITCHED_FANCY  // pointer or a contiguous iterator
  ext::make_pitched_iterator(a.rbegin(), shape, ext::pitch_bytes{12});
#endif
#ifdef MISUSE_CUDA_MIXED_MEMORY  // mixes host and device iterators
  thrust::device_vector<int> d(3);
  ext::wrap_scan(d.begin(), d.end(), a.data(), 5);
#endif
#ifdef MISUSE_CUDA_WITHOUT_NVCC  // need a CUDA compiler
  ext::wrap_scan(thrust::device_system_tag{}, a.begin(), a.end(), a.begin(), 5);
#endif
#ifdef MISUSE_CUDA_HOST_SEGMENTS  // another system's memory
  const auto on_host = runs();
  ext::reduce_segments(thrust::device_system_tag{}, a.data(), on_host, a.data());
#endif
#ifdef MISUSE_UNSIGNED_RANKS  // must be signed integers
  std::vector<unsigned> ranks(3);
  ext::argmax_segments(a.begin(), ext::uniform_segments(3, 1), ranks.begin());
#endif
#ifdef MISUSE_UNSIGNED_TOP  // must be signed integers
  std::vector<unsigned> positions(3);
  ext::top_k_segments(a.begin(), ext::uniform_segments(3, 1), 1, positions.begin());
#endif
#ifdef MISUSE_TEMPORARY_REF  // deleted
  runs().ref();
#endif
#ifdef MISUSE_TEMPORARY_REBASED  // deleted
  runs().rebased();
#endif
#ifdef MISUSE_TEMPORARY_PADDED  // deleted
  ext::make_padded_iterator(a.begin(), runs(), 1, 0);
#endif
#ifdef MISUSE_BARE_PITCH  // deleted
  ext::make_pitched_iterator(a.data(), shape, 12);
#endif
#ifdef MISUSE_TEMPORARY_ZIP  // deleted
  ext::zip(a, std::vector<int>(3));
#endif
#ifdef MISUSE_TEMPORARY_EXPAND  // deleted
  ext::make_expand_iterator(a.begin(), runs());
#endif
#ifdef MISUSE_TEMPORARY_EXPANDED  // deleted
  ext::expanded(a.begin(), runs());
#endif
#ifdef MISUSE_TEMPORARY_IDS  // deleted
  ext::make_segment_id_iterator(runs());
#endif
#ifdef MISUSE_TEMPORARY_RANKS  // deleted
  ext::make_segment_rank_iterator(runs());
#endif
#ifdef MISUSE_TEMPORARY_INTERVALS  // deleted
  ext::make_interval_iterator(a.begin(), a.begin(), runs());
#endif
#ifdef MISUSE_TEMPORARY_OFFSETS  // deleted
  runs().offsets();
#endif
#ifdef MISUSE_TEMPORARY_COUNTS  // deleted
  runs().counts();
#endif
}

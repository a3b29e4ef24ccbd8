// Names an eager call for profilers. Switched off, as CUB's ranges are, by CCCL_DISABLE_NVTX or
// NVTX_DISABLE.
#pragma once

#include <thrust_ext/detail/core/config.h>

#if defined(__CUDACC__) && __has_include(<nvtx3/nvToolsExt.h>) && !defined(CCCL_DISABLE_NVTX) && \
    !defined(NVTX_DISABLE)

#include <nvtx3/nvToolsExt.h>

THRUST_EXT_NAMESPACE_BEGIN
namespace detail {

class nvtx_range {
 public:
  explicit nvtx_range(const char* name) {
    nvtxEventAttributes_t attributes{};
    attributes.version = NVTX_VERSION;
    attributes.size = sizeof attributes;
    attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
    attributes.message.ascii = name;
    ::nvtxDomainRangePushEx(domain(), &attributes);
  }
  nvtx_range(const nvtx_range&) = delete;
  nvtx_range& operator=(const nvtx_range&) = delete;
  ~nvtx_range() { ::nvtxDomainRangePop(domain()); }

 private:
  static nvtxDomainHandle_t domain() {
    static auto* const handle = ::nvtxDomainCreateA("thrust_ext");
    return handle;
  }
};

}  // namespace detail
THRUST_EXT_NAMESPACE_END

#define THRUST_EXT_NVTX_RANGE() const detail::nvtx_range nvtx_range_of_call(__func__)
#else
#define THRUST_EXT_NVTX_RANGE() static_cast<void>(0)
#endif

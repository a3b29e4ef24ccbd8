// Listens to the library's NVTX ranges, as a profiler would.
#pragma once

#include <nvtx3/nvToolsExt.h>

#include <string>
#include <vector>

namespace test {

//! Each name as its range opens, and ")" as it closes.
inline thread_local std::vector<std::string> nvtx_events;
inline bool listens_to_nvtx = false;

namespace nvtx {

inline char our_domain;

inline nvtxDomainHandle_t create(const char* name) {
  return std::string(name) == "thrust_ext" ? reinterpret_cast<nvtxDomainHandle_t>(&our_domain)
                                           : nullptr;
}

inline int note(nvtxDomainHandle_t domain, const char* event) {
  if (domain != nullptr) {
    nvtx_events.emplace_back(event);
  }
  return 0;
}

inline int push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* attributes) {
  return note(domain, attributes->message.ascii);
}

inline int pop(nvtxDomainHandle_t domain) {
  return note(domain, ")");
}

inline int attach(NvtxGetExportTableFunc_t table_of) {
  NvtxFunctionTable slots = nullptr;
  unsigned size = 0;
  static_cast<const NvtxExportTableCallbacks*>(table_of(NVTX_ETID_CALLBACKS))
      ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &slots, &size);
  *slots[NVTX_CBID_CORE2_DomainCreateA] = reinterpret_cast<NvtxFunctionPointer>(create);
  *slots[NVTX_CBID_CORE2_DomainRangePushEx] = reinterpret_cast<NvtxFunctionPointer>(push);
  *slots[NVTX_CBID_CORE2_DomainRangePop] = reinterpret_cast<NvtxFunctionPointer>(pop);
  listens_to_nvtx = true;
  return 1;
}

// NVTX calls this on its first use, unless a real tool is attached.
inline const auto attached = InitializeInjectionNvtx2_fnptr = attach;

}  // namespace nvtx

}  // namespace test

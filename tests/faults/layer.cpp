#include "tests/faults/layer.hpp"

#include <CL/cl_layer.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <vector>

namespace clstress::faults {
namespace {

constexpr cl_uint kTableEntries = sizeof(cl_icd_dispatch) / sizeof(void*);

cl_icd_dispatch layer_table{};

// A misspelt name must not pass for a fault that the harness failed to find.
size_t row_or_abort(std::string_view name) {
  const auto rows = catalogue();
  const auto found = std::ranges::find(rows, name, &Fault::name);
  if (found == rows.end()) {
    std::fprintf(stderr, "CLSTRESS_FAULTS: unknown fault '%.*s'; see clstress-list-faults\n",
                 static_cast<int>(name.size()), name.data());
    std::abort();
  }
  return found - rows.begin();
}

void activate(std::string_view names) {
  std::vector<bool> selected(catalogue().size());
  while (!names.empty()) {
    const std::string_view name = names.substr(0, names.find(','));
    selected[row_or_abort(name)] = true;
    names.remove_prefix(std::min(names.size(), name.size() + 1));
  }
  // Backwards, because each hook goes to the front of its chain.
  for (size_t row = selected.size(); row-- > 0;) {
    if (selected[row]) registry().install(row, layer_table);
  }
}

void initialise(const cl_icd_dispatch& below, cl_uint entries) {
  std::memcpy(&driver, &below, entries * sizeof(void*));
  layer_table = driver;
  if (const char* names = std::getenv("CLSTRESS_FAULTS")) activate(names);
}

}  // namespace
}  // namespace clstress::faults

extern "C" {

[[gnu::visibility("default")]] cl_int CL_API_CALL clGetLayerInfo(cl_layer_info name,
                                                                 size_t capacity, void* value,
                                                                 size_t* size_ret) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value && capacity < sizeof version)) return CL_INVALID_VALUE;
  if (value) std::memcpy(value, &version, sizeof version);
  if (size_ret) *size_ret = sizeof version;
  return CL_SUCCESS;
}

[[gnu::visibility("default")]] cl_int CL_API_CALL clInitLayer(cl_uint entries,
                                                              const cl_icd_dispatch* below,
                                                              cl_uint* entries_ret,
                                                              const cl_icd_dispatch** table_ret) {
  using namespace clstress::faults;
  if (!below || !entries_ret || !table_ret) return CL_INVALID_VALUE;
  // Stacked on itself, the layer would take its own table for the driver's and recurse.
  static std::atomic_flag initialised;
  if (initialised.test_and_set()) return CL_INVALID_OPERATION;
  *entries_ret = std::min(entries, kTableEntries);
  initialise(*below, *entries_ret);
  *table_ret = &layer_table;
  return CL_SUCCESS;
}

}  // extern "C"

#include "core/schema/function.hpp"

namespace clstress {
namespace {

#define SYMBOL(name) \
  Symbol { #name, name }
constexpr std::array booleans{
    SYMBOL(CL_FALSE),
    SYMBOL(CL_TRUE),
};
constexpr std::array statuses{
    Symbol{"nothing", status_not_stored},
    SYMBOL(CL_SUCCESS),
    SYMBOL(CL_DEVICE_NOT_FOUND),
    SYMBOL(CL_DEVICE_NOT_AVAILABLE),
    SYMBOL(CL_COMPILER_NOT_AVAILABLE),
    SYMBOL(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    SYMBOL(CL_OUT_OF_RESOURCES),
    SYMBOL(CL_OUT_OF_HOST_MEMORY),
    SYMBOL(CL_PROFILING_INFO_NOT_AVAILABLE),
    SYMBOL(CL_MEM_COPY_OVERLAP),
    SYMBOL(CL_BUILD_PROGRAM_FAILURE),
    SYMBOL(CL_MAP_FAILURE),
    SYMBOL(CL_MISALIGNED_SUB_BUFFER_OFFSET),
    SYMBOL(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    SYMBOL(CL_INVALID_VALUE),
    SYMBOL(CL_INVALID_PLATFORM),
    SYMBOL(CL_INVALID_DEVICE),
    SYMBOL(CL_INVALID_CONTEXT),
    SYMBOL(CL_INVALID_QUEUE_PROPERTIES),
    SYMBOL(CL_INVALID_COMMAND_QUEUE),
    SYMBOL(CL_INVALID_HOST_PTR),
    SYMBOL(CL_INVALID_MEM_OBJECT),
    SYMBOL(CL_INVALID_BUILD_OPTIONS),
    SYMBOL(CL_INVALID_PROGRAM),
    SYMBOL(CL_INVALID_PROGRAM_EXECUTABLE),
    SYMBOL(CL_INVALID_KERNEL_NAME),
    SYMBOL(CL_INVALID_KERNEL),
    SYMBOL(CL_INVALID_ARG_INDEX),
    SYMBOL(CL_INVALID_ARG_VALUE),
    SYMBOL(CL_INVALID_ARG_SIZE),
    SYMBOL(CL_INVALID_KERNEL_ARGS),
    SYMBOL(CL_INVALID_WORK_DIMENSION),
    SYMBOL(CL_INVALID_WORK_GROUP_SIZE),
    SYMBOL(CL_INVALID_WORK_ITEM_SIZE),
    SYMBOL(CL_INVALID_GLOBAL_OFFSET),
    SYMBOL(CL_INVALID_EVENT_WAIT_LIST),
    SYMBOL(CL_INVALID_EVENT),
    SYMBOL(CL_INVALID_OPERATION),
    SYMBOL(CL_INVALID_BUFFER_SIZE),
    SYMBOL(CL_INVALID_GLOBAL_WORK_SIZE),
    SYMBOL(CL_INVALID_PROPERTY),
};
constexpr std::array execution_statuses{
    SYMBOL(CL_COMPLETE),
    SYMBOL(CL_RUNNING),
    SYMBOL(CL_SUBMITTED),
    SYMBOL(CL_QUEUED),
};
constexpr std::array mem_flag_bits{
    SYMBOL(CL_MEM_READ_WRITE),      SYMBOL(CL_MEM_WRITE_ONLY),     SYMBOL(CL_MEM_READ_ONLY),
    SYMBOL(CL_MEM_USE_HOST_PTR),    SYMBOL(CL_MEM_ALLOC_HOST_PTR), SYMBOL(CL_MEM_COPY_HOST_PTR),
    SYMBOL(CL_MEM_HOST_WRITE_ONLY), SYMBOL(CL_MEM_HOST_READ_ONLY), SYMBOL(CL_MEM_HOST_NO_ACCESS),
};
constexpr std::array map_flag_bits{
    SYMBOL(CL_MAP_READ),
    SYMBOL(CL_MAP_WRITE),
    SYMBOL(CL_MAP_WRITE_INVALIDATE_REGION),
};
constexpr std::array migration_flag_bits{
    SYMBOL(CL_MIGRATE_MEM_OBJECT_HOST),
    SYMBOL(CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED),
};
constexpr std::array queue_property_bits{
    SYMBOL(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE),
    SYMBOL(CL_QUEUE_PROFILING_ENABLE),
};
constexpr std::array command_types{
    SYMBOL(CL_COMMAND_NDRANGE_KERNEL),
    SYMBOL(CL_COMMAND_READ_BUFFER),
    SYMBOL(CL_COMMAND_WRITE_BUFFER),
    SYMBOL(CL_COMMAND_COPY_BUFFER),
    SYMBOL(CL_COMMAND_MAP_BUFFER),
    SYMBOL(CL_COMMAND_UNMAP_MEM_OBJECT),
    SYMBOL(CL_COMMAND_MARKER),
    SYMBOL(CL_COMMAND_READ_BUFFER_RECT),
    SYMBOL(CL_COMMAND_WRITE_BUFFER_RECT),
    SYMBOL(CL_COMMAND_COPY_BUFFER_RECT),
    SYMBOL(CL_COMMAND_USER),
    SYMBOL(CL_COMMAND_BARRIER),
    SYMBOL(CL_COMMAND_MIGRATE_MEM_OBJECTS),
    SYMBOL(CL_COMMAND_FILL_BUFFER),
};
constexpr std::array names{
    SYMBOL(CL_MEM_TYPE),
    SYMBOL(CL_MEM_FLAGS),
    SYMBOL(CL_MEM_SIZE),
    SYMBOL(CL_MEM_HOST_PTR),
    SYMBOL(CL_MEM_CONTEXT),
    SYMBOL(CL_MEM_ASSOCIATED_MEMOBJECT),
    SYMBOL(CL_MEM_OFFSET),
    SYMBOL(CL_MEM_OBJECT_BUFFER),
    SYMBOL(CL_EVENT_COMMAND_QUEUE),
    SYMBOL(CL_EVENT_COMMAND_TYPE),
    SYMBOL(CL_EVENT_COMMAND_EXECUTION_STATUS),
    SYMBOL(CL_EVENT_CONTEXT),
    SYMBOL(CL_QUEUE_CONTEXT),
    SYMBOL(CL_QUEUE_PROPERTIES),
    SYMBOL(CL_PROFILING_COMMAND_START),
    SYMBOL(CL_BUFFER_CREATE_TYPE_REGION),
};
#undef SYMBOL

}  // namespace

namespace symbols {
const Symbols boolean{booleans};
const Symbols status{statuses};
const Symbols execution_status{execution_statuses};
const Symbols mem_flags{mem_flag_bits, true};
const Symbols map_flags{map_flag_bits, true};
const Symbols migration_flags{migration_flag_bits, true};
const Symbols queue_properties{queue_property_bits, true};
const Symbols command_type{command_types};
const Symbols name{names};
}  // namespace symbols

std::string Symbols::spell(u64 value) const {
  std::string text;
  for (const Symbol& row : rows) {
    const auto known = static_cast<u64>(row.value);
    if (!bits && known == value) return std::string(row.name);
    if (bits && (value & known) != 0) {
      (text += text.empty() ? "" : " | ") += row.name;
      value &= ~known;
    }
  }
  if (text.empty()) return std::to_string(static_cast<std::int64_t>(value));
  return value == 0 ? text : text + " | " + std::to_string(value);
}

}  // namespace clstress

#include "tests/faults/catalogue.hpp"

#include "tests/faults/layer.hpp"

// Declares as well as calls, so that a new file in subjects/ costs one line here.
#define ADD_SUBJECT(add_faults) \
  void add_faults(Registry&);   \
  add_faults(faults)

namespace clstress::faults {

// Earlier faults see a call first. Those that crash, hang or refuse lead, so that they trigger on
// the application's own arguments and not on ones that a data fault has bent.
Registry collect_subjects() {
  Registry faults;
  ADD_SUBJECT(add_fatal_faults);
  ADD_SUBJECT(add_lifetime_faults);
  ADD_SUBJECT(add_locking_faults);
  ADD_SUBJECT(add_reaction_faults);
  ADD_SUBJECT(add_context_faults);
  ADD_SUBJECT(add_thread_faults);
  ADD_SUBJECT(add_device_faults);
  ADD_SUBJECT(add_svm_faults);
  ADD_SUBJECT(add_command_buffer_faults);
  ADD_SUBJECT(add_leak_faults);
  ADD_SUBJECT(add_validation_faults);
  ADD_SUBJECT(add_image_control_faults);
  ADD_SUBJECT(add_result_faults);
  ADD_SUBJECT(add_mapping_faults);
  ADD_SUBJECT(add_history_faults);
  ADD_SUBJECT(add_ordering_faults);
  ADD_SUBJECT(add_dependency_faults);
  ADD_SUBJECT(add_wait_list_faults);
  ADD_SUBJECT(add_transfer_faults);
  ADD_SUBJECT(add_fill_faults);
  ADD_SUBJECT(add_copy_faults);
  ADD_SUBJECT(add_rect_faults);
  ADD_SUBJECT(add_addressing_faults);
  ADD_SUBJECT(add_fast_path_faults);
  ADD_SUBJECT(add_storage_faults);
  ADD_SUBJECT(add_image_transfer_faults);
  ADD_SUBJECT(add_sampler_faults);
  ADD_SUBJECT(add_queue_faults);
  ADD_SUBJECT(add_program_faults);
  ADD_SUBJECT(add_argument_faults);
  ADD_SUBJECT(add_task_faults);
  ADD_SUBJECT(add_kernel_faults);
  ADD_SUBJECT(add_query_faults);
  ADD_SUBJECT(add_event_faults);
  ADD_SUBJECT(add_callback_faults);
  ADD_SUBJECT(add_reporting_faults);
  return faults;
}

const Registry& registry() {
  // Never destroyed: OpenCL calls and callbacks can arrive while the process exits.
  static const auto* const faults = new Registry(collect_subjects());
  return *faults;
}

std::span<const Fault> catalogue() { return registry().rows(); }

std::string_view to_string(Kind kind) {
  switch (kind) {
    case Kind::WrongData:
      return "wrong-data";
    case Kind::WrongStatus:
      return "wrong-status";
    case Kind::WrongOrder:
      return "wrong-order";
    case Kind::WrongTime:
      return "wrong-time";
    case Kind::Crash:
      return "crash";
    case Kind::Hang:
      return "hang";
    case Kind::Leak:
      return "leak";
  }
  return "unknown";
}

}  // namespace clstress::faults

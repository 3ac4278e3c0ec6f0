#include "core/api/kernel/report.hpp"

#include "core/api/kernel/kernel.hpp"

namespace clstress {
namespace {

struct Report : Handle {
  static constexpr const ObjectKind& object_kind = object::report;

  u64 size = 0;
  ReportCheck check;
};

void read_report(Model& m, Handle& object) {
  const auto& report = static_cast<const Report&>(object);
  if (report.check) {
    const Slot host = m.allocate(report.size, 0);
    m.read_own(report.slot, report.size, host);
    report.check(m, {Arg::slot, host});
    m.emit(step::Free{host});
  }
  m.release(object);
  m.live_memory -= report.size;
}

}  // namespace

Slot create_report(Model& m, u64 size) {
  m.need(need::allocation, size);
  const Slot zeros = m.allocate(size, 0);
  const Slot buffer = m.slot(object::report);
  m.emit(step::Store{zeros, {0, size, Content::data(Style::zeros, 0)}});
  m.call(CLSTRESS_API(clCreateBuffer),
         {Arg::context, {CL_MEM_COPY_HOST_PTR, symbols::mem_flags}, size, {Arg::slot, zeros}},
         buffer);
  m.emit(step::Free{zeros});
  return buffer;
}

void keep_report(Model& m, Slot buffer, u64 size, bool launched, ReportCheck check) {
  Report& report = m.define<Report>(0, buffer);
  report.size = size;
  if (launched) report.check = std::move(check);
  m.take_memory(size);
}

constinit const ObjectKind object::report{.name = "report",
                                          .c_type = "cl_mem ",
                                          .own_prefix = "report",
                                          .release = &CLSTRESS_API(clReleaseMemObject),
                                          .read_back = read_report};

}  // namespace clstress

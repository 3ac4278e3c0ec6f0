// A context of the case's own, which lasts until the next checkpoint.
#include "core/api/context/context.hpp"

#include "core/api/buffer/memory.hpp"
#include "core/api/context/checks.hpp"
#include "core/api/context/devices.hpp"
#include "core/api/object/object.hpp"
#include "core/api/program/program.hpp"

namespace clstress {
namespace {

constexpr Requirement only_device{&capability::sole_device, Requirement::at_least,
                                  "a context by type would take in its platform's other devices"};

constexpr ObjectKind property_list{
    .name = "property list", .c_type = "void *", .own_prefix = "properties"};

constexpr std::array context_names{
    CLSTRESS_SYMBOL(CL_CONTEXT_DEVICES),           CLSTRESS_SYMBOL(CL_CONTEXT_NUM_DEVICES),
    CLSTRESS_SYMBOL(CL_CONTEXT_PROPERTIES),        CLSTRESS_SYMBOL(CL_CONTEXT_PLATFORM),
    CLSTRESS_SYMBOL(CL_CONTEXT_INTEROP_USER_SYNC), CLSTRESS_SYMBOL(CL_DEVICE_TYPE_ALL)};
constexpr Symbols context_name{context_names};

struct ContextObject : Handle {
  static constexpr const ObjectKind& object_kind = object::context;

  ContextProperties properties = ContextProperties::none;
  Slot queue = 0;  // its main queue, until that is released
  std::vector<Slot> destructors;
  bool released_first = false;
  bool in_use = true;
  DevicePair devices;
  bool devices_first = false;
};

// The property that comes before the platform, or 0.
Arg first_property(ContextProperties properties, const Mistake& made = mistake::none) {
  // Not in a range that has been given to any vendor.
  constexpr u64 unknown = 0x0BAD;
  const u64 name = &made == &mistake::unknown_property          ? unknown
                   : &made == &mistake::property_twice          ? CL_CONTEXT_PLATFORM
                   : properties == ContextProperties::user_sync ? CL_CONTEXT_INTEROP_USER_SYNC
                                                                : 0;
  return {name, context_name};
}

void create_context(Model& m, const Op& op, Slot slot, const Mistake& made,
                    const DevicePair& devices = {}) {
  const auto properties = op.as<ContextProperties>(field::context_properties);
  const Slot list = properties != ContextProperties::none ? m.slot(property_list) : 0;
  if (list != 0) {
    m.emit(step::Allocate{list, 5 * sizeof(cl_context_properties), 0});
    m.check(CLSTRESS_CHECK(write_properties),
            {{Arg::slot, list}, first_property(properties, made)});
  }
  const bool stray_data = &made == &mistake::user_data;
  const Arg callback = stray_data ? Arg::null : CLSTRESS_ADDRESS_OF(note_shortage);
  const Arg data = stray_data ? Arg::scratch : Arg::null;
  if (op.as<ContextFrom>(field::context_from) == ContextFrom::type) {
    const u64 type = &made == &mistake::device_type ? 0 : CL_DEVICE_TYPE_ALL;
    m.call(CLSTRESS_API(clCreateContextFromType),
           {{Arg::slot, list}, {type, context_name}, callback, data}, slot, made);
  } else {
    m.call(CLSTRESS_API(clCreateContext),
           {{Arg::slot, list}, devices.count(), devices.list(m), callback, data}, slot, made);
  }
  if (list != 0) m.emit(step::Free{list});
}

void lower_context(Model& m, const Op& op) {
  const auto properties = op.as<ContextProperties>(field::context_properties);
  const bool listed = properties != ContextProperties::none;
  if (op.as<ContextFrom>(field::context_from) == ContextFrom::type) {
    Model::require(listed, "a context by type must name its platform");
    m.need(only_device);
    m.inject(mistake::device_type);
  }
  if (listed) {
    m.inject(mistake::unknown_property);
    m.inject(mistake::property_twice);
  }
  m.inject(mistake::user_data);
  const auto devices = op.as<Devices>(field::devices);
  Model::require(devices == Devices::chosen || (op[field::context_from] == 0 && !op.is_invalid()),
                 "a context of two devices is valid, and is not made by type");
  Model::require(op[field::devices_first] == 0 || are_sub_devices(devices),
                 "only sub-devices are released");
  const Mistake& made = m.mistake();
  const Id id = op.id(field::new_context);
  if (!m.flawless()) {
    create_context(m, op, m.slot(object::context, id), made);
    return;
  }
  if (op[field::destructors] != 0) m.need(need::version, 30);

  m.checkpoint();
  if (op.as<bool>(field::alone)) {
    leave_context(m);
    m.plan.leaves_worker = true;
  }
  ContextObject& context = m.define<ContextObject>(id, m.slot(object::context, id));
  context.properties = properties;
  context.released_first = op.as<bool>(field::released_first);
  context.devices = DevicePair(m, devices);
  context.devices_first = op.as<bool>(field::devices_first);
  m.context = {context.released_first, context.devices.second(), are_sub_devices(devices)};
  create_context(m, op, context.slot, made, context.devices);
  for (u64 n = op[field::destructors]; n > 0; --n) {
    m.call(CLSTRESS_API(clSetContextDestructorCallback),
           {{Arg::slot, context.slot},
            CLSTRESS_ADDRESS_OF(on_context_destroy),
            {Arg::slot, context.destructors.emplace_back(m.slot(object::callback))}});
  }
  context.queue = m.slot(object::queue);
  m.call(CLSTRESS_API(clCreateCommandQueue), {{Arg::slot, context.slot}, Arg::device, 0},
         context.queue);
  m.emit(step::Enter{context.slot, context.queue});
}

void query_context(Model& m, const Op& op, Handle& object) {
  const auto& context = static_cast<const ContextObject&>(object);
  const Queries queries{CLSTRESS_API(clGetContextInfo), CLSTRESS_CHECK(expect_context_answer),
                        context_name};
  switch (op.as<Question>(field::what)) {
    case Question::device:
      if (context.devices.count() > 1) {
        Model::require(!op.is_invalid(), "that question is asked only in a valid way");
        return m.check(CLSTRESS_CHECK(expect_context_devices),
                       {{Arg::slot, context.slot}, context.devices.list(m)});
      }
      return queries.expect(m, context, CL_CONTEXT_DEVICES, sizeof(void*), Arg::device);
    case Question::device_count:
      return queries.expect(m, context, CL_CONTEXT_NUM_DEVICES, sizeof(cl_uint),
                            context.devices.count());
    case Question::property_list: {
      Model::require(!op.is_invalid(), "that question is asked only in a valid way");
      return m.check(CLSTRESS_CHECK(expect_context_properties),
                     {{Arg::slot, context.slot},
                      context.properties != ContextProperties::none ? 1U : 0U,
                      first_property(context.properties)});
    }
    default:
      throw Illegal{no_such_question};
  }
}

// Their queues keep them alive, and the main one has yet to read everything back.
void release_devices_early(Model& m, Handle& object) {
  auto& context = static_cast<ContextObject&>(object);
  if (context.devices_first) context.devices.give_up(m);
}

void stop_using(Model& m, Handle& object) {
  auto& context = static_cast<ContextObject&>(object);
  context.in_use = false;
  leave_context(m);
  while (context.released_first && context.references > 0) m.release(context);
}

void before_context_release(Model& m, Handle& object) {
  auto& context = static_cast<ContextObject&>(object);
  if (context.references > 1) return;
  Model::require(!context.in_use, "only the end of the case drops a context's last reference");
  if (!context.released_first) m.release(std::exchange(context.queue, 0));
  expect_no_destructor_yet(m, context.destructors);
}

void after_context_release(Model& m, Handle& object) {
  auto& context = static_cast<ContextObject&>(object);
  if (context.queue != 0) {
    expect_no_destructor_yet(m, context.destructors);
    m.release(context.queue);
  }
  // Any object that the driver keeps for itself keeps the context too.
  await_destructors(m, context.destructors, true);
  context.devices.give_up(m);
  m.emit(step::Enter{});
}

constexpr auto context_fields = field_list(
    field::new_context, field::context_from, field::context_properties, field::destructors,
    field::released_first, field::alone, field::devices, field::devices_first, field::invalid);

}  // namespace

void leave_context(Model& m) {
  release_stock_programs(m);
  m.emit(step::Leave{});
}

constinit const ObjectKind object::context{.name = "context",
                                           .c_type = "cl_context ",
                                           .prefix = "c",
                                           .own_prefix = "other",
                                           .retain = &CLSTRESS_API(clRetainContext),
                                           .release = &CLSTRESS_API(clReleaseContext),
                                           .before_release = before_context_release,
                                           .query = query_context,
                                           .settle = release_devices_early,
                                           .at_rest = stop_using,
                                           .after_release = after_context_release};

constinit const OpKind op::context = checked({"context", 9100, context_fields, lower_context});

}  // namespace clstress

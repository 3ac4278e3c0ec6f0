#pragma once

#include "core/model/model.hpp"

// The lifetimes of contexts and of the process, and the memory that a driver keeps.
namespace clstress {

namespace op {
extern const OpKind context, query_device, exit, watch_memory;
}

enum class ContextFrom : u8 { device, type };
enum class ContextProperties : u8 { none, platform, user_sync };
enum class Devices : u8 { chosen, equally, by_counts, platform };

namespace choices {
inline constexpr auto devices = words("chosen", "equally", "by-counts", "platform");
inline constexpr auto context_from = words("device", "type");
inline constexpr auto context_properties = words("none", "platform", "user-sync");
}  // namespace choices

namespace field {
inline constexpr Field new_context = definition_field("id", object::context);
inline constexpr Field context_from = choice_field("from", choices::context_from);
inline constexpr Field context_properties = choice_field("properties", choices::context_properties);
inline constexpr Field destructors = setting_field("destructors", 0, 4);
inline constexpr Field released_first = flag_field("released-first");
inline constexpr Field alone = flag_field("alone");
inline constexpr Field devices = choice_field("devices", choices::devices);
inline constexpr Field devices_first = flag_field("devices-released-first");
inline constexpr Field keeps_context = flag_field("keeps-context");
extern const Field device_question;
}  // namespace field

namespace mistake {
inline constexpr Mistake unknown_property =
    harmless("unknown-property", CL_INVALID_PROPERTY, "a property that does not exist");
inline constexpr Mistake property_twice =
    harmless("property-twice", CL_INVALID_PROPERTY, "a property that is given twice");
// No device has such a type, either.
inline constexpr Mistake device_type{
    "device-type", {CL_INVALID_DEVICE_TYPE, CL_DEVICE_NOT_FOUND}, "a device type of zero"};
}  // namespace mistake

namespace capability {
extern const Capability sole_device, twin_device, partitions_equally, partitions_by_counts;
extern const Capability two_devices;  // in any of those ways
}  // namespace capability

namespace need {
inline constexpr Requirement company{
    &capability::two_devices, Requirement::at_least,
    "it has no sub-devices, no second CPU is like it, and no second --device is given"};
}  // namespace need

// Releases all that the worker keeps in the context in use.
void leave_context(Model& m);

}  // namespace clstress

#include "core/api/buffer/buffer.hpp"
#include "core/api/buffer/checks.hpp"
#include "core/api/buffer/simpler.hpp"
#include "core/api/families.hpp"
#include "embedded/api/buffer/checks.hpp.hpp"

namespace clstress {

constinit const Capability capability::base_alignment{"base_alignment",
                                                      CLSTRESS_MEASURE(origin_alignment()), 128};

constinit const Capability capability::wide_patterns = flag_capability(
    "wide_patterns", CLSTRESS_MEASURE(has_int64() || limit(CL_DEVICE_DOUBLE_FP_CONFIG, 0)), true);

constinit const Family family::buffer{
    .operations = {&op::buffer, &op::sub_buffer, &op::on_destroy, &op::fill, &op::write, &op::read,
                   &op::copy, &op::migrate, &op::map, &op::unmap, &op::write_rect, &op::read_rect,
                   &op::copy_rect},
    .objects = {&object::mapping, &object::buffer},
    .mistakes = {&mistake::zero_size, &mistake::too_large, &mistake::alignment,
                 &mistake::pattern_size, &mistake::origin, &mistake::overlap,
                 &mistake::unequal_pitches, &mistake::wider_access, &mistake::nested,
                 &mistake::host_pointer, &mistake::foreign_pointer, &mistake::overlapping_maps},
    .capabilities = {&capability::base_alignment, &capability::wide_patterns},
    .simpler_forms = {{Pass::structural, pass::mend_invalid_calls},
                      {Pass::structural, pass::use_simpler_commands},
                      {Pass::structural, pass::settle_at_creation},
                      {Pass::joint, pass::simplify_rectangles}},
    .theories = {theory::final_copy_is_wrong},
    .checks = embedded::api_buffer_checks_hpp};

}  // namespace clstress

// Creating samplers, and asking about them.
#include "core/api/image/checks.hpp"
#include "core/api/image/image.hpp"
#include "core/api/object/object.hpp"

namespace clstress {
namespace {

// The modes are in the order of Addressing and of Filter, each followed by a number that is none.
constexpr u64 first_addressing = CL_ADDRESS_NONE;
constexpr u64 first_filter = CL_FILTER_NEAREST;
static_assert(CL_ADDRESS_CLAMP_TO_EDGE == first_addressing + 1 &&
              CL_ADDRESS_CLAMP == first_addressing + 2 &&
              CL_ADDRESS_MIRRORED_REPEAT == first_addressing + 4 &&
              CL_FILTER_LINEAR == first_filter + 1);

// The queries come first, in the order of their field.
constexpr std::array sampler_rows{CLSTRESS_SYMBOL(CL_SAMPLER_CONTEXT),
                                  CLSTRESS_SYMBOL(CL_SAMPLER_ADDRESSING_MODE),
                                  CLSTRESS_SYMBOL(CL_SAMPLER_FILTER_MODE),
                                  CLSTRESS_SYMBOL(CL_SAMPLER_NORMALIZED_COORDS),
                                  CLSTRESS_SYMBOL(CL_ADDRESS_NONE),
                                  CLSTRESS_SYMBOL(CL_ADDRESS_CLAMP_TO_EDGE),
                                  CLSTRESS_SYMBOL(CL_ADDRESS_CLAMP),
                                  CLSTRESS_SYMBOL(CL_ADDRESS_REPEAT),
                                  CLSTRESS_SYMBOL(CL_ADDRESS_MIRRORED_REPEAT),
                                  CLSTRESS_SYMBOL(CL_FILTER_NEAREST),
                                  CLSTRESS_SYMBOL(CL_FILTER_LINEAR)};
constexpr Symbols sampler_symbols{sampler_rows};

Arg addressing_argument(Addressing mode) {
  return {first_addressing + static_cast<u64>(mode), sampler_symbols};
}
Arg filter_argument(Filter mode) {
  return {first_filter + static_cast<u64>(mode), sampler_symbols};
}

void lower_sampler(Model& m, const Op& op) {
  const auto addressing = op.as<Addressing>(field::addressing);
  const auto filter = op.as<Filter>(field::filter);
  const u64 normalised = op[field::normalised];
  const bool repeats =
      addressing == Addressing::repeat || addressing == Addressing::mirrored_repeat;
  Model::require(!repeats || normalised != 0,
                 "a sampler that repeats may or may not be refused unless it is normalised");
  m.flaw(mistake::flags, addressing == Addressing::unknown || filter == Filter::unknown);
  m.need(need::images);
  const Mistake& made = m.mistake();

  const Id id = op.id(field::new_sampler);
  const Slot slot = m.slot(object::sampler, id);
  if (op.as<bool>(field::sampler_properties)) {
    m.need(need::version, 20);
    // What is the default is left out.
    std::vector<u64> properties;
    if (normalised == 0) properties = {CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE};
    if (addressing != Addressing::clamp)
      properties.insert(properties.end(),
                        {CL_SAMPLER_ADDRESSING_MODE, addressing_argument(addressing).value});
    if (filter != Filter::nearest)
      properties.insert(properties.end(), {CL_SAMPLER_FILTER_MODE, filter_argument(filter).value});
    properties.push_back(0);
    m.call(CLSTRESS_API(clCreateSamplerWithProperties),
           {Arg::context, m.array(Arg::sizes, properties)}, slot, made);
  } else {
    m.call(CLSTRESS_API(clCreateSampler),
           {Arg::context, normalised, addressing_argument(addressing), filter_argument(filter)},
           slot, made);
  }
  if (!m.flawless()) return;
  Sampler& sampler = m.define<Sampler>(id, slot);
  sampler.addressing = addressing;
  sampler.filter = filter;
  sampler.normalised = normalised != 0;
}

void lower_query_sampler(Model& m, const Op& op) {
  const Sampler& sampler = m.get<Sampler>(op.id(field::of_sampler));
  const u64 question = op[field::sampler_question];
  const std::array<Arg, 4> answers{Arg::context, addressing_argument(sampler.addressing),
                                   filter_argument(sampler.filter), sampler.normalised ? 1 : 0};
  Queries{CLSTRESS_API(clGetSamplerInfo), CLSTRESS_CHECK(expect_sampler_answer), sampler_symbols}
      .expect(m, sampler, static_cast<u32>(sampler_rows[question].value),
              question == 0 ? sizeof(cl_context) : sizeof(cl_uint), answers[question]);
}

constexpr auto sampler_fields =
    field_list(field::new_sampler, field::addressing, field::filter, field::normalised,
               field::sampler_properties, field::invalid);
constexpr auto query_sampler_fields =
    field_list(field::of_sampler, field::sampler_question, field::invalid);

}  // namespace

constinit const ObjectKind object::sampler{.name = "sampler",
                                           .c_type = "cl_sampler ",
                                           .prefix = "s",
                                           .retain = &CLSTRESS_API(clRetainSampler),
                                           .release = &CLSTRESS_API(clReleaseSampler)};

constinit const OpKind op::sampler = checked({"sampler", 4400, sampler_fields, lower_sampler});
constinit const OpKind op::query_sampler =
    checked({"query-sampler", 8300, query_sampler_fields, lower_query_sampler});

}  // namespace clstress

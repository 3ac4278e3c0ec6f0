// The generators of shared virtual memory.
#include "core/api/svm/svm.hpp"

#include <bit>

#include "core/api/event/event.hpp"
#include "props/typed_launch.hpp"

namespace clstress {
namespace {

// On a GPU it is pinned on the host as well.
constexpr u64 largest_device_svm = 280 * KiB;

bool propose_svm(Composer& composer, Op& op) {
  Draw& draw = composer.draw;
  const DeviceInfo& device = composer.device;
  const u64 cap = std::min({composer.swarm.size_cap, composer.builder.room() / 2 + 1,
                            device.has(capability::cpu) ? max_u64 : largest_device_svm});
  const auto weight = [&](std::size_t grain, u32 share) {
    return device.has(capability::svm[grain]) ? share : 0;
  };
  const auto grain =
      static_cast<Grain>(draw.weighted({6, weight(1, 4), weight(2, 1), 1 + weight(3, 2)}));
  op.set(field::new_svm, composer.builder.new_id())
      .set(field::size, draw.edge(draw.one_in(4) ? 1 : (cap + 3) / 4, cap))
      .set(field::grain, grain);
  if (grain == Grain::system) {
    if (draw.one_in(2)) op.set(field::skew, draw.skew(128));
    return true;
  }
  op.set(field::skew, 0);
  if (draw.one_in(3)) op.set(field::alignment, composer.builder.pattern_size());
  if (draw.percent(composer.swarm.odds.flags)) op.set(field::access, draw.between(1, 3));
  return true;
}

void give_svm_contents(Composer& composer, const Op& op) {
  const bool by_host = op.as<Grain>(field::grain) != Grain::coarse && composer.draw.one_in(2);
  Op first(by_host ? op::svm_store : op::svm_write,
           {{field::svm, op[field::new_svm]}, {field::size, op[field::size]}});
  composer.place(composer.builder.with_data(first, Style::noise));
}

void ensure_svm(Composer& composer) {
  if (composer.pick<Svm>() == nullptr) composer.step(op::svm);
}

// Whether the device can make that call on it.
bool suits_svm(Composer& composer, const Op& op, const Svm& svm, bool writing) {
  const bool plain_will_do =
      op.is(op::svm_write) || op.is(op::svm_read) || op.is(op::svm_copy) || !is_command(*op.kind);
  const bool launch = generator_of(*op.kind)->launches();
  return (op.is(op::svm_map) || is_unmapped(composer.model, svm, writing)) &&
         (svm.grain != Grain::system || plain_will_do || composer.device.has(capability::svm[3])) &&
         (is_command(*op.kind) || svm.grain != Grain::coarse) &&
         (!launch || (svm.flags & (writing ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY)) == 0);
}

// As pick_buffers() does for buffers.
std::pair<const Svm*, const Svm*> pick_svm(Composer& composer, Op& op) {
  const bool writes = op.kind->target.object != nullptr;
  const Svm* dst =
      composer.pick<Svm>([&](const Svm& one) { return suits_svm(composer, op, one, writes); });
  const Svm* src = dst;
  if (dst != nullptr && op.has(field::src_svm)) {
    src = pick_source<Svm>(composer, *dst, [&](const Svm& one) {
      return suits_svm(composer, op, one, false) && (&one != dst || !op.is(op::svm_kernel_follow));
    });
  }
  if (src != nullptr) set_operands(op, *dst, *src);
  return {src, dst};
}

bool propose_svm_range(Composer& composer, Op& op) {
  const Svm* svm = pick_svm(composer, op).first;
  if (svm == nullptr || (op.is(op::svm_map) && !draw_mapping(composer, op, *svm))) return false;
  const u64 skew = composer.model.storage(*svm).skew | 128;
  op.set_if_present(&field::pattern, std::min({composer.builder.pattern_size(),
                                               std::bit_floor(svm->size), skew & -skew}));
  const Extent extent = composer.draw.extent(svm->size, op.unit());
  op.set(field::offset, extent.offset).set(field::size, extent.size);
  return true;
}

bool propose_svm_copy(Composer& composer, Op& op) {
  const auto [src, dst] = pick_svm(composer, op);
  if (src == nullptr || !shape_copy(composer, op, *src, *dst)) return false;
  // Each byte has a work-group of its own.
  if (op.is(op::svm_kernel_follow)) op.set(field::size, std::min(op[field::size], 4 * KiB));
  return true;
}

bool propose_svm_typed(Composer& composer, Op& op) {
  const auto [src, dst] = pick_svm(composer, op);
  op.set(field::interior, composer.draw.one_in(2));
  return src != nullptr && shape_typed(composer, op, *src, *dst);
}

void maybe_with_another(Composer& composer, Op& op) {
  const Svm* other = composer.pick<Svm>([&](const Svm& one) { return one.id != op[field::svm]; });
  if (other != nullptr && composer.draw.one_in(3)) op.set(field::also_svm, other->id);
}

bool propose_svm_migrate(Composer& composer, Op& op) {
  if (composer.device[capability::version] < 21 || !propose_svm_range(composer, op)) return false;
  op.set(field::to, composer.draw.weighted({5, 5, 1, 1}))
      .set(field::migrated_sizes, composer.draw.weighted({3, 1, 1}));
  if (op[field::migrated_sizes] != 0) op.set(field::size, 1);
  maybe_with_another(composer, op);
  return true;
}

bool propose_svm_free(Composer& composer, Op& op) {
  const Svm* svm = pick_svm(composer, op).first;
  if (svm == nullptr) return false;
  op.set(field::by_callback, svm->grain == Grain::system || composer.draw.one_in(2));
  maybe_with_another(composer, op);
  return true;
}

// Often not, since the host may use bytes of fine-grained memory that no command does.
void maybe_wait_for_svm(Composer& composer) {
  ensure_svm(composer);
  if (composer.model.held.empty() && composer.draw.percent(60)) finish_queues(composer);
}

bool propose_on_allocation(Composer& composer, Op& op) {
  const Svm* svm = composer.pick<Svm>([](const Svm& one) { return one.grain != Grain::system; });
  if (svm == nullptr) return false;
  op.set(field::svm, svm->id);
  if (!op.is(op::svm_buffer)) return true;
  op.set(field::new_buffer, composer.builder.new_id())
      .set(field::size, composer.draw.one_in(3) ? composer.draw.edge(1, svm->size) : svm->size);
  draw_access(composer, op, composer.swarm.odds.flags);
  return true;
}

bool propose_query_svm(Composer& composer, Op& op) {
  const bool any = composer.draw.one_in(4);
  const Buffer* buffer = composer.pick<Buffer>(
      [&](const Buffer& one) { return any || composer.model.storage(one).shared; });
  if (buffer != nullptr) op.set(field::buffer, buffer->id);
  return buffer != nullptr;
}

void create_svm(Composer& composer) {
  if (!composer.swarm.has(op::svm)) return;
  for (u64 n = composer.draw.between(1, 3); n > 0; --n) composer.step(op::svm);
}

void build_svm(Builder& builder) {
  Composer composer(builder);
  composer.swarm.lean_to(generators::svm, composer.device);
  composer.set_scene();
  for (u64 n = builder.draw.between(2, composer.swarm.size_cap > MiB ? 6 : 20); n > 0; --n)
    composer.step(composer.pick_kind());
  composer.inspect();
}

constexpr Generator on_svm(const OpKind& kind, u32 weight, bool (*propose)(Composer&, Op&),
                           u32 fallibility = 0, void (*prepare)(Composer&) = ensure_svm) {
  return {.kind = &kind,
          .weight = weight,
          .percent_on = 65,
          .propose = propose,
          .prepare = prepare,
          .only_with = &op::svm,
          .needs = capability::svm.data(),
          .fallibility = fallibility};
}

constexpr Generator launching(Generator generator, bool (*is_compiled)(const Op&, const Field&)) {
  generator.is_compiled = is_compiled;
  return generator;
}

}  // namespace

constinit const Generators generators::svm{
    .operations =
        {
            {.kind = &op::svm,
             .weight = 2,
             .percent_on = 12,
             .propose = propose_svm,
             .follow_up = give_svm_contents,
             .needs = capability::svm.data(),
             .fallibility = 1,
             .injections = {{&mistake::flags}, {&mistake::too_large, past_the_allocation_limit}}},
            on_svm(op::svm_fill, 8, propose_svm_range, 1),
            on_svm(op::svm_write, 8, propose_svm_range, 1),
            on_svm(op::svm_read, 8, propose_svm_range),
            on_svm(op::svm_copy, 8, propose_svm_copy, 1),
            {.kind = &op::svm_map,
             .weight = 8,
             .percent_on = 65,
             .propose = propose_svm_range,
             .prepare = ensure_svm,
             .follow_up = unmap_soon,
             .only_with = &op::svm,
             .needs = capability::svm.data(),
             .fallibility = 1},
            {.kind = &op::svm_migrate,
             .weight = 4,
             .percent_on = 50,
             .propose = propose_svm_migrate,
             .prepare = ensure_svm,
             .only_with = &op::svm,
             .needs = capability::svm.data(),
             .fallibility = 1,
             .injections = {{&mistake::zero_extent}}},
            {.kind = &op::svm_free,
             .weight = 2,
             .percent_on = 65,
             .propose = propose_svm_free,
             .prepare = ensure_svm,
             .only_with = &op::svm,
             .needs = capability::svm.data(),
             .injections = {{&mistake::zero_extent}}},
            on_svm(op::svm_release, 1, propose_on_allocation, 0, maybe_wait_for_svm),
            on_svm(op::svm_buffer, 3, propose_on_allocation, 1, maybe_wait_for_svm),
            on_svm(op::svm_store, 4, propose_svm_range, 0, maybe_wait_for_svm),
            on_svm(op::svm_load, 4, propose_svm_range, 0, maybe_wait_for_svm),
            on_svm(op::query_svm, 2, propose_query_svm),
            launching(on_svm(op::svm_kernel_store, 6, propose_svm_typed), typed_is_compiled),
            launching(on_svm(op::svm_kernel_copy, 6, propose_svm_typed), typed_is_compiled),
            launching(on_svm(op::svm_kernel_follow, 3, propose_svm_copy), never_compiled),
        },
    .properties = {{"svm", 3, {{need::svm.data()}}, build_svm}},
    .set_scene = create_svm};

}  // namespace clstress

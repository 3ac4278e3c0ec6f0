// The commands that move, fill and map shared virtual memory, and the host's own use of it.
#include <bit>

#include "core/api/buffer/memory.hpp"
#include "core/api/svm/checks.hpp"
#include "core/api/svm/svm.hpp"
#include "core/model/host_transfer.hpp"

namespace clstress {
namespace {

Region range_of(const Op& op, const Svm& svm) {
  return range_in(svm, op[field::offset], op[field::size]);
}

void lower_svm_transfer(Model& m, const Op& op, HostTransfer::Direction direction) {
  Command command(m, op, CL_COMMAND_SVM_MEMCPY);
  const Region region = range_of(op, m.get<Svm>(op.id(field::svm)));
  const u64 size = op[field::size];
  m.flaw(mistake::empty, size == 0);
  HostTransfer host(m, op, command, direction, region, Rect::line(0, size));
  const bool reads = direction == HostTransfer::read;
  host.enqueue(CLSTRESS_API(clEnqueueSVMMemcpy),
               {host.blocking(), reads ? host.pointer() : pointer_to(region),
                reads ? pointer_to(region) : host.pointer(), size});
}

void lower_svm_write(Model& m, const Op& op) { lower_svm_transfer(m, op, HostTransfer::write); }
void lower_svm_read(Model& m, const Op& op) { lower_svm_transfer(m, op, HostTransfer::read); }

void lower_svm_copy(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_SVM_MEMCPY);
  const u64 size = op[field::size];
  const auto side = [&](const Field& svm, const Field& offset) {
    const bool is_recorded = op[field::into] != 0;
    return range_in(is_recorded ? shared_with_device(m, op, svm) : m.get<Svm>(op.id(svm)),
                    op[offset], size);
  };
  const Region from = side(field::src_svm, field::src_offset);
  const Region to = side(field::dst_svm, field::dst_offset);
  const auto [low, high] = std::minmax({from.rect.begin(), to.rect.begin()});
  relate(m, *from.memory, *to.memory);
  m.flaw(mistake::empty, size == 0);
  m.flaw(mistake::overlap, from.memory == to.memory && high - low < std::max<u64>(size, 1));
  command.does(Effect::copy(from, to));
  const bool blocking = op.as<bool>(field::blocking);
  if (command.enqueue(
          CLSTRESS_API(clEnqueueSVMMemcpy),
          {command.blocks(blocking), m.inject(mistake::null_pointer) ? Arg::null : pointer_to(to),
           pointer_to(from), size}) &&
      blocking)
    m.observe(command.past());
}

void lower_svm_fill(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_SVM_MEMFILL);
  const Region region = range_of(op, shared_with_device(m, op, field::svm));
  const u64 pattern = op[field::pattern];
  const Content content = judge_pattern(m, op);
  Model::require(!std::has_single_bit(pattern) || pattern > 128 ||
                     m.storage(*region.memory).skew % pattern == 0,
                 "the allocation may not be aligned for the pattern");
  command.does(Effect::store(region, content));
  command.enqueue(CLSTRESS_API(clEnqueueSVMMemFill),
                  {pointer_to(region), m.bytes(content, op.unit()), pattern, op[field::size]});
}

void lower_svm_map(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_SVM_MAP);
  const Svm& svm = shared_with_device(m, op, field::svm);
  const Region region = range_of(op, svm);
  // An unmap names only the pointer.
  for (const Id id : m.storage(svm).mappings) {
    const Mapping& other = *m.find<Mapping>(id);
    Model::require(other.memory == svm.id && other.offset != region.rect.begin(),
                   "the same pointer, or a buffer over the allocation, is mapped already");
  }
  Model::require(&op.mistake() != &mistake::overlapping_maps,
                 "no error is specified for overlapping maps of SVM");
  m.flaw(mistake::zero_extent, op[field::size] == 0);
  const Arg flags = declare_map(m, op, command, region);
  command.tolerate({});
  const Slot pointer = m.slot(object::mapping, op.id(field::new_mapping));
  if (!command.enqueue(
          CLSTRESS_API(clEnqueueSVMMap),
          {command.blocks(op.as<bool>(field::blocking)), flags,
           m.inject(mistake::null_pointer) ? Arg::null : pointer_to(region), op[field::size]}))
    return;
  m.call(CLSTRESS_CHECK(mapped_svm), {pointer_to(region)}, pointer);
  open_mapping(m, op, command, pointer, region);
}

void lower_svm_migrate(Model& m, const Op& op) {
  Command command(m, op, CL_COMMAND_SVM_MIGRATE_MEM);
  const Svm& svm = m.get<Svm>(op.id(field::svm));
  const auto form = op.as<MigratedSizes>(field::migrated_sizes);
  const u64 offset = op[field::offset];
  const u64 size = op[field::size];
  Model::require(offset < svm.size && size > 0 && size <= max_case_memory &&
                     (form == MigratedSizes::given || size == 1),
                 "it starts inside the allocation, and has a size of 1 unless the sizes are given");
  m.flaw(mistake::range, size > svm.size - offset);
  m.need(need::version, 21);
  std::vector<const Svm*> list{&svm};
  std::vector<u64> pointers{svm.slot, offset};
  std::vector<u64> sizes{form == MigratedSizes::given ? size : 0};
  if (op[field::also_svm] != 0) {
    const Svm& other = m.get<Svm>(op.id(field::also_svm));
    Model::require(&other != &svm, "it lists one allocation twice");
    list.push_back(&other);
    pointers.append_range(std::array<u64, 2>{other.slot, 0});
    sizes.push_back(form == MigratedSizes::given ? other.size : 0);
  }
  const u64 flags = m.flags(migrate_choices[op[field::to]]);
  for (const Svm* one : list) {
    Model::require(one->grain != Grain::system, "only what clSVMAlloc has given can be migrated");
    command.moves(*one);
    // A driver may migrate whole pages, or the whole allocation.
    if ((flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0)
      command.also(Effect::discard(Region::whole(*one)));
  }
  command.enqueue(CLSTRESS_API(clEnqueueSVMMigrateMem),
                  {m.inject(mistake::zero_extent) ? 0 : sizes.size(),
                   m.inject(mistake::null_pointer) ? Arg::null : m.array(Arg::pointers, pointers),
                   form == MigratedSizes::null ? Arg::null : m.array(Arg::sizes, sizes),
                   {flags, symbols::migration_flags}});
}

Region range_for_host(Model& m, const Op& op, bool writing) {
  const Svm& svm = m.get<Svm>(op.id(field::svm));
  const Region region = range_of(op, svm);
  Model::require(svm.grain != Grain::coarse && op[field::size] > 0,
                 "with no mapping, the host may use only fine-grained SVM, and at least a byte");
  Model::require(m.storage(svm).mappings.empty(), "the allocation is mapped");
  require_host_access(m, region, writing);
  return region;
}

void lower_svm_store(Model& m, const Op& op) {
  const Region region = range_for_host(m, op, true);
  m.emit(step::Store{region.memory->slot, {op[field::offset], op[field::size], data_of(op)}});
  Effect::store(region, data_of(op)).apply(m);
}

void lower_svm_load(Model& m, const Op& op) {
  const Memory& svm = *range_for_host(m, op, false).memory;
  std::vector<Piece> pieces;
  m.read(svm, op[field::offset], op[field::size], op[field::offset], pieces);
  m.expect(m.expectation(svm.slot, pieces, svm, 0));
}

template <typename... Fields>
constexpr auto on_svm_range(const Fields&... own) {
  return command_fields(field::svm, field::offset, field::size, own...);
}

constexpr auto svm_write_fields = on_svm_range(field::blocking, field::skew, field::style,
                                               field::seed, field::read_only_pages, field::thread);
constexpr auto svm_read_fields = on_svm_range(field::blocking, field::skew, field::thread);
constexpr auto svm_copy_fields =
    recordable_fields(field::src_svm, field::dst_svm, field::src_offset, field::dst_offset,
                      field::size, field::blocking);
constexpr auto svm_fill_fields = recordable_fields(field::svm, field::offset, field::size,
                                                   field::pattern, field::style, field::seed);
constexpr auto svm_map_fields =
    command_fields(field::new_mapping, field::svm, field::offset, field::size, field::mode,
                   field::blocking, field::thread);
constexpr auto svm_migrate_fields =
    on_svm_range(field::migrated_sizes, field::also_svm, field::to, field::thread);
constexpr auto svm_store_fields =
    field_list(field::svm, field::offset, field::size, field::style, field::seed);
constexpr auto svm_load_fields = field_list(field::svm, field::offset, field::size);

constexpr Operand in_svm{&field::svm, &field::offset};

}  // namespace

Svm& shared_with_device(Model& m, const Op& op, const Field& field) {
  Svm& svm = m.get<Svm>(op.id(field));
  if (svm.grain == Grain::system) m.need(need::svm[3]);
  return svm;
}

Region range_in(const Svm& svm, u64 offset, u64 size) {
  Model::require(offset < svm.size && size <= svm.size - offset,
                 "no error is specified for a range outside its SVM allocation");
  return Region::line(svm, offset, size);
}

void require_host_access(Model& m, const Region& region, bool writing) {
  const Access access{region.rect.begin(), region.rect.end(), writing};
  for (const Access& earlier : m.storage(*region.memory).accesses) {
    Model::require(!earlier.conflicts_with(access) || m.host.includes(earlier.stamp),
                   "the host has not waited for a command on those bytes");
  }
}

constinit const OpKind op::svm_fill = checked({.name = "svm-fill",
                                               .rank = 3400,
                                               .fields = svm_fill_fields,
                                               .lower = lower_svm_fill,
                                               .target = in_svm,
                                               .size = &field::size,
                                               .unit = pattern_size,
                                               .stands_in = true,
                                               .reach = Reach::pointers});
constinit const OpKind op::svm_write = checked({.name = "svm-write",
                                                .rank = 3410,
                                                .fields = svm_write_fields,
                                                .lower = lower_svm_write,
                                                .target = in_svm,
                                                .size = &field::size,
                                                .stands_in = true,
                                                .reach = Reach::pointers});
constinit const OpKind op::svm_read = checked({.name = "svm-read",
                                               .rank = 3420,
                                               .fields = svm_read_fields,
                                               .lower = lower_svm_read,
                                               .source = in_svm,
                                               .size = &field::size,
                                               .reach = Reach::pointers});
constinit const OpKind op::svm_copy = checked({.name = "svm-copy",
                                               .rank = 3430,
                                               .fields = svm_copy_fields,
                                               .lower = lower_svm_copy,
                                               .source = {&field::src_svm, &field::src_offset},
                                               .target = {&field::dst_svm, &field::dst_offset},
                                               .size = &field::size,
                                               .reach = Reach::pointers});
constinit const OpKind op::svm_migrate = checked({.name = "svm-migrate",
                                                  .rank = 3440,
                                                  .fields = svm_migrate_fields,
                                                  .lower = lower_svm_migrate,
                                                  .target = in_svm,
                                                  .size = &field::size});
constinit const OpKind op::svm_map = checked({.name = "svm-map",
                                              .rank = 3450,
                                              .fields = svm_map_fields,
                                              .lower = lower_svm_map,
                                              .target = in_svm,
                                              .size = &field::size,
                                              .reach = Reach::pointers});
constinit const OpKind op::svm_store = checked({.name = "svm-store",
                                                .rank = 4700,
                                                .fields = svm_store_fields,
                                                .lower = lower_svm_store,
                                                .target = in_svm,
                                                .size = &field::size});
constinit const OpKind op::svm_load = checked({.name = "svm-load",
                                               .rank = 4800,
                                               .fields = svm_load_fields,
                                               .lower = lower_svm_load,
                                               .source = in_svm,
                                               .size = &field::size});

}  // namespace clstress

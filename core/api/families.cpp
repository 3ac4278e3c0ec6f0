#include "core/api/families.hpp"

#include "core/case/fields.hpp"
#include "core/model/mistakes.hpp"
#include "core/plan/capabilities.hpp"

namespace clstress {
namespace {

template <typename Item>
std::vector<Item> gather(std::span<const Item> common, std::initializer_list<Item> Family::* own) {
  std::vector<Item> all(common.begin(), common.end());
  for (const Family* family : families()) all.insert(all.end(), family->*own);
  return all;
}

// Files name these, so no two may share a name.
template <typename Item>
std::vector<Item> distinct(std::vector<Item> items) {
  for (const Item item : items) {
    if (std::ranges::count(items, item->name, [](Item other) { return other->name; }) > 1)
      throw InternalError("two families use the name " + std::string(item->name));
  }
  return items;
}

std::span<const std::string_view> mistake_names() {
  static const std::vector<std::string_view> names = [] {
    std::vector<std::string_view> all;
    for (const Mistake* mistake : mistakes()) all.push_back(mistake->name);
    return all;
  }();
  return names;
}

}  // namespace

const Field field::invalid = choice_field("invalid", mistake_names());

std::span<const Family* const> families() {
#define CLSTRESS_ADDRESS(name) &family::name,
  static constexpr std::array all{CLSTRESS_FAMILIES(CLSTRESS_ADDRESS)};
#undef CLSTRESS_ADDRESS
  return all;
}

std::string_view name_of(const Family& family) {
#define CLSTRESS_NAME(name) #name,
  static constexpr std::array names{CLSTRESS_FAMILIES(CLSTRESS_NAME)};
#undef CLSTRESS_NAME
  return names.at(index_in(families(), family));
}

std::span<const OpKind* const> op_kinds() {
  static const std::vector<const OpKind*> kinds = [] {
    std::vector all = distinct(gather<const OpKind*>({}, &Family::operations));
    std::ranges::sort(all, {}, &OpKind::rank);
    if (std::ranges::adjacent_find(all, {}, &OpKind::rank) != all.end())
      throw InternalError("two operations have the same rank");
    if (all.size() > max_op_kinds) throw InternalError("max_op_kinds is too low");
    return all;
  }();
  return kinds;
}

std::span<const ObjectKind* const> object_kinds() {
  static const std::vector kinds = gather<const ObjectKind*>({}, &Family::objects);
  return kinds;
}

std::span<const Mistake* const> mistakes() {
  static const std::vector all =
      distinct(gather<const Mistake*>(common_mistakes, &Family::mistakes));
  return all;
}

std::span<const Capability* const> capabilities() {
  static const std::vector all =
      gather<const Capability*>(common_capabilities, &Family::capabilities);
  return all;
}

}  // namespace clstress

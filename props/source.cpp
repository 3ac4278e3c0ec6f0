#include "props/source.hpp"

#include <rapidcheck/Shrinkable.h>

#include <charconv>
#include <format>

#include "core/case/text.hpp"
#include "props/sweep.hpp"

namespace clstress {
namespace {

std::string check_of(const Case& c) {
  return std::format("{:06x}", stable_hash(format_case(c)) >> 8);
}

}  // namespace

Source::Source(Recipe recipe, const DeviceInfo& device)
    : recipe_(std::move(recipe)),
      setup_{.device = device,
             .seed = recipe_.seed,
             .min_size = recipe_.min_size,
             .max_size = recipe_.max_size} {
  // Dealt out in rounds, so that even a short run meets every property.
  for (u32 round = 0, dealt = 1; dealt > 0; ++round) {
    dealt = 0;
    for (const std::size_t property : recipe_.properties) {
      if (properties()[property].share <= round) continue;
      rota_.push_back(property);
      ++dealt;
    }
  }
}

u64 Source::size() const {
  if (recipe_.elements == 0) return max_u64;
  u64 total = 0;
  for (const std::size_t property : recipe_.properties) total += properties()[property].matrix_size;
  return total;
}

std::pair<std::size_t, u64> Source::locate(u64 number) const {
  if (recipe_.elements == 0) {
    // Each lap starts somewhere else, or a shard's stride could fall in step with the rota.
    const u64 shift = number / rota_.size() * 0x9E3779B97F4A7C15U >> 40;
    return {rota_[(number % rota_.size() + shift) % rota_.size()], number};
  }
  for (const std::size_t property : recipe_.properties) {
    if (number < properties()[property].matrix_size) return {property, number};
    number -= properties()[property].matrix_size;
  }
  throw std::out_of_range("the sweep has no such case");
}

PlannedCase Source::make(u64 number) {
  const auto [property, index] = locate(number);
  setup_.index = index;
  const rc::Random random({recipe_.seed, index, property, 0});
  if (recipe_.elements == 0) return generator(properties()[property], setup_)(random).value();
  Builder builder(setup_, random);
  properties()[property].build_cell(builder, index, recipe_.elements);
  return std::move(builder).finish();
}

std::string Source::token(u64 number) const {
  const auto [property, index] = locate(number);
  std::string text(properties()[property].name);
  if (recipe_.elements != 0) text += std::format("@{}", recipe_.elements);
  if (recipe_.max_size != 0) text += std::format("~{}-{}", recipe_.min_size, recipe_.max_size);
  return text + std::format(":{}:{}", recipe_.seed, index);
}

std::string checked_token(const std::string& token, const Case& c) {
  return token + ':' + check_of(c);
}

bool looks_like_token(std::string_view text) {
  return std::ranges::count(text, ':') >= 2 && !text.contains('/');
}

PlannedCase case_of_token(std::string_view token, const DeviceInfo& device) {
  const auto refuse = [&](std::string_view cause) {
    return InputError(std::format("{}: {}", printable(token), cause));
  };
  const std::string folded = lower_case(token);
  std::string_view rest = folded;
  const std::size_t property = property_index(rest.substr(0, rest.find_first_of("@~:")));
  if (property == properties().size()) throw refuse("no such file, and no such property");
  rest.remove_prefix(properties()[property].name.size());
  const auto number_after = [&](char mark, u64& value) {
    if (!rest.starts_with(mark)) return false;
    const auto [end, error] = std::from_chars(rest.data() + 1, rest.data() + rest.size(), value);
    rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
    return error == std::errc();
  };

  Recipe recipe{{property}};
  u64 index = 0;
  const bool sweep = number_after('@', recipe.elements);
  const bool sized = number_after('~', recipe.min_size) && number_after('-', recipe.max_size);
  if (!number_after(':', recipe.seed) || !number_after(':', index) ||
      !(rest.empty() || rest.starts_with(':'))) {
    throw refuse("a token reads property:seed:index, as in fill:42:1093");
  }
  Source source(recipe, device);
  if ((sweep && (recipe.elements == 0 || recipe.elements > max_sweep_elements)) ||
      (sized && (recipe.min_size == 0 || recipe.min_size > recipe.max_size)) ||
      recipe.max_size > max_generated_size || recipe.min_size > max_generated_size ||
      index >= source.size()) {
    throw refuse("there is no such case");
  }
  PlannedCase made = source.make(index);
  if (!rest.empty() && rest.substr(1) != check_of(made.c)) {
    throw refuse(
        "the token is stale: it was made by another version of clstress, or for a device with "
        "other limits. Replay the finding's .clcase file instead");
  }
  return made;
}

}  // namespace clstress

#include "core/reduce/trigger_text.hpp"

#include <charconv>
#include <format>
#include <sstream>

#include "core/case/text.hpp"

namespace clstress {
namespace {

std::optional<Trigger::Condition> parse_condition(const OpKind& kind, std::string_view word) {
  const std::size_t equals = word.find('=');
  const auto field = std::ranges::find(kind.fields, word.substr(0, equals), &Field::name);
  if (equals == word.npos || field == kind.fields.end() || (*field)->is_object()) return {};
  const std::string_view text = word.substr(equals + 1);
  const std::span choices = (*field)->choices;
  Trigger::Condition condition{
      static_cast<u32>(field - kind.fields.begin()),
      static_cast<u64>(std::ranges::find(choices, text) - choices.begin())};
  if (!choices.empty())
    return condition.value < choices.size() ? std::optional(condition) : std::nullopt;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), condition.value);
  return error == std::errc() && end == text.end() ? std::optional(condition) : std::nullopt;
}

}  // namespace

std::string format_trigger(const Trigger& trigger) {
  std::string text;
  for (const Trigger::Part& part : trigger.parts) {
    const OpKind& kind = *op_kinds()[part.kind];
    (text += text.empty() ? "" : " + ") += kind.name;
    for (const auto& [position, value] : part.conditions) {
      const Field& field = *kind.fields[position];
      text += field.choices.empty() ? std::format(" {}={}", field.name, value)
                                    : std::format(" {}={}", field.name, field.choices[value]);
    }
    for (std::size_t bit = 0; bit < relation_names.size(); ++bit) {
      if ((part.relations >> bit & 1) != 0) text += std::format(" {}", relation_names[bit]);
    }
  }
  return text;
}

std::optional<Trigger> parse_trigger(std::string_view text) {
  Trigger trigger;
  const OpKind* kind = nullptr;
  std::istringstream words(lower_case(text));
  for (std::string word; words >> word;) {
    const auto relation = std::ranges::find(relation_names, word);
    if (kind == nullptr) {
      const auto found = std::ranges::find(op_kinds(), word, &OpKind::name);
      if (found == op_kinds().end()) return std::nullopt;
      kind = *found;
      trigger.parts.push_back({static_cast<u32>(op_index(*kind)), 0, {}});
    } else if (word == "+") {
      kind = nullptr;
    } else if (relation != relation_names.end()) {
      trigger.parts.back().relations |= static_cast<u8>(1 << (relation - relation_names.begin()));
    } else if (const auto condition = parse_condition(*kind, word)) {
      trigger.parts.back().conditions.push_back(*condition);
    } else {
      return std::nullopt;
    }
  }
  return kind != nullptr ? std::optional(trigger) : std::nullopt;
}

}  // namespace clstress

#include "core/reduce/signature.hpp"

#include <bit>
#include <format>
#include <set>

#include "core/case/text.hpp"
#include "core/reduce/trigger.hpp"

namespace clstress {
namespace {

// What is left of a longer case is mostly chance.
constexpr std::size_t longest_named_case = 16;

// The power of 16 at or below the value, as in "~4K".
std::string magnitude(u64 value) {
  const int exponent = std::min((static_cast<int>(std::bit_width(value)) - 1) / 4 * 4, 32);
  constexpr auto units = words("", "K", "M", "G");
  return std::format("~{}{}", 1 << exponent % 10, units[exponent / 10]);
}

// Wrong data is told apart by where it happens. For other failures the symptom says more, and the
// small numbers that merely keep a case legal would make the name vary.
std::string number_trait(const Op& op, const Field& field, u64 value, bool of_data) {
  if (field.is_setting()) return std::format(".{}={}", field.name, value);
  if (field.compiled) return std::format(".{}", field.name);
  const u64 notable = &field == &field::skew                  ? max_u64
                      : of_data && !op.kind->creates_memory() ? 16
                                                              : 256;
  if (value >= notable && !op.kind->creates_view()) {
    return std::format(".{}{}", field.name, magnitude(value));
  }
  return of_data && field.type != FieldType::size ? std::format(".{}", field.name) : "";
}

// How a faulty driver goes on after an invalid call is chance, so only the mistake is named.
std::string invalid_call_traits(const Op& op, const Facts& facts, const Symptom& symptom) {
  std::string text = std::format("{}.invalid={}", op.kind->name, op.mistake().name);
  if (symptom.kind != FailureKind::wrong_status) return text;
  op.each([&](const Field& field, u64 value) {
    if (value != field.simplest && tells_invalid_calls_apart(op, field))
      text += std::format(".{}", field.name);
  });
  if ((facts.relations & on_sub_buffer) != 0) text += ".sub";
  return (facts.relations & recorded) != 0 ? text + ".recorded" : text;
}

bool needs_its_bytes(const Op& op) {
  return op[field::style] != 0 || op[field::seed] > longest_named_case;
}

// If the bytes matter, the numbers stopped shrinking wherever the bytes stopped being right.
std::string op_traits(const Op& op, const Facts& facts, bool of_data, bool with_numbers) {
  std::string text(op.kind->name);
  if (of_data && needs_its_bytes(op)) text += ".data";
  op.each([&](const Field& field, u64 value) {
    if (field.type == FieldType::events && !op.events.empty() && !field.required) text += ".wait";
    if (field.type == FieldType::events && op.events.size() > 1) {
      text += std::format(".events={}", op.events.size());
    }
    if (value == field.simplest || &field == &field::style || &field == &field::thread) return;
    if (field.type == FieldType::choice) {
      text += std::format(".{}", field.name);
      if (field.choices.data() != no_yes.data()) text += std::format("={}", field.choices[value]);
    } else if (field.is_number() && with_numbers) {
      text += number_trait(op, field, value, of_data);
    }
  });
  for (std::size_t bit = 0; bit < relation_names.size(); ++bit) {
    if ((facts.relations >> bit & 1) != 0) text += std::format(".{}", relation_names[bit]);
  }
  return text;
}

}  // namespace

std::string signature(const Symptom& symptom, const PlannedCase& minimal) {
  const std::vector<Op>& ops = minimal.c.ops;
  const bool invalid = has_invalid_call(minimal.c);
  if (!invalid && ops.size() > longest_named_case) return signature(symptom, long_shape);
  const bool of_data = symptom.kind == FailureKind::wrong_data;
  // A wrong status names its call and code, and one faulty test refuses shapes of any size.
  const bool with_numbers =
      !fails_rarely(minimal.c) && (of_data ? std::ranges::none_of(ops, needs_its_bytes)
                                           : symptom.kind != FailureKind::wrong_status);
  std::set<std::pair<std::size_t, std::string>> traits;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    // An invalid call says it all; what else is left only gives it something to work on.
    if (invalid && !ops[i].is_invalid()) continue;
    std::string text = invalid ? invalid_call_traits(ops[i], minimal.plan.facts[i], symptom)
                               : op_traits(ops[i], minimal.plan.facts[i], of_data, with_numbers);
    if (ops[i].kind->standing == Standing::telling || text != ops[i].kind->name || ops.size() == 1)
      traits.emplace(op_index(*ops[i].kind), std::move(text));
  }
  std::string shape;
  for (const auto& [order, text] : traits) (shape += shape.empty() ? "" : "+") += text;
  return signature(symptom, shape.empty() ? ops.front().kind->name : std::string_view(shape));
}

std::string signature(const Symptom& symptom, std::string_view shape) {
  return std::format("{}:{}:{}", name_of(symptom.kind), symptom.detail, shape);
}

bool has_shape(std::string_view signature, std::string_view shape) {
  return lower_case(signature).ends_with(std::format(":{}", shape));
}

std::optional<Symptom> symptom_in(std::string_view signature) {
  const std::size_t first = signature.find(':');
  const std::size_t second = signature.find(':', first + 1);
  const auto kind = std::ranges::find(failure_kind_names, lower_case(signature.substr(0, first)));
  if (second == signature.npos || kind == failure_kind_names.end()) return std::nullopt;
  return Symptom{static_cast<FailureKind>(kind - failure_kind_names.begin()),
                 std::string(signature.substr(first + 1, second - first - 1))};
}

}  // namespace clstress

#include "core/plan/plan.hpp"

#include <bit>
#include <format>
#include <ranges>

#include "core/schema/joined.hpp"

namespace clstress {

std::vector<std::string> slot_names(const Plan& plan) {
  Numbering numbering;
  std::vector<std::string> names{"NULL", "main_queue"};
  for (const SlotInfo& slot : std::span(plan.slots).subspan(names.size()))
    names.push_back(numbering.next(slot.id != 0 ? slot.kind->prefix : slot.kind->own_prefix));
  return names;
}

std::string spell_number(u64 value) {
  return value >= 2 * GiB ? std::format("{:#x}ull", value) : std::to_string(value);
}

// Octal escapes leave nothing that could end the literal or form a trigraph.
std::string string_literal(std::string_view text) {
  std::string out = "\"";
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool trigraph = c == '?' && text.substr(i + 1).starts_with('?');
    if (c == '\n') {
      out += i + 1 == text.size() ? "\\n" : "\\n\"\n  \"";
    } else if (c < ' ' || c > '~' || c == '"' || c == '\\' || trigraph) {
      out += std::format("\\{:03o}", static_cast<u8>(c));
    } else {
      out += c;
    }
  }
  return out + '"';
}

std::string spell(const Content& content, std::string_view added_to_phase) {
  constexpr auto styles = words("NOISE", "FINITE", "RUNS", "ZEROS", "ONES", "SNORM", "POISON");
  const std::string_view style = styles.at(static_cast<std::size_t>(content.style));
  return content.is_pattern() ? std::format("pattern({}, {}, {}, {}{})", style, content.start,
                                            content.period, content.phase, added_to_phase)
                              : std::format("data({}, {}{})", style, content.phase, added_to_phase);
}

std::string spell(const Plan& plan, std::span<const std::string> slot_names, const Arg& arg) {
  switch (arg.kind) {
    case Arg::number:
      if (arg.name != nullptr) return arg.name;
      return arg.symbols != nullptr ? arg.symbols->spell(arg.value) : spell_number(arg.value);
    case Arg::null:
      return "NULL";
    case Arg::context:
      return "context";
    case Arg::device:
      return "device";
    case Arg::devices:
      return "HANDLES(device)";
    case Arg::text:
      return std::format("TEXT({})", string_literal(plan.texts[arg.index]));
    case Arg::texts:
      return std::format("HANDLES({})", joined(std::span(plan.texts).subspan(arg.index, arg.value) |
                                                   std::views::transform(string_literal) |
                                                   std::ranges::to<std::vector>(),
                                               ", ", "TEXT({})"));
    case Arg::literal:
      return string_literal(plan.texts[arg.index]);
    case Arg::slot:
      return slot_names[arg.index] + (arg.value == 0 ? "" : " + " + spell_number(arg.value));
    case Arg::slot_out:
      return '&' + slot_names[arg.index];
    case Arg::slots:
    case Arg::numbers:
    case Arg::sizes: {
      std::vector<std::string> items;
      for (const u64 word : plan.words_of(arg))
        items.push_back(arg.kind == Arg::sizes ? spell_number(word) : slot_names[word]);
      return std::format("{}({})",
                         arg.kind == Arg::slots     ? "HANDLES"
                         : arg.kind == Arg::numbers ? "NUMBERS"
                                                    : "SIZES",
                         joined(items, ", "));
    }
    case Arg::pointers: {
      std::vector<std::string> items;
      for (const auto pair : plan.words_of(arg) | std::views::chunk(2))
        items.push_back(spell(plan, slot_names, {Arg::slot, static_cast<Slot>(pair[0]), pair[1]}));
      return std::format("HANDLES({})", joined(items, ", "));
    }
    case Arg::bytes:
      return std::format("BYTES({}, {})", arg.value, spell(plan.pieces[arg.index].content));
    case Arg::record: {
      std::string text;
      for (std::size_t i = 0; const u64 word : plan.words_of(arg)) {
        const Layout::Member& member = arg.layout->members[i++];
        const std::string value =
            member.type == Layout::slot ? slot_names[word]
            : member.type == Layout::single
                ? std::format("{:#.9g}f", std::bit_cast<float>(static_cast<u32>(word)))
            : member.symbols != nullptr      ? member.symbols->spell(word)
            : member.type == Layout::integer ? std::to_string(static_cast<cl_int>(word))
                                             : spell_number(word);
        if (word != 0 || i == 1)
          text += std::format("{}.{} = {}", text.empty() ? "" : ", ", member.name, value);
      }
      return std::format("(&({}){{{}}})", arg.layout->c_type, text);
    }
    case Arg::scratch:
      return "SIZES(0)";
  }
  return {};
}

bool Step::sets_user_event() const {
  const auto* call = std::get_if<step::Call>(&action);
  return call != nullptr && call->function == &CLSTRESS_API(clSetUserEventStatus);
}

}  // namespace clstress

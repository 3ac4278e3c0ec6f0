#include <algorithm>
#include <bitset>
#include <charconv>
#include <format>
#include <unordered_map>

#include "core/case/text.hpp"
#include "core/schema/joined.hpp"

namespace clstress {
namespace {

template <typename Items>
std::string list_names(const Items& items) {
  std::string out;
  for (const auto* item : items) (out += out.empty() ? "" : ", ") += item->name;
  return out.empty() ? "none" : out;
}

// Reads one line at a time. `rest_` is what remains of the current line, in lower case.
class Parser {
 public:
  explicit Parser(std::string_view source) : source_(source) {}

  Case parse(std::string_view text) {
    const std::string folded = lower_case(text);
    const std::vector<Line> lines = content_lines(folded, source_);
    if (lines.empty()) fail("the file is empty; a case starts with 'clcase 1'");
    Case c;
    c.ops.reserve(std::min(lines.size(), max_operations));
    for (const Line& line : lines) {
      line_ = line.number;
      rest_ = line.text;
      const std::string_view head = word();
      if (&line == &lines.front()) {
        version(head);
      } else if (head == "repeat") {
        if (&line != &lines[1]) fail("'repeat' belongs right after the version line");
        c.repeat = number("repeat", word(), max_repeat);
        if (c.repeat == 0) fail("repeat must be at least 1");
      } else {
        if (c.ops.size() == max_operations) {
          fail(std::format("the case is longer than the limit of {} operations", max_operations));
        }
        c.ops.push_back(operation(head));
      }
      if (!rest_.empty()) fail(std::format("unexpected '{}'", printable(rest_)));
    }
    if (c.ops.empty()) fail("the case has no operations");
    return c;
  }

 private:
  struct Named {
    Id id;
    const ObjectKind* kind;
    u32 line;
  };

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(std::format("{}:{}: {}", source_, line_, cause));
  }

  static bool is_blank(char c) { return c == ' ' || c == '\t'; }

  void skip_blanks() {
    while (!rest_.empty() && is_blank(rest_.front())) rest_.remove_prefix(1);
  }

  std::string_view word() {
    const auto end =
        std::ranges::find_if(rest_, [](char c) { return is_blank(c) || c == '=' || c == ','; });
    const std::string_view taken(rest_.begin(), end);
    rest_.remove_prefix(taken.size());
    skip_blanks();
    return taken;
  }

  bool accept(char punctuation) {
    if (!rest_.starts_with(punctuation)) return false;
    rest_.remove_prefix(1);
    skip_blanks();
    return true;
  }

  void version(std::string_view head) {
    if (head != "clcase") {
      fail(std::format("a case starts with 'clcase 1', not '{}'", printable(head)));
    }
    if (const std::string_view given = word(); given != "1") {
      fail(std::format("this clstress reads case format 1, not '{}'", printable(given)));
    }
  }

  [[nodiscard]] u64 number(std::string_view name, std::string_view text, u64 max) const {
    const bool hex = text.starts_with("0x");
    const std::string_view digits = text.substr(hex ? 2 : 0);
    u64 value = 0;
    const auto [end, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), value, hex ? 16 : 10);
    if (error != std::errc() || end != digits.data() + digits.size() || value > max) {
      fail(std::format("{} must be a whole number from 0 to {}, not '{}'", name, max,
                       printable(text)));
    }
    return value;
  }

  [[nodiscard]] u64 choice(const Field& field, std::string_view text) const {
    const auto found = std::ranges::find(field.choices, text);
    if (found == field.choices.end()) {
      fail(std::format("{} cannot be '{}'; use one of: {}", field.name, printable(text),
                       joined(field.choices, ", ")));
    }
    return static_cast<u64>(found - field.choices.begin());
  }

  Id define(std::string_view name, const ObjectKind* kind) {
    const auto id = static_cast<Id>(objects_.size());
    if (!objects_.emplace(name, Named{id, kind, line_}).second) {
      fail(std::format("the name '{}' is already taken", printable(name)));
    }
    return id;
  }

  [[nodiscard]] Id find(std::string_view name, const ObjectKind* kind) const {
    const std::string_view wanted = kind != nullptr ? kind->name : "object";
    const auto found = objects_.find(name);
    if (found == objects_.end() || found->second.line == line_ ||
        (kind != nullptr && !found->second.kind->is_a(*kind))) {
      fail(std::format("no {} named '{}' is defined above", wanted, printable(name)));
    }
    return found->second.id;
  }

  void field_value(Op& op, const Field& field) {
    const std::string_view text = word();
    if (text.empty() || rest_.starts_with('=')) fail(std::format("{} has no value", field.name));
    if (field.type == FieldType::events) {
      op.events.push_back(find(text, &object::event));
      while (accept(',')) op.events.push_back(find(word(), &object::event));
      if (op.events.size() > max_wait_list) {
        fail(std::format("{} lists more than the limit of {} events", field.name, max_wait_list));
      }
    } else if (field.type == FieldType::definition) {
      op.set(field, define(text, field.object));
    } else if (field.type == FieldType::reference) {
      op.set(field, find(text, field.object));
    } else if (field.type == FieldType::choice) {
      op.set(field, choice(field, text));
    } else {
      op.set(field, number(field.name, text, field.max));
    }
  }

  Op operation(std::string_view name) {
    const auto kind = std::ranges::find(op_kinds(), name, &OpKind::name);
    if (kind == op_kinds().end()) {
      fail(std::format("unknown operation '{}'; use one of: {}", printable(name),
                       list_names(op_kinds())));
    }
    Op op(**kind);
    op.origin = line_;
    const auto fields = op.kind->fields;
    std::bitset<max_fields> given;
    while (!rest_.empty()) {
      const std::string_view before = rest_;
      const std::string_view key = word();
      if (!accept('=')) fail(std::format("expected field=value at '{}'", printable(before)));
      const auto field = std::ranges::find(fields, key, &Field::name);
      if (field == fields.end()) {
        fail(std::format("{} has no field '{}'; its fields are: {}", name, printable(key),
                         list_names(fields)));
      }
      if (given[field - fields.begin()]) fail(std::format("{} is given twice", key));
      given.set(field - fields.begin());
      field_value(op, **field);
    }
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (fields[i]->required && !given[i]) {
        fail(std::format("{} needs the field '{}'", name, fields[i]->name));
      }
    }
    return op;
  }

  std::string_view source_;
  u32 line_ = 1;
  std::string_view rest_;
  std::unordered_map<std::string_view, Named> objects_{{"main", {0, &object::queue, 0}}};
};

}  // namespace

Case parse_case(std::string_view text, std::string_view source) {
  return Parser(source).parse(text);
}

}  // namespace clstress

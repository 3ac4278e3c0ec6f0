#include <format>

#include "core/case/text.hpp"

namespace clstress {
namespace {

void append_op(std::string& out, const Op& op, const std::vector<std::string>& names) {
  out += op.kind->name;
  op.each([&](const Field& field, u64 value) {
    const bool implied =
        field.type == FieldType::events ? op.events.empty() : value == field.simplest;
    if (implied && !field.required) return;
    out += ' ';
    out += field.name;
    out += '=';
    if (field.type == FieldType::events) {
      for (const Id event : op.events) (out += names[event]) += ',';
      out.pop_back();
    } else if (field.is_object()) {
      out += names[value];
    } else if (field.type == FieldType::choice) {
      out += field.choices[value];
    } else if (value >= 4 * GiB) {
      out += std::format("{:#x}", value);
    } else {
      out += std::to_string(value);
    }
  });
}

}  // namespace

std::vector<std::string> object_names(const Case& c) {
  std::vector<std::string> names(highest_id(c) + 1);
  names[0] = "main";
  Numbering numbering;
  for (const Op& op : c.ops) {
    op.each([&](const Field& field, u64 value) {
      if (field.type != FieldType::definition || value == 0) return;
      names[value] = numbering.next(field.object->prefix);
    });
  }
  return names;
}

std::string format_op(const Op& op, const std::vector<std::string>& names) {
  std::string out;
  append_op(out, op, names);
  return out;
}

std::string format_case(const Case& c) {
  const std::vector<std::string> names = object_names(c);
  std::string out = "clcase 1\n";
  if (c.repeat != 1) out += std::format("repeat {}\n", c.repeat);
  for (const Op& op : c.ops) {
    append_op(out, op, names);
    out += '\n';
  }
  return out;
}

}  // namespace clstress

// Kernels that call printf. One table gives both their source and what they must print.
#include <format>

#include "core/api/event/event.hpp"
#include "core/api/kernel/checks.hpp"
#include "core/api/kernel/kernel.hpp"
#include "core/model/command.hpp"
#include "core/schema/joined.hpp"

namespace clstress {
namespace {

constexpr Requirement room_to_print{&capability::printf_buffer, Requirement::at_least,
                                    "its printf buffer is too small"};

struct Conversion {
  std::string_view flags;  // with the width and precision
  char letter;
  u32 bytes = 4;
  u32 lanes = 1;

  [[nodiscard]] bool is_signed() const { return letter == 'd' || letter == 'i'; }
  [[nodiscard]] bool is_float() const { return std::string_view("feEgG").contains(letter); }
};

using Conversions = std::initializer_list<Conversion>;
// In the order of choices::printed.
constexpr Conversions plain_integers{{"", 'd'}, {"", 'i'}, {"", 'u'},
                                     {"", 'x'}, {"", 'X'}, {"", 'o'}};
constexpr Conversions with_flags{{"8", 'd'}, {"-8", 'd'}, {"08", 'd'}, {"+", 'd'},   {" ", 'd'},
                                 {"#", 'x'}, {"#", 'o'},  {".6", 'd'}, {"9.4", 'x'}, {"#010", 'X'}};
constexpr Conversions with_lengths{{"", 'd', 1}, {"", 'u', 1}, {"", 'd', 2}, {"", 'x', 2},
                                   {"", 'd', 8}, {"", 'u', 8}, {"", 'x', 8}};
constexpr Conversions of_vectors{{"", 'd', 1, 2}, {"", 'x', 2, 3},  {"", 'd', 4, 4},
                                 {"", 'u', 4, 8}, {"", 'x', 1, 16}, {"4", 'd', 8, 2}};
constexpr Conversions of_strings{{"", 's'},   {"12", 's'}, {"-12", 's'},
                                 {".3", 's'}, {"", 'c'},   {"", '%'}};
// Their values are eighths of at most six digits, so that none has to be rounded.
constexpr Conversions of_floats{{"", 'f'},      {"+.3", 'f'}, {"012.4", 'f'}, {"", 'e'},
                                {"-16.7", 'E'}, {"", 'g'},    {"#.8", 'G'},   {".3", 'f', 4, 4}};
constexpr std::array printed_forms{plain_integers, with_flags, with_lengths,
                                   of_vectors,     of_strings, of_floats};
static_assert(printed_forms.size() == choices::printed.size());

constexpr const char* printed_word = "letters";
constexpr u64 scatter = 0x9E3779B97F4A7C15;

std::string specification_of(const Conversion& conversion) {
  constexpr auto lengths = words("", "hh", "h", "", "hl", "", "", "", "l");
  const bool vector = conversion.lanes > 1;
  return std::format(
      "%{}{}{}{}", conversion.flags, vector ? std::format("v{}", conversion.lanes) : "",
      vector || conversion.bytes != 4 ? lengths.at(conversion.bytes) : "", conversion.letter);
}

// With its comma, if it takes one. The kernel's `v` is the value of the line.
std::string argument_for(const Conversion& conversion) {
  if (conversion.letter == '%') return "";
  if (conversion.letter == 's') return std::format(", \"{}\"", printed_word);
  if (conversion.letter == 'c') return ", (int)('a' + v % 26)";
  const std::string_view type =
      words("", "char", "short", "", "int", "", "", "", "long").at(conversion.bytes);
  const std::string lanes = conversion.lanes > 1 ? std::to_string(conversion.lanes) : "";
  std::vector<std::string> values;
  values.reserve(conversion.lanes);
  for (u32 lane = 0; lane < conversion.lanes; ++lane) {
    values.push_back(conversion.is_float()
                         ? std::format("((int)((v + {}) % 8192) - 4096) * 0.125f", lane)
                         : std::format("(u{})(v + {})", type, lane));
  }
  if (conversion.is_float())
    return std::format(",\n           (float{})({})", lanes, joined(values, ", "));
  return std::format(",\n           as_{}{}{}((u{}{})({}))", conversion.is_signed() ? "" : "u",
                     type, lanes, type, lanes, joined(values, ", "));
}

// What the C library makes of one lane.
std::string converted(const Conversion& conversion, u64 value) {
  if (conversion.letter == '%') return "%";
  if (conversion.letter == 'c') return {static_cast<char>('a' + value % 26)};
  const bool word = conversion.letter == 's';
  const std::string format =
      std::format("%{}{}{}", conversion.flags, word ? "" : "l", conversion.letter);
  if (word) return c::text(format.c_str(), printed_word);
  if (conversion.is_float())
    return c::text(format.c_str(), (static_cast<double>(value % 8192) - 4096) / 8);
  const u32 unused = 64 - 8 * conversion.bytes;
  return c::text(format.c_str(),
                 conversion.is_signed()
                     ? static_cast<u64>(static_cast<std::int64_t>(value << unused) >> unused)
                     : value << unused >> unused);
}

std::string print_name(u32 form) { return std::format("print_{}", choices::printed.at(form)); }

std::string print_source(u32 form) {
  std::string format;
  std::string arguments;
  for (const Conversion& conversion : printed_forms.at(form)) {
    format += '|' + specification_of(conversion);
    arguments += argument_for(conversion);
  }
  return std::format(
      "kernel void {}(ulong first, ulong lines) {{\n"
      "  for (ulong line = 0; line < lines; ++line) {{\n"
      "    ulong n = first + get_global_id(0) * lines + line;\n"
      "    ulong v = as_long(n * {:#x}ul) >> n % 64;\n"
      "    printf(\"{}\\n\"{});\n"
      "  }}\n"
      "}}\n",
      print_name(form), scatter, format, arguments);
}

constexpr Program print_program{printed_forms.size(), print_name, print_source};

std::string output_of(u64 form, u64 first, u64 lines) {
  std::string text;
  for (u64 n = first; n != first + lines; ++n) {
    const auto value = static_cast<u64>(static_cast<std::int64_t>(n * scatter) >> n % 64);
    for (const Conversion& conversion : printed_forms.at(form)) {
      for (u32 lane = 0; lane < conversion.lanes; ++lane)
        (text += lane == 0 ? '|' : ',') += converted(conversion, value + lane);
    }
    text += '\n';
  }
  return text;
}

// The output is captured, so the operation waits for its own command.
void lower_print(Model& m, const Op& op) {
  // A driver may store the format and each argument, padded, for every line.
  constexpr u64 stored_per_line = KiB;
  Command command(m, op, CL_COMMAND_NDRANGE_KERNEL);
  const u64 items = op[field::global_size[0]];
  const u64 local = op[field::local_size[0]];
  const u64 lines = op[field::lines];
  Model::require(items > 0 && lines > 0 && items <= field::lines.max / lines,
                 "it must print from 1 to 512 lines in all");
  Model::require(local > 0 && items % local == 0, "local-x must divide global-x");
  command.require_not_held("it blocks while a command waits for an unset user event");
  m.need(need::kernels);
  m.need(need::group, local);
  m.need(need::local[0], local);
  m.need(room_to_print, items * lines * stored_per_line);
  m.plan.work_items += items * lines * 64;

  const Slot kernel = m.slot(object::kernel);
  m.emit(step::GetKernel{kernel, {&print_program, op.as<u32>(field::printed)}, false, local});
  for (u64 index = 0; const u64 value : {op[field::seed], lines}) {
    m.call(CLSTRESS_API(clSetKernelArg),
           {{Arg::slot, kernel}, index++, sizeof value, m.sizes({value})});
  }
  if (!op.is_invalid()) m.check(CLSTRESS_CHECK(capture_output), {});
  if (!command.enqueue(CLSTRESS_API(clEnqueueNDRangeKernel),
                       {{Arg::slot, kernel}, 1, Arg::null, m.sizes({items}), m.sizes({local})}))
    return;
  if (op[field::event] == 0) {
    m.perform(op::finish, {{field::queue, op[field::queue]}});
  } else {
    Op wait(op::wait);
    wait.events = {op.id(field::event)};
    op::wait.lower(m, wait);
  }
  m.check(CLSTRESS_CHECK(expect_output),
          {m.literal(output_of(op[field::printed], op[field::seed], items * lines)),
           items == 1 ? 1U : 0U});
}

constexpr auto print_fields = command_fields(field::printed, field::global_size[0],
                                             field::local_size[0], field::lines, field::seed);

}  // namespace

constinit const OpKind op::print = checked({"print", 3050, print_fields, lower_print});

}  // namespace clstress

#include "reports/reproducer.hpp"

#include <fmt/format.h>

#include "embedded/data.h.hpp"
#include "embedded/runtime.c.in.hpp"
#include "reports/c_steps.hpp"

namespace clstress {
namespace {

// Octal escapes leave nothing that could end the literal or form a trigraph.
std::string string_literal(std::string_view text) {
  std::string out = "\"";
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool trigraph = c == '?' && text.substr(i + 1).starts_with('?');
    if (c == '\n') {
      out += i + 1 == text.size() ? "\\n" : "\\n\"\n  \"";
    } else if (c < ' ' || c > '~' || c == '"' || c == '\\' || trigraph) {
      out += fmt::format("\\{:03o}", static_cast<u8>(c));
    } else {
      out += c;
    }
  }
  return out + '"';
}

std::string comment_lines(std::string_view text) {
  std::string out = " * ";
  for (const char c : text) {
    const bool special = (out.back() == '*' && c == '/') || (out.back() == '/' && c == '*') ||
                         (out.back() == '?' && c == '?');
    if (special) out += ' ';
    // A backslash could join a star to a slash across a line end.
    out += c == '\n' ? "\n * " : c < ' ' || c > '~' || c == '\\' ? "_" : std::string(1, c);
  }
  return out + '\n';
}

// Whether `code` has `name` as a whole word that is called or is used as a value or type.
bool uses(std::string_view code, std::string_view name) {
  const auto in_word = [](char c) { return std::isalnum(static_cast<u8>(c)) != 0 || c == '_'; };
  for (std::size_t at = code.find(name); at != code.npos; at = code.find(name, at + 1)) {
    const std::string_view after = code.substr(at + name.size());
    const bool in_code =
        after.starts_with('(') || after.starts_with(',') || after.starts_with(" *");
    if ((at == 0 || !in_word(code[at - 1])) && in_code) return true;
  }
  return false;
}

void substitute(std::string& text, std::string_view mark, std::string_view replacement) {
  if (const std::size_t at = text.find(mark); at != text.npos)
    text.replace(at, mark.size(), replacement);
}

// The parts of the runtime that `code` needs, directly or through other parts.
std::string helpers_for(std::string_view code) {
  constexpr std::string_view open = "/*== ";
  constexpr std::string_view close = " ==*/\n";
  std::string helpers;
  std::string_view rest = embedded::runtime_c_in;
  for (std::size_t at = rest.rfind(open); at != rest.npos; at = rest.rfind(open)) {
    const std::size_t name_end = rest.find(close, at);
    const std::string_view name = rest.substr(at + open.size(), name_end - at - open.size());
    if (name == "always" || uses(code, name) || uses(helpers, name)) {
      helpers.insert(0, rest.substr(name_end + close.size()));
    }
    rest = rest.substr(0, at);
  }
  substitute(helpers, "@DATA_H@\n", embedded::data_h);
  substitute(helpers, "@REPORT_LAYOUT@\n",
             fmt::format("{}static const char *report_checks[] = {{\n    \"{}\", NULL}};\n\n",
                         report::layout(), fmt::join(report::checks, "\",\n    \"")));
  return helpers;
}

// The C form of lacking().
std::string requirements(const Needs& needs) {
  std::string out;
  const auto need = [&](bool applies, const std::string& condition) {
    if (applies) out += fmt::format("  NEED({});\n", condition);
  };
  const auto at_least = [&](u64 value, std::string_view name, std::size_t index = 0) {
    need(value > 1, fmt::format("limit(CL_DEVICE_{}, {}) >= {}u", name, index, value));
  };
  const auto below = [&](u64 value, std::string_view name) {
    need(value != 0, fmt::format("limit(CL_DEVICE_{}, 0) < {}u", name, value));
  };
  const auto from_2 = [](std::string_view name) {
    return fmt::format("opencl_version / 10 == 2 || limit(CL_DEVICE_{}, 0)", name);
  };
  need(needs.kernels, "limit(CL_DEVICE_COMPILER_AVAILABLE, 0)");
  need(needs.doubles, "limit(CL_DEVICE_DOUBLE_FP_CONFIG, 0)");
  need(needs.out_of_order,
       "limit(CL_DEVICE_QUEUE_PROPERTIES, 0) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE");
  need(needs.flush_while_held, "!flush_blocks()");
  need(needs.empty_command, "on_cpu() || opencl_version >= 21");
  need(needs.version_2, "opencl_version >= 20");
  need(needs.non_uniform, from_2("NON_UNIFORM_WORK_GROUP_SUPPORT"));
  need(needs.device_enqueue, from_2("DEVICE_ENQUEUE_CAPABILITIES"));
  at_least(needs.allocation > MiB ? needs.allocation : 0, "MAX_MEM_ALLOC_SIZE");
  at_least(needs.memory > MiB ? needs.memory : 0, "GLOBAL_MEM_SIZE");
  at_least(needs.group, "MAX_WORK_GROUP_SIZE");
  for (std::size_t d = 0; d < 3; ++d) at_least(needs.local[d], "MAX_WORK_ITEM_SIZES", d);
  at_least(needs.global_end >= 4 * GiB ? 64 : 0, "ADDRESS_BITS");
  below(needs.timer_resolution == 0 ? 0 : needs.timer_resolution + 1, "PROFILING_TIMER_RESOLUTION");
  below(needs.refused_allocation, "MAX_MEM_ALLOC_SIZE");
  below(needs.refused_group, "MAX_WORK_GROUP_SIZE");
  constexpr std::string_view alignment = "(limit(CL_DEVICE_MEM_BASE_ADDR_ALIGN, 0) / 8)";
  need(needs.origins != 0, fmt::format("{}u % {} == 0", needs.origins & -needs.origins, alignment));
  need(needs.refused_origin != 0, fmt::format("{}u % {} != 0", needs.refused_origin, alignment));
  return out;
}

}  // namespace

std::string reproducer(const PlannedCase& planned, std::string_view notes,
                       std::string_view platform) {
  const Plan& plan = planned.plan;
  const CSteps steps = c_steps(planned);
  std::string sources;
  for (std::size_t i = 0; i < steps.kernels.size(); ++i) {
    const KernelId kernel = steps.kernels[i];
    sources += fmt::format(
        "\nstatic kernel_source source{} = {{.name = \"{}\", .modern = {:d}, .source =\n  {}}};\n",
        i, kernel_name(kernel), is_modern(kernel.family), string_literal(kernel_source(kernel)));
  }
  const u64 seconds = 10 + plan.paused / 1'000'000 + plan.work / (8 * MiB) +
                      std::min<u64>(plan.work_items / 5000, 600);
  const std::string program = fmt::format(
      "\nstatic void run_case(void) {{\n{}}}\n\n"
      "int main(int argc, char **argv) {{\n"
      "  find_device(argc > 1 ? argv[1] : NULL, {});\n"
      "{}"
      "  time_limit = {};\n"
      "  for (long run = 0; run < {}; ++run) {{\n"
      "    {}open_context();\n"
      "    commands = context_ran_short = 0;\n"
      "    alarm(time_limit);\n"
      "    run_case();\n"
      "  }}\n"
      "  END(0, \"PASS\");\n"
      "}}\n",
      steps.statements, string_literal(platform), requirements(plan.needs), seconds,
      planned.c.repeat, plan.disposable ? "" : "if (run == 0) ");
  return fmt::format(
      "/*\n{} *\n"
      " * Build: cc repro.c -lOpenCL\n"
      " * Run:   ./a.out [device index]\n"
      " * Exits 0 on a correct driver, 1 on a faulty one, 77 if the device lacks a feature.\n"
      " * The case itself is run_case(), at the end.\n */\n{}{}{}",
      comment_lines(notes), helpers_for(program), sources, program);
}

}  // namespace clstress

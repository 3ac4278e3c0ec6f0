#include "reports/reproducer.hpp"

#include <format>

#include "embedded/plan/checks.hpp.hpp"
#include "embedded/plan/data.h.hpp"
#include "embedded/runtime.c.in.hpp"
#include "reports/c_steps.hpp"

namespace clstress {
namespace {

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
    const bool in_code = after.starts_with('(') || after.starts_with(',') ||
                         after.starts_with(" *") || after.starts_with(")");
    if ((at == 0 || !in_word(code[at - 1])) && in_code) return true;
  }
  return false;
}

void substitute(std::string& text, std::string_view mark, std::string_view replacement) {
  if (const std::size_t at = text.find(mark); at != text.npos)
    text.replace(at, mark.size(), replacement);
}

// The runtime, with the checks of the core and of every family in their place.
std::string all_helpers() {
  const auto parts = [](std::string_view file) {
    return file.substr(std::min(file.find("/*== "), file.size()));
  };
  std::string text = embedded::runtime_c_in;
  substitute(text, "@CHECKS@\n", parts(embedded::plan_checks_hpp));
  for (const Family* family : families()) text += parts(family->checks);
  substitute(text, "@DATA_H@\n", embedded::plan_data_h);
  return text;
}

// The parts of that which `code` needs, directly or through other parts.
std::string helpers_for(std::string_view code) {
  constexpr std::string_view open = "/*== ";
  constexpr std::string_view close = " ==*/\n";
  static const std::string all = all_helpers();
  std::string helpers;
  std::string_view rest = all;
  for (std::size_t at = rest.rfind(open); at != rest.npos; at = rest.rfind(open)) {
    const std::size_t name_end = rest.find(close, at);
    const std::string_view name = rest.substr(at + open.size(), name_end - at - open.size());
    if (name == "always" || (name != "end" && (uses(code, name) || uses(helpers, name)))) {
      helpers.insert(0, rest.substr(name_end + close.size()));
    }
    rest = rest.substr(0, at);
  }
  return helpers;
}

std::string requirements(const Needs& needs) {
  std::string out;
  for (const Need& need : needs.all()) out += std::format("  NEED({});\n", need.condition());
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
    sources += std::format(
        "\nstatic const kernel_source source{} = {{.name = \"{}\", .modern = {:d}, .source =\n  "
        "{}}};\n",
        i, kernel.name(), kernel.program->opencl_c_2, string_literal(kernel.source()));
  }
  const u64 seconds = 10 + plan.paused / 1'000'000 + plan.work / (8 * MiB) +
                      std::min<u64>(plan.work_items / 5000, 600);
  const std::string repeats =
      plan.runs_again == nullptr
          ? ""
          : std::format("\n  for (size_t runs = 0; runs == 0 || {}(runs); ++runs)",
                        plan.runs_again->name);
  const std::string program = std::format(
      "{}\nstatic void run_case(void) {{\n{}}}\n\n"
      "int main(int argc, char **argv) {{\n"
      "  find_device(argc, argv, {});\n"
      "  open_context();\n"
      "{}"
      "  time_limit = {};\n"
      "  for (long run = 0; run < {}; ++run){} {{\n"
      "{}"
      "    commands = context_ran_short = 0;\n"
      "    alarm(time_limit);\n"
      "    run_case();\n"
      "  }}\n"
      "  {};\n"
      "}}\n",
      steps.threads, steps.statements, string_literal(platform), requirements(plan.needs), seconds,
      planned.c.repeat, repeats,
      plan.disposable ? "    if (run > 0) open_context();\n"
      : plan.exits    ? "    if (!context) open_context();\n"
                      : "",
      plan.exits ? "finished = 1;\n  puts(\"PASS, if the process now ends in order\")"
                 : "END(0, \"PASS\")");
  return std::format(
      "/*\n{} *\n"
      " * Build: cc repro.c -lOpenCL\n"
      " * Run:   ./a.out [device index [second device index]]\n"
      " * Exits 0 on a correct driver, 1 on a faulty one, 77 if the device lacks a feature.\n"
      " * The case itself is run_case(), at the end.\n */\n{}{}{}",
      comment_lines(notes), helpers_for(program), sources, program);
}

}  // namespace clstress

#include "campaign/minimise.hpp"

#include <format>
#include <set>

#include "campaign/fuzzing.hpp"
#include "campaign/inputs.hpp"
#include "core/case/text.hpp"

namespace clstress {
namespace fs = std::filesystem;
namespace {

// libFuzzer's own merge, so that a driver's coverage counts along with our features. It starts a
// new process after each input that crashes or hangs.
void merge(std::size_t property, const Options& options, const fs::path& from, const fs::path& to) {
  Worker process(
      worker_launch({fuzz_target(property).string(), "-merge=1", "-timeout=10", "-rss_limit_mb=0",
                     "-artifact_prefix=" + to.string() + "/", to.string(), from.string()},
                    options));
  const Response response = process.wait(Patience::full(HUGE_VAL));
  if (response.wait_status != 0) {
    throw std::runtime_error("libFuzzer's merge failed, and no input was dropped:\n" +
                             process.log());
  }
}

}  // namespace

std::pair<u64, u64> minimise_corpus(const Options& options) {
  const fs::path& corpus = options.corpus;
  const DeviceInfo info = Worker(self_launch(options)).device();
  std::pair<u64, u64> counts;
  bool any = false;
  for (const std::size_t property : fuzzed_properties()) {
    const fs::path folder = fs::absolute(corpus / properties()[property].name);
    if (!fs::is_directory(folder)) continue;
    any = true;
    const std::vector<Input> inputs = gather_inputs({folder.string()});
    const fs::path kept = folder.string() + ".minimised";
    fs::remove_all(kept);
    make_directories(kept);
    merge(property, options, folder, kept);
    // An input that crashed or hung is among the kept, as libFuzzer's record of it.
    std::set<std::string> texts;
    for (const fs::directory_entry& file : fs::directory_iterator(kept))
      texts.insert(read_text_file(file.path()));
    fs::remove_all(kept);
    for (const Input& input : inputs) {
      // Only libFuzzer's own files go, and only if this device could judge them.
      const bool ours = !input.source.ends_with(".clcase");
      const bool drop = ours && !texts.contains(read_text_file(input.source)) &&
                        lacking(info, lower(*input.stored).needs).empty();
      if (drop) fs::remove(input.source);
      counts.second += drop ? 0 : 1;
    }
    counts.first += inputs.size();
  }
  if (!any)
    throw InputError(
        std::format("{}: not a fuzzing corpus: no sequence/ or errors/ in it", corpus.string()));
  return counts;
}

}  // namespace clstress

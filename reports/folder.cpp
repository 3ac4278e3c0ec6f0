#include "reports/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <format>

#include "core/case/text.hpp"
#include "reports/documents.hpp"
#include "reports/prose.hpp"
#include "reports/summary_json.hpp"

namespace clstress {
namespace fs = std::filesystem;

bool make_directories(const fs::path& path) {
  std::error_code error;
  const bool made = fs::create_directories(path, error);
  if (error) throw WriteError(std::format("cannot create {}: {}", path.string(), error.message()));
  return made;
}

void write_file(const fs::path& path, std::string_view text, bool durably) {
  // Renaming over a device or a link would replace it rather than write to it.
  std::error_code ignored;
  const bool special = fs::exists(path, ignored) && !fs::is_regular_file(path, ignored);
  const fs::path target = special ? path : fs::weakly_canonical(path, ignored);
  const fs::path draft = special ? path : fs::path(target.string() + ".tmp");
  try {
    const std::string what = "cannot write " + path.string();
    const Descriptor file(
        checked(open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), what));
    while (!text.empty()) {
      text.remove_prefix(
          static_cast<std::size_t>(checked(write(file.get(), text.data(), text.size()), what)));
    }
    if (special) return;
    if (durably) checked(fdatasync(file.get()), what);
    checked(rename(draft.c_str(), target.c_str()), what);
  } catch (const std::system_error& error) {
    if (!special) fs::remove(draft, ignored);
    throw WriteError(error.what());
  }
}

Folder::Folder(fs::path path)
    : path_(std::move(path)), lock_(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  // Some network file systems have no locks; only a lock that is held stops us.
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(std::format("{}: another clstress is using this folder", path_.string()));
  }
}

Folder Folder::create(const fs::path& path) {
  for (int number = 1; path.empty(); ++number) {
    const fs::path fresh = fs::path("clstress-out") / std::to_string(number);
    if (make_directories(fresh)) return Folder(fresh);
  }
  if (fs::is_regular_file(path))
    throw InputError(std::format("{}: --out names a file", path.string()));
  make_directories(path);
  Folder folder(path);
  // All that a run leaves if it is killed in its first moment.
  fs::remove(path / "summary.json.tmp");
  if (!fs::is_empty(path)) {
    throw InputError(std::format(
        "{}: the folder is not empty. Name a new one, or add --resume to carry on a run in it",
        path.string()));
  }
  return folder;
}

std::string Folder::free_place(std::string_view signature) const {
  constexpr std::size_t readable_length = 72;
  std::string name(signature.substr(0, readable_length));
  for (char& c : name) {
    if (std::isalnum(static_cast<u8>(c)) == 0) c = '-';
  }
  const std::string first = std::format("findings/{}-{:08x}", name, stable_hash(signature));
  std::string place = first;
  for (int number = 2; fs::exists(path_ / place); ++number)
    place = std::format("{}-{}", first, number);
  return place;
}

std::string Folder::draft_place(u64 number) const {
  // A run that this one resumes may have used the number.
  while (fs::exists(path_ / std::format("{}{}", draft_prefix, number))) ++number;
  return std::format("{}{}", draft_prefix, number);
}

void Folder::write_draft(const Finding& finding, std::string_view original_case,
                         bool durably) const {
  const fs::path place = path_ / finding.folder;
  make_directories(place);
  // First, so that a case is never there without it.
  write_file(place / "finding.json", dump(to_json(finding), 1) + '\n', durably);
  write_file(place / "original.clcase", original_case, durably);
  if (!finding.failure.output.empty())
    write_file(place / "driver-output.txt", finding.failure.output, durably);
}

void Folder::write_finding(const Finding& finding) const {
  const fs::path place = path_ / finding.folder;
  write_file(place / "finding.json", dump(to_json(finding), 1) + '\n');
  write_file(place / "min.clcase", finding.case_text);
  write_file(place / "repro.c", finding.reproducer_text);
  write_file(place / "report.md", markdown(finding));
  for (std::size_t i = 0; i < finding.variants.size(); ++i)
    write_file(place / std::format("variant-{}.clcase", i + 1), finding.variants[i].case_text);
}

void Folder::write_history(const std::string& place, std::string_view joined_cases) const {
  write_file(path_ / place / "history.clcase", joined_cases);
}

void Folder::copy(const fs::path& from, const std::string& place) const {
  make_directories(path_ / place);
  std::error_code error;
  using enum fs::copy_options;
  fs::copy(from, path_ / place, recursive | overwrite_existing | skip_symlinks, error);
  if (error) throw WriteError(std::format("cannot copy {}: {}", from.string(), error.message()));
}

std::string Folder::place_under(const std::string& finding) const {
  for (int number = 1;; ++number) {
    std::string place = std::format("{}/also-{}", finding, number);
    if (!fs::exists(path_ / place)) return place;
  }
}

void Folder::remove(const std::string& place) const {
  std::error_code ignored;
  fs::remove_all(path_ / place, ignored);
}

void Folder::write_summary(const Summary& summary) const {
  write_file(path_ / "summary.json", dump(to_json(summary), 1) + '\n');
}

void Folder::write_documents(const Summary& summary) const {
  write_file(path_ / "report.html", html_report(summary));
  if (!summary.results.empty()) write_file(path_ / "junit.xml", junit_report(summary));
}

void Folder::clear_in_flight() const {
  std::error_code ignored;
  for (const fs::directory_entry& file : fs::directory_iterator(path_ / "in-flight", ignored)) {
    if (file.path().filename().string().starts_with("worker-")) fs::remove(file, ignored);
  }
  fs::remove(path_ / "in-flight", ignored);
}

fs::path Folder::in_flight_file(std::size_t number) const {
  make_directories(path_ / "in-flight");
  const fs::path file = path_ / "in-flight" / std::format("worker-{}.txt", number);
  // Written out in full, so that a full disk cannot fault the worker that maps it.
  write_file(file, std::string(sizeof(InFlight), '\n'));
  return file;
}

}  // namespace clstress

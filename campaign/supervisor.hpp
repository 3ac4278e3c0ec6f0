#pragma once

#include "campaign/detours.hpp"
#include "campaign/triage_pool.hpp"

namespace clstress {

class Lane;

// Where the cases of a command come from. Each lane has a thread and a series of workers.
class CaseSource {
 public:
  virtual ~CaseSource() = default;
  [[nodiscard]] virtual std::size_t lanes() const = 0;
  // Nothing for the usual worker, which is this program.
  [[nodiscard]] virtual std::optional<Launch> launch(std::size_t /*lane*/) const { return {}; }
  // On the lane's thread, until the cases or the time run out.
  virtual void feed(Lane& lane) = 0;

  // The rest are called on the store's thread. The number of cases there will be, or 0.
  [[nodiscard]] virtual u64 total_cases() const = 0;
  virtual void begin(Store& /*store*/) {}
  // What is left to do, for a run that resumes this one.
  [[nodiscard]] virtual Json remaining() const { return {}; }
};

// Runs a source's lanes, has their failures triaged, and keeps the results on disk. The thread that
// calls run() owns the store; the others reach it through call().
class Supervisor {
 public:
  // `settings` are kept in the summary for a run that resumes this one.
  Supervisor(Context& context, CaseSource& source, Summary summary, std::optional<Folder> folder,
             Json settings);

  // Returns once the search has ended, and its failures are judged or the time for that is up.
  // `first` is the worker that found the device.
  Summary run(std::unique_ptr<Worker> first);

  template <typename Work>
  auto call(Work work) {
    return tasks_.call(std::move(work));
  }
  [[nodiscard]] Context& context() const { return context_; }

  // These are for the store's thread.
  [[nodiscard]] Store& store() { return store_; }
  void see(const Sighting& sighting);
  [[nodiscard]] std::vector<Trigger> detours() const;

 private:
  void start_lanes(std::unique_ptr<Worker> first);
  void watch_the_time();
  void show_progress();
  void checkpoint();
  void end_early(const std::exception_ptr& error);
  template <typename Work>
  void guarded(Work work);

  Context& context_;
  CaseSource& source_;
  Detours detours_;
  Store store_;
  Tasks tasks_;
  TriagePool pool_;
  std::size_t lanes_running_ = 0;
  std::optional<double> search_ended_;
  bool overran_ = false;
  double sample_interval_ = 0.25;
  double next_summary_ = 1;
  double next_documents_ = 2;
};

}  // namespace clstress

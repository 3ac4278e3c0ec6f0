#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace clstress {

// The binaries of our own programs, in a file to which every worker of one command appends. Where a
// driver keeps no builds, each new worker would otherwise spend seconds on the same ones.
class BinaryStore {
 public:
  // With no file it keeps nothing.
  explicit BinaryStore(int fd = -1) : fd_(fd) {}

  // While one worker builds, others wait for its binary. An empty one is not kept.
  std::string find_or_add(std::string_view source, const std::function<std::string()>& build) const;

 private:
  [[nodiscard]] std::optional<std::string> find(std::string_view source) const;
  void add(std::string_view source, std::string_view binary) const;

  int fd_;
};

}  // namespace clstress

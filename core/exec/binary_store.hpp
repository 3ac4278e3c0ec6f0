#pragma once

#include <sys/types.h>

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

  // While one worker holds it, others wait for that binary and do not build it too.
  class Claim {
   public:
    Claim(const BinaryStore& store, std::string_view source);
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim();

   private:
    int fd_;
    off_t byte_;
  };

  [[nodiscard]] std::optional<std::string> find(std::string_view source) const;
  void add(std::string_view source, std::string_view binary) const;

 private:
  int fd_;
};

}  // namespace clstress

#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <string>
#include <system_error>
#include <utility>

namespace clstress {

// Returns `result`, or throws std::system_error if it is negative.
template <typename Result>
Result checked(Result result, const std::string& what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) close(fd_);
  }
  [[nodiscard]] int get() const { return fd_; }

 private:
  int fd_;
};

// A T that lives in a file, and so is shared with every process that maps it. It lies between
// fences, so that a driver's runaway copy faults before it can erase the record of its own case.
inline constexpr std::size_t fence_bytes = 1 << 20;
template <typename T>
struct Unmap {
  void operator()(T* mapped) const {
    munmap(reinterpret_cast<char*>(mapped) - fence_bytes, sizeof(T) + 2 * fence_bytes);
  }
};
template <typename T>
using Mapped = std::unique_ptr<T, Unmap<T>>;

template <typename T>
Mapped<T> map_shared(int fd) {
  const auto map = [](void* at, std::size_t size, int protection, int flags, int file) {
    void* memory = mmap(at, size, protection, flags, file, 0);
    checked(memory == MAP_FAILED ? -1 : 0, "cannot map shared memory");
    return static_cast<char*>(memory);
  };
  char* fenced =
      map(nullptr, sizeof(T) + 2 * fence_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  Mapped<T> mapped(reinterpret_cast<T*>(fenced + fence_bytes));
  map(mapped.get(), sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd);
  return mapped;
}

}  // namespace clstress

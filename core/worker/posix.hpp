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

// A T that lives in a file, and so is shared with every process that maps it.
template <typename T>
struct Unmap {
  void operator()(T* mapped) const { munmap(mapped, sizeof(T)); }
};
template <typename T>
using Mapped = std::unique_ptr<T, Unmap<T>>;

template <typename T>
Mapped<T> map_shared(int fd) {
  void* memory = mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  checked(memory == MAP_FAILED ? -1 : 0, "cannot map shared memory");
  return Mapped<T>(static_cast<T*>(memory));
}

}  // namespace clstress

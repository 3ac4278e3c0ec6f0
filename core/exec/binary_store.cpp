#include "core/exec/binary_store.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tuple>
#include <utility>

namespace clstress {
namespace {

// A worker may be killed as it writes, so what follows a header is checked.
struct BinaryHeader {
  std::size_t source_hash;
  std::size_t size;
  std::size_t binary_hash;
};

constexpr std::hash<std::string_view> hash_of;

// Such a lock belongs to the process, and so ends with a worker that dies in its build.
class ByteLock {
 public:
  ByteLock(int fd, off_t byte) : fd_(fd), byte_(byte) { set(F_WRLCK); }
  ByteLock(const ByteLock&) = delete;
  ByteLock& operator=(const ByteLock&) = delete;
  ~ByteLock() { set(F_UNLCK); }

 private:
  void set(short type) const {
    struct flock lock{
        .l_type = type, .l_whence = SEEK_SET, .l_start = byte_, .l_len = 1, .l_pid = 0};
    fcntl(fd_, F_SETLKW, &lock);
  }

  int fd_;
  off_t byte_;
};

}  // namespace

std::string BinaryStore::find_or_add(std::string_view source,
                                     const std::function<std::string()>& build) const {
  const ByteLock lock(fd_, static_cast<off_t>(hash_of(source) >> 2));
  if (std::optional<std::string> binary = find(source)) return std::move(*binary);
  std::string binary = build();
  if (!binary.empty()) add(source, binary);
  return binary;
}

std::optional<std::string> BinaryStore::find(std::string_view source) const {
  struct stat file{};
  if (fstat(fd_, &file) != 0) return std::nullopt;
  const std::size_t wanted = hash_of(source);
  BinaryHeader header{};
  for (off_t at = 0; pread(fd_, &header, sizeof header, at) == sizeof header;
       at += static_cast<off_t>(header.size)) {
    at += sizeof header;
    if (at > file.st_size || std::cmp_greater(header.size, file.st_size - at)) break;
    if (header.source_hash != wanted) continue;
    std::string binary(header.size, '\0');
    if (pread(fd_, binary.data(), binary.size(), at) >= 0 && hash_of(binary) == header.binary_hash)
      return binary;
  }
  return std::nullopt;
}

void BinaryStore::add(std::string_view source, std::string_view binary) const {
  const BinaryHeader header{hash_of(source), binary.size(), hash_of(binary)};
  // One write, so that no other worker's comes in between. If it fails, the others build their own.
  const std::string record = std::string(reinterpret_cast<const char*>(&header), sizeof header) +=
      binary;
  std::ignore = write(fd_, record.data(), record.size());
}

}  // namespace clstress

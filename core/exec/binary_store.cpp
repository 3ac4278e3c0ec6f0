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
void set_lock(int fd, off_t byte, short type) {
  struct flock lock{.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1, .l_pid = 0};
  fcntl(fd, F_SETLKW, &lock);
}

}  // namespace

BinaryStore::Claim::Claim(const BinaryStore& store, std::string_view source)
    : fd_(store.fd_), byte_(static_cast<off_t>(hash_of(source) >> 2)) {
  set_lock(fd_, byte_, F_WRLCK);
}

BinaryStore::Claim::~Claim() { set_lock(fd_, byte_, F_UNLCK); }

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

#include "core/exec/binary_store.hpp"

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

}  // namespace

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

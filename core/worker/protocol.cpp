#include "core/worker/protocol.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

namespace clstress {

void Channel::send(const Json& message) const {
  const std::string line = dump(message) + '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t sent = ::send(fd_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) rest.remove_prefix(static_cast<std::size_t>(sent));
  }
}

std::optional<Json> Channel::receive(int milliseconds) {
  // The two sides take turns, so a line end is always the last byte.
  while (!pending_.ends_with('\n')) {
    pollfd waiting{fd_, POLLIN, 0};
    if (milliseconds >= 0 && poll(&waiting, 1, milliseconds) <= 0) return std::nullopt;
    std::array<char, 16 * KiB> chunk;
    const ssize_t count = read(fd_, chunk.data(), chunk.size());
    if (count < 0 && errno == EINTR) continue;
    closed_ = count <= 0;
    if (closed_) return std::nullopt;
    pending_.append(chunk.data(), static_cast<std::size_t>(count));
  }
  // A driver that has damaged the worker's memory may have damaged the message.
  Json message = Json::parse(std::exchange(pending_, {}), nullptr, false);
  closed_ = message.is_discarded();
  return closed_ ? std::nullopt : std::optional(std::move(message));
}

}  // namespace clstress

#include "core/worker/protocol.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

namespace clstress {
namespace {

Json::json_pointer place_of(const Capability& capability) {
  return Json::json_pointer('/' + std::string(capability.key));
}

}  // namespace

void to_json(Json& json, const DeviceInfo& device) {
  json = {{"index", device.index},
          {"name", device.name},
          {"platform", device.platform},
          {"driver_version", device.driver_version},
          {"version", device.version}};
  for (const Capability* capability : capabilities()) {
    json[place_of(*capability)] = capability->members != 0 ? Json(device.members(*capability))
                                  : capability->is_flag    ? Json(device.has(*capability))
                                                           : Json(device[*capability]);
  }
}

// Summaries from older versions lack the newer fields.
void from_json(const Json& json, DeviceInfo& device) {
  device.index = json.value("index", 0U);
  device.name = json.value("name", "");
  device.platform = json.value("platform", "");
  device.driver_version = json.value("driver_version", "");
  device.version = json.value("version", "");
  for (const Capability* capability : capabilities()) {
    if (!json.contains(place_of(*capability))) continue;
    const Json& value = json[place_of(*capability)];
    if (capability->members != 0) {
      device.set_members(*capability, value.get<std::string>());
    } else {
      device.set(*capability, capability->is_flag ? u64{value.get<bool>()} : value.get<u64>());
    }
  }
}

void Channel::send(const Json& message) const {
  const std::string line = dump(message) + '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t sent = ::send(fd_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) rest.remove_prefix(static_cast<std::size_t>(sent));
  }
}

std::optional<Json> Channel::receive(int milliseconds) {
  std::size_t end = pending_.find('\n');
  while (end == std::string::npos) {
    pollfd waiting{fd_, POLLIN, 0};
    if (milliseconds >= 0 && poll(&waiting, 1, milliseconds) <= 0) return std::nullopt;
    std::array<char, 16 * KiB> chunk;
    const ssize_t count = read(fd_, chunk.data(), chunk.size());
    if (count < 0 && errno == EINTR) continue;
    closed_ = count <= 0;
    if (closed_) return std::nullopt;
    const std::size_t searched = pending_.size();
    end = pending_.append(chunk.data(), static_cast<std::size_t>(count)).find('\n', searched);
  }
  // A driver that has damaged the worker's memory may have damaged the message.
  Json message = Json::parse(std::string_view(pending_).substr(0, end), nullptr, false);
  pending_.erase(0, end + 1);
  closed_ = message.is_discarded();
  return closed_ ? std::nullopt : std::optional(std::move(message));
}

}  // namespace clstress

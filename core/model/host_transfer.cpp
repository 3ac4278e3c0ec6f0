#include "core/model/host_transfer.hpp"

namespace clstress {

HostTransfer::HostTransfer(Model& model, const Op& op, Command& command, Direction direction,
                           const Region& device, const Rect& host)
    : model_(model),
      command_(command),
      direction_(direction),
      device_(device),
      host_(host),
      blocking_(op.as<bool>(field::blocking)),
      size_(host.padded_end()) {
  const Memory& memory = *device.memory;
  model.flaw(mistake::host_access,
             !(direction == read ? memory.host_reads() : memory.host_writes()));
  // An invalid call may name any size; it is given room for what a careless driver might touch.
  if (!model.flawless()) size_ = std::min({size_, memory.size + 4 * KiB, 64 * MiB});
  array_ = model.allocate(size_, op[field::skew]);
  if (direction == read) {
    command.reads(device);
  } else {
    command.does({device, {nullptr, host}, data_of(op)});
    model.emit(step::Store{array_, {0, size_, data_of(op)}});
  }
}

step::Expect HostTransfer::expectation() {
  std::vector<Piece> pieces;
  u64 position = 0;
  const auto untouched_until = [&](u64 end) {
    if (end > position) pieces.push_back({position, end - position, Content::poison()});
  };
  const Rect& rect = device_.rect;
  for (u64 row = 0, rows = rect.rows(); row < rows; ++row) {
    untouched_until(host_.row_begin(row));
    model_.read(*device_.memory, rect.row_begin(row), rect.region[0], host_.row_begin(row), pieces);
    position = pieces.back().end();
  }
  untouched_until(size_);
  const bool linear = size_ == rect.region[0];
  Storage& storage = model_.storage(*device_.memory);
  storage.compared |= linear && size_ == storage.size;
  return model_.expectation(array_, pieces, *device_.memory, linear ? rect.begin() : max_u64);
}

void HostTransfer::enqueue(const Function& function, std::initializer_list<Arg> args) {
  const bool valid = command_.enqueue(function, args);
  // A blocking write hands its source back at once, but is not taken as proof of completion: older
  // revisions promise only that the source was captured.
  if (!valid || (direction_ == write && blocking_)) {
    model_.emit(step::Free{array_});
  } else if (direction_ == write) {
    model_.defer({command_.stamp(), {}, array_, size_});
  } else {
    model_.defer({command_.stamp(), expectation(), array_, size_});
    if (blocking_) model_.observe(command_.past());
  }
}

}  // namespace clstress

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
      size_(host.padded_end()),
      data_(direction == read ? Content::poison() : data_of(op)) {
  const Memory& memory = *device.memory;
  model.flaw(mistake::host_access,
             !(direction == read ? memory.host_reads() : memory.host_writes()));
  // An invalid call may name any size; it is given room for what a careless driver might touch.
  if (!model.flawless()) size_ = std::min({size_, memory.size + 4 * KiB, 64 * MiB});
  if (op[field::via] != 0) {
    use_mapping(op);
  } else {
    array_ = model.allocate(size_, op[field::skew]);
  }
  if (direction == write || mapping_ != nullptr)
    model.emit(step::Store{array_, {start_, size_, data_}});
  if (op.as<bool>(field::read_only_pages)) model.emit(step::Protect{array_});
  if (direction == read) {
    command.reads(device);
  } else {
    command.does({device, {nullptr, host}, data_});
  }
}

void HostTransfer::use_mapping(const Op& op) {
  mapping_ = &model_.get<Mapping>(op.id(field::via));
  array_ = mapping_->slot;
  start_ = op[field::skew];
  Model::require(mapping_->pitches.row == 0 && !model_.storage(model_.memory_of(*mapping_)).shared,
                 "via needs a mapping of a buffer that is not over SVM");
  Model::require(!op.is_invalid() && model_.flawless() && !op.as<bool>(field::read_only_pages),
                 "via goes with neither an invalid call nor read-only-pages");
  Model::require(
      mapping_->writable() && start_ < mapping_->size && size_ <= mapping_->size - start_,
      "via needs a mapping for writing, with room for the transfer after its skew");
  Model::require(model_.host.includes(mapping_->stamp) && model_.host.includes(mapping_->transfer),
                 "the host has not waited for the mapping, or for the last transfer with it");
}

std::vector<Piece> HostTransfer::contents() {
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
  return pieces;
}

void HostTransfer::enqueue(const Function& function, std::initializer_list<Arg> args) {
  if (!command_.enqueue(function, args)) {
    model_.emit(step::Free{array_});
    return;
  }
  std::vector<Piece> pieces =
      direction_ == read ? contents() : std::vector<Piece>{{0, size_, data_}};
  for (Piece& piece : pieces) piece.begin += start_;
  Model::Pending pending{
      command_.stamp(), {}, mapping_ != nullptr ? 0 : array_, mapping_ != nullptr ? 0 : size_};
  if (direction_ == read) {
    const bool linear = size_ == device_.rect.region[0] && start_ == 0;
    Storage& storage = model_.storage(*device_.memory);
    storage.compared |= linear && size_ == storage.size;
    pending.expect = model_.expectation(array_, pieces, *device_.memory,
                                        linear ? device_.rect.begin() : max_u64);
  }
  if (mapping_ != nullptr) {
    for (Piece& piece : pieces) piece.begin += mapping_->offset;
    model_.write(model_.memory_of(*mapping_), std::move(pieces));
  }
  if (direction_ == write && blocking_) {
    if (pending.host != 0) model_.emit(step::Free{array_});
    if (model_.counts_on_blocking_writes) model_.written.follow(command_.past());
    return;
  }
  if (mapping_ != nullptr) mapping_->transfer = command_.stamp();
  model_.defer(pending);
  if (blocking_) model_.observe(command_.past());
}

}  // namespace clstress

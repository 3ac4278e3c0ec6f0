#include "core/exec/host_pool.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

#include "core/plan/content.hpp"

namespace clstress {
namespace {

constexpr u64 page = 4 * KiB;
constexpr u64 max_idle_bytes = 192 * MiB;

}  // namespace

void HostBlock::Unmap::operator()(u8* start) const { munmap(start, capacity); }

void HostBlock::protect(bool on) {
  if (std::exchange(read_only, on) == on) return;
  if (mprotect(base.get(), capacity(), on ? PROT_READ : PROT_READ | PROT_WRITE) != 0)
    throw std::bad_alloc();
}

std::unique_ptr<HostBlock> HostPool::take(u64 size, u64 skew) {
  // One that is still lent goes to the back, since a driver may never destroy some buffers.
  for (int passed_over = 0; passed_over < 2 && !lent_.empty();) {
    auto oldest = std::move(lent_.front());
    lent_.pop_front();
    passed_over += oldest->lent.load(std::memory_order_acquire) ? 1 : 0;
    give_back(std::move(oldest));
  }

  const u64 end = page + skew + size + guard_bytes;
  const auto order = static_cast<std::size_t>(std::bit_width(std::max(end, 4 * page) - 1));
  std::unique_ptr<HostBlock> block;
  if (idle_[order].empty()) {
    const u64 capacity = u64{1} << order;
    void* base = mmap(nullptr, capacity, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED) throw std::bad_alloc();
    block = std::make_unique<HostBlock>();
    block->base = {static_cast<u8*>(base), {capacity}};
  } else {
    block = std::move(idle_[order].back());
    idle_[order].pop_back();
    idle_bytes_ -= block->poisoned;
  }
  if (block->poisoned < end) {
    Content::poison().write(block->base.get() + block->poisoned, end - block->poisoned);
    block->poisoned = end;
  }
  block->offset = page + skew;
  block->size = size;
  return block;
}

void HostPool::give_back(std::unique_ptr<HostBlock> block) {
  if (block->lent.load(std::memory_order_acquire)) {
    lent_.push_back(std::move(block));
    return;
  }
  block->protect(false);
  Content::poison().write(block->data(), block->size);
  // Making room from the largest down keeps the small blocks that most cases use.
  for (auto& blocks : std::views::reverse(idle_)) {
    while (idle_bytes_ + block->poisoned > max_idle_bytes && !blocks.empty()) {
      idle_bytes_ -= blocks.back()->poisoned;
      blocks.pop_back();
    }
    if (idle_bytes_ + block->poisoned <= max_idle_bytes) break;
  }
  idle_bytes_ += block->poisoned;
  idle_[std::bit_width(block->capacity() - 1)].push_back(std::move(block));
}

}  // namespace clstress

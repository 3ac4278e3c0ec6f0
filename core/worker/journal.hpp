#pragma once

#include <algorithm>
#include <atomic>
#include <string>
#include <vector>

#include "core/schema/field.hpp"

namespace clstress {

// The latest cases that a worker has started, each as a token or as text. It lives in shared
// memory, so that a failure's history outlasts the process.
class Journal {
 public:
  void clear() { length_ = 0; }
  // Grows with each entry.
  [[nodiscard]] u64 length() const { return length_; }

  // An entry that is too long to keep is left empty.
  void append(std::string_view text) {
    if (text.size() > capacity / 4) text = {};
    const u64 length = length_.load(std::memory_order_relaxed);
    const std::size_t before_end =
        text.copy(&ring_[length % capacity], capacity - length % capacity);
    text.copy(ring_.data(), text.npos, before_end);
    ring_[(length + text.size()) % capacity] = '\0';
    length_.store(length + text.size() + 1, std::memory_order_release);
  }

  // Up to `count` of the entries that there were at that length, oldest first.
  [[nodiscard]] std::vector<std::string> entries(u64 length, std::size_t count) const {
    std::vector<std::string> found;
    // The oldest part may be overwritten at any moment.
    const u64 oldest = length - std::min<u64>(length, capacity * 3 / 4);
    for (u64 end = length; end > oldest && found.size() < count;) {
      u64 begin = end - 1;
      while (begin > oldest && ring_[(begin - 1) % capacity] != '\0') --begin;
      if (begin == oldest && oldest != 0) break;
      std::string& text = found.emplace_back();
      for (u64 i = begin; i + 1 < end; ++i) text += ring_[i % capacity];
      end = begin;
    }
    std::ranges::reverse(found);
    return found;
  }

 private:
  static constexpr std::size_t capacity = 2 * MiB;
  std::atomic<u64> length_ = 0;
  std::array<char, capacity> ring_;
};

}  // namespace clstress

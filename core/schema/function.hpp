#pragma once

#include <CL/cl.h>

#include <algorithm>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "core/schema/field.hpp"

namespace clstress {

// An OpenCL entry point, or a check, that can be called with its arguments as plain words, or
// printed by name.
struct Function {
  std::string_view name;
  // A function that returns an object or pointer puts it in `result`. Its trailing error-code
  // parameter is supplied here and is not among the arguments. One that returns nothing succeeds.
  cl_int (*invoke)(const u64* arguments, void*& result);
  bool creates;
  bool enqueues;
  u32 pointers;  // one bit for each parameter that is one
};

inline constexpr std::size_t max_arguments = 16;

// What the error-code parameter holds before a call, so that a driver must really store into it.
inline constexpr cl_int status_not_stored = 0x5A5A;

namespace detail {

template <typename T>
T from_word(u64 word) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(word);
  } else {
    return static_cast<T>(word);
  }
}

template <auto entry, typename Result, typename... Parameters>
constexpr Function describe(std::string_view name, Result (* /*signature*/)(Parameters...)) {
  constexpr bool creates = std::is_pointer_v<Result>;
  static_assert(sizeof...(Parameters) <= max_arguments);
  const auto invoke = [](const u64* arguments, void*& result) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      using List = std::tuple<Parameters...>;
      cl_int status = status_not_stored;
      if constexpr (creates) {
        result = entry(from_word<std::tuple_element_t<I, List>>(arguments[I])..., &status);
      } else if constexpr (std::is_void_v<Result>) {
        entry(from_word<std::tuple_element_t<I, List>>(arguments[I])...);
        status = CL_SUCCESS;
      } else {
        status = entry(from_word<std::tuple_element_t<I, List>>(arguments[I])...);
      }
      return status;
    }(std::make_index_sequence<sizeof...(Parameters) - (creates ? 1 : 0)>());
  };
  u32 pointers = 0;
  [[maybe_unused]] u32 bit = 1;
  ((pointers |= std::is_pointer_v<Parameters> ? bit : 0, bit *= 2), ...);
  return {name, invoke, creates, name.starts_with("clEnqueue") || name.starts_with("enqueue_"),
          pointers};
}

template <std::size_t N>
struct Name {
  constexpr Name(const char (&given)[N]) { std::copy_n(given, N, text); }
  char text[N]{};
};
template <auto entry, Name name>
inline constexpr Function function = describe<entry>(name.text, entry);

}  // namespace detail

// The one Function of an entry point, as in CLSTRESS_API(clFinish).
#define CLSTRESS_API(entry) (::clstress::detail::function<&(entry), #entry>)

// The header's names for the values of one parameter, for messages and reproducers.
struct Symbol {
  std::string_view name;
  std::int64_t value;
};
#define CLSTRESS_SYMBOL(name) \
  ::clstress::Symbol { #name, name }
struct Symbols {
  std::span<const Symbol> rows;
  bool bits = false;

  [[nodiscard]] std::string spell(u64 value) const;
};

namespace symbols {
extern const Symbols boolean, status, execution_status, mem_flags, map_flags, migration_flags,
    queue_properties, command_type, name;
}

}  // namespace clstress

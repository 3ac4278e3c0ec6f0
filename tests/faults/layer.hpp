#pragma once

#include <CL/cl_icd.h>

#include <functional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "tests/faults/catalogue.hpp"

// A hook is a callable `(Call, Next<Call>)`, where Call is a struct like those in
// enqueue_calls.hpp. The hooks of the active faults form one chain for each entry point, which ends
// in the driver. Chains are built before the first call and never change, so walking them needs no
// lock.
namespace clstress::faults {

// The table below this layer. Calls made through it are seen by no fault.
inline cl_icd_dispatch driver{};

template <class Call>
auto call_driver(const Call& call) {
  // An extension's functions are in no table, so their calls keep the driver's address.
  if constexpr (requires { Call::driver_function; }) {
    return std::apply(Call::driver_function.load(), call.arguments());
  } else {
    return std::apply(driver.*Call::entry, call.arguments());
  }
}

template <class Call>
using Result = decltype(call_driver(std::declval<Call>()));

// The rest of a chain.
template <class Call>
class Next {
 public:
  using Body = std::function<Result<Call>(Call, Next)>;

  Result<Call> operator()(const Call& call) const {
    return link_ ? link_->body(call, link_->rest) : call_driver(call);
  }

  // Links are never freed, because calls can arrive while the process exits.
  void prepend(const Body& body) { link_ = new Link{body, *this}; }

 private:
  struct Link {
    Body body;
    Next rest;
  };
  const Link* link_ = nullptr;
};

template <class Call>
inline Next<Call> chain;

template <class Call, class... Args>
Result<Call> CL_API_CALL enter_chain(Args... args) {
  return chain<Call>(Call{args...});
}

// Puts a hook at the front of its chain and points the layer's table at that chain.
using Installer = std::function<void(cl_icd_dispatch&)>;

// Hooks several entry points with one generic lambda.
template <class... Calls, class Hook>
Installer on_each(const Hook& hook) {
  return [hook](cl_icd_dispatch& table) {
    ((chain<Calls>.prepend(hook), table.*Calls::entry = enter_chain<Calls>), ...);
  };
}

class Registry {
 public:
  // Each hook is a lambda `(Call, Next<Call>)` or the result of on_each().
  template <class... Hooks>
  void add(const Fault& row, const Hooks&... hooks) {
    rows_.push_back(row);
    installers_.push_back({to_installer(std::function(hooks))...});
  }

  std::span<const Fault> rows() const { return rows_; }

  void install(size_t row, cl_icd_dispatch& table) const {
    for (const Installer& installer : installers_[row]) installer(table);
  }

 private:
  static Installer to_installer(const Installer& installer) { return installer; }

  template <class Call>
  static Installer to_installer(const std::function<Result<Call>(Call, Next<Call>)>& hook) {
    return on_each<Call>(hook);
  }

  std::vector<Fault> rows_;
  std::vector<std::vector<Installer>> installers_;
};

const Registry& registry();

}  // namespace clstress::faults

// How every case ends. What each stage means for an object is up to its kind.
#include <ranges>

#include "core/model/model.hpp"

namespace clstress {
namespace {

template <typename Visit>
void each_by_kind(Model& m, Visit visit) {
  for (const ObjectKind* kind : object_kinds()) {
    m.each<Handle>([&](Handle& object) {
      if (object.kind == kind) visit(object);
    });
  }
}

void run_stage(Model& m, void (*ObjectKind::*stage)(Model&, Handle&)) {
  each_by_kind(m, [&](Handle& object) {
    if (object.kind->*stage != nullptr) (object.kind->*stage)(m, object);
  });
}

}  // namespace

void Model::checkpoint() {
  threads.join(*this);
  memory = 0;  // reading back must not count against the limit
  run_stage(*this, &ObjectKind::settle);
  run_stage(*this, &ObjectKind::read_back);
  run_stage(*this, &ObjectKind::drain);
  run_stage(*this, &ObjectKind::at_rest);
  const auto release_all = [&](Handle& object) {
    while (object.id != 0 && object.references > 0) release(object);
  };
  for (Handle* object : std::views::reverse(current)) {
    if (object->pins != 0) release_all(*object);
  }
  each_by_kind(*this, release_all);
  run_stage(*this, &ObjectKind::after_release);
  for (const Storage& lent : storages) {
    if (lent.host != 0 && !lent.shared) emit(step::Free{lent.host});
  }
  current.resize(1);
  storages.clear();
  context = {};
  facts = {};
}

}  // namespace clstress

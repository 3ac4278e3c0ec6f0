#include "core/model/effect.hpp"

namespace clstress {

std::vector<Piece> packed_contents(Model& model, const Region& region) {
  const u64 width = region.rect.region[0];
  std::vector<Piece> pieces;
  for (u64 row = 0, rows = region.rect.rows(); row < rows; ++row)
    model.read(*region.memory, region.rect.row_begin(row), width, row * width, pieces);
  return pieces;
}

void Effect::apply(Model& model) const {
  const u64 width = target.rect.region[0];
  const u64 rows = target.rect.rows();
  std::vector<Piece> pieces;
  pieces.reserve(rows);
  for (u64 row = 0; row < rows; ++row) {
    const u64 to = target.rect.row_begin(row);
    if (gather) {
      gather(model, row, to, pieces);
    } else if (source.memory != nullptr) {
      model.read(*source.memory, source.rect.row_begin(row), width, to, pieces);
    } else {
      pieces.push_back({to, width, data.skip(source.rect.row_begin(row))});
    }
  }
  if (!fidelity.is_full()) pieces = fidelity.filter(pieces, target.rect.begin());
  model.write(*target.memory, std::move(pieces));
}

}  // namespace clstress

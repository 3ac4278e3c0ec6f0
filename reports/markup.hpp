#pragma once

#include <pugixml.hpp>
#include <sstream>

#include "reports/prose.hpp"

namespace clstress {

using Attributes = std::initializer_list<std::pair<const char*, std::string>>;

// All text enters a document here, and so stays text.
inline pugi::xml_node element(pugi::xml_node parent, const char* tag, Attributes attributes = {},
                              std::string_view text = {}) {
  pugi::xml_node node = parent.append_child(tag);
  for (const auto& [name, value] : attributes)
    node.append_attribute(name) = clean_text(value).c_str();
  if (!text.empty()) node.text() = clean_text(text).c_str();
  return node;
}

inline std::string serialise(const pugi::xml_document& document, unsigned flags) {
  std::ostringstream out;
  document.save(out, "  ", flags);
  return std::move(out).str();
}

}  // namespace clstress

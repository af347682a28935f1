#include "analysis/heap/shapes.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"

namespace leakfarm::heap {
namespace {

constexpr size_t kMaxNameLength = 120;

// The length that JavaScript gives the text.
size_t Utf16Length(absl::string_view text) {
  size_t length = 0;
  for (const unsigned char byte : text)
    length += ((byte & 0xC0) != 0x80 ? 1 : 0) + (byte >= 0xF0 ? 1 : 0);
  return length;
}

std::string QuotedIfAmbiguous(absl::string_view property) {
  if (property.find_first_of(",'\"{}") == property.npos) return std::string(property);
  return nlohmann::json(std::string(property))
      .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// Takes as many properties as fit in the name.
Interface InterfaceOf(const Snapshot& snapshot, const std::vector<StringIndex>& properties) {
  Interface result = {"{"};
  size_t length = 1;
  for (const StringIndex index : properties) {
    const absl::string_view property = snapshot.strings[index];
    if (property == "__proto__") continue;
    const std::string shown = QuotedIfAmbiguous(property);
    if (length > 1 && length + Utf16Length(shown) > kMaxNameLength) break;
    absl::StrAppend(&result.name, length > 1 ? ", " : "", shown);
    length += Utf16Length(shown) + (length > 1 ? 2 : 0);
    result.properties.emplace_back(property);
  }
  result.name += "}";
  return result;
}

}  // namespace

Shapes::Shapes(const Snapshot& snapshot) : snapshot_(snapshot) {
  // The keys point into the shapes' own lists, which stay in place when `shapes_` grows.
  absl::flat_hash_map<absl::Span<const StringIndex>, uint32_t> known;
  std::vector<StringIndex> properties;
  uint32_t shape = kNone;
  for (NodeIndex node = 0; node < snapshot.node_count(); ++node) {
    if (snapshot.type[node] != NodeType::kObject || snapshot.NameOf(node) != "Object") continue;
    properties.clear();
    for (const EdgeIndex edge : snapshot.EdgesOf(node)) {
      if (snapshot.edges[edge].type() == EdgeType::kProperty)
        properties.push_back(snapshot.edges[edge].name());
    }
    if (shape == kNone || shapes_[shape].properties != properties) {
      if (const auto found = known.find(properties); found != known.end()) {
        shape = found->second;
      } else {
        shape = shapes_.size();
        known[shapes_.emplace_back(Shape{properties}).properties] = shape;
      }
    }
    ++shapes_[shape].objects;
    members_.push_back({node, shape});
  }
}

std::vector<Interface> Shapes::InferInterfaces() const {
  struct Candidate {
    const Shape* example;
    size_t objects = 0;
  };
  std::vector<Candidate> candidates;
  absl::flat_hash_map<std::string, size_t> positions;
  for (const Shape& shape : shapes_) {
    Interface interface = InterfaceOf(snapshot_, shape.properties);
    if (interface.properties.empty()) continue;
    const auto [entry, is_new] =
        positions.try_emplace(std::move(interface.name), candidates.size());
    if (is_new) candidates.push_back({&shape});
    candidates[entry->second].objects += shape.objects;
  }
  std::erase_if(candidates, [&](const Candidate& candidate) {
    return candidate.objects < 2 || candidate.objects * 1000 < members_.size();
  });
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::objects);
  std::vector<Interface> interfaces;
  interfaces.reserve(candidates.size());
  for (const Candidate& candidate : candidates) {
    interfaces.push_back(InterfaceOf(snapshot_, candidate.example->properties));
  }
  return interfaces;
}

std::vector<uint32_t> Shapes::Match(const std::vector<Interface>& interfaces) const {
  // Properties get numbers, since the interfaces may come from a snapshot with other strings.
  absl::flat_hash_map<absl::string_view, uint32_t> numbers;
  std::vector<std::vector<uint32_t>> needs;
  for (const Interface& interface : interfaces) {
    std::vector<uint32_t>& needed = needs.emplace_back();
    for (const std::string& property : interface.properties) {
      needed.push_back(numbers.try_emplace(property, numbers.size()).first->second);
    }
    std::ranges::sort(needed);
  }
  // An interface is tried only on shapes with its last-numbered property, which tends to be rare.
  std::vector<std::vector<uint32_t>> tried_for(numbers.size());
  for (uint32_t i = 0; i < needs.size(); ++i) tried_for[needs[i].back()].push_back(i);

  std::vector<uint32_t> matches, present;
  for (const Shape& shape : shapes_) {
    present.clear();
    for (const StringIndex property : shape.properties) {
      if (const auto found = numbers.find(snapshot_.strings[property]); found != numbers.end()) {
        present.push_back(found->second);
      }
    }
    std::ranges::sort(present);
    uint32_t best = kNone;
    for (const uint32_t property : present) {
      for (const uint32_t i : tried_for[property]) {
        const bool better =
            best == kNone || std::pair(needs[i].size(), best) > std::pair(needs[best].size(), i);
        if (better && std::ranges::includes(present, needs[i])) best = i;
      }
    }
    matches.push_back(best);
  }
  return matches;
}

}  // namespace leakfarm::heap

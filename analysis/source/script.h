#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/source/source_map.h"
#include "proto/heap.pb.h"

namespace leakfarm {

// A script as V8 ran it.
struct ScriptText {
  std::string url;
  std::string source;
  // Its sourceMappingURL, or empty.
  std::string map_url;
  // Where it starts in its page, from 0, if it is inline.
  int line = 0;
  int column = 0;
};

// `reference` as a URL from `base`, or a path if `base` is one.
std::string ResolveReference(const std::string& base, const std::string& reference);

// Leads from places and names in a script to those that its author wrote.
class Script {
 public:
  // `map_url` is what the map's sources are relative to.
  Script(const ScriptText& text, std::optional<SourceMap> map, std::string map_url);

  // The original file, line and function of a place in this script, and whose code that is.
  // `function_start` is the place at which its function begins.
  v1::SourceLocation Original(const v1::SourceLocation& place,
                              const v1::SourceLocation& function_start) const;

  // The original name of an identifier that stands close to `place`; else the identifier itself.
  std::string OriginalName(const std::string& identifier, const v1::SourceLocation& place) const;

  // The first assignment to `variable` in the function that begins at `function_start`.
  std::optional<v1::SourceLocation> FindAssignment(const std::string& variable,
                                                   const v1::SourceLocation& function_start) const;

 private:
  // A line and a column from 0, within the script.
  using Position = std::pair<int, int>;

  Position PositionOf(const v1::SourceLocation& place) const;
  Position PositionAt(size_t offset) const;
  size_t OffsetOf(const v1::SourceLocation& place) const;

  std::string url_;
  Position start_;
  // One byte for each UTF-16 unit, which is what columns count.
  std::string units_;
  std::vector<size_t> line_starts_ = {0};
  std::optional<SourceMap> map_;
  std::string map_url_;
};

}  // namespace leakfarm

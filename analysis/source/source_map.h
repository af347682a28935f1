#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace leakfarm {

// A source map of version 3, plain or indexed. Lines and columns count from 0.
class SourceMap {
 public:
  struct Source {
    // As the map has it, after its `sourceRoot`.
    std::string path;
    // The bundler marks it as not the user's own.
    bool ignored = false;
  };
  struct Origin {
    const Source* source;
    int line;
    int column;
    // The original identifier, if one starts exactly there.
    std::string name;
  };

  // Nothing if `json` is not a source map.
  static std::optional<SourceMap> Parse(absl::string_view json);

  // Nothing for code that has no original.
  std::optional<Origin> Find(int line, int column) const;

 private:
  friend class SourceMapReader;
  struct Segment {
    int line = 0;
    int column = 0;
    int source = -1;
    int source_line = 0;
    int source_column = 0;
    int name = -1;
  };

  std::vector<Segment> segments_;
  std::vector<Source> sources_;
  std::vector<std::string> names_;
};

}  // namespace leakfarm

#include "analysis/source/source_map.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"

namespace leakfarm {
namespace {

using Json = nlohmann::json;

constexpr int kMaxDepth = 32;
constexpr int64_t kMaxPosition = 1 << 28;

struct Invalid {};

int Checked(int64_t value, int64_t limit = kMaxPosition) {
  if (value < 0 || value >= limit) throw Invalid();
  return static_cast<int>(value);
}

// Takes one signed number, in base 64 with five bits a digit, from the front of `text`.
int64_t TakeNumber(absl::string_view& text) {
  constexpr absl::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  int64_t bits = 0;
  for (int shift = 0; !text.empty() && shift <= 30; shift += 5) {
    const size_t digit = kDigits.find(text[0]);
    if (digit == kDigits.npos) break;
    text.remove_prefix(1);
    bits |= static_cast<int64_t>(digit & 31) << shift;
    if (digit < 32) return (bits & 1) != 0 ? -(bits >> 1) : bits >> 1;
  }
  throw Invalid();
}

}  // namespace

// Throws Invalid or a JSON exception.
class SourceMapReader {
 public:
  explicit SourceMapReader(SourceMap& map) : map_(map) {}

  // Adds a map whose generated code starts at `line` and `column`.
  void Add(const Json& json, int line, int column) {
    if (json.contains("sections")) {
      for (const Json& section : json["sections"]) {
        const int down = Checked(section.at("offset").at("line")),
                  right = Checked(section.at("offset").at("column"));
        // Code between sections belongs to none.
        const SourceMap::Segment& start = map_.segments_.emplace_back(
            SourceMap::Segment{Checked(line + down), Checked(down == 0 ? column + right : right)});
        Add(section.at("map"), start.line, start.column);
      }
      return;
    }
    const size_t first_source = map_.sources_.size(), first_name = map_.names_.size();
    AddSources(json);
    for (const Json& name : json.value("names", Json::array())) map_.names_.push_back(name);
    AddMappings(json.at("mappings").get_ref<const std::string&>(), line, column, first_source,
                first_name);
  }

 private:
  void AddSources(const Json& json) {
    const size_t first = map_.sources_.size();
    std::string root =
        json.contains("sourceRoot") && json["sourceRoot"].is_string() ? json["sourceRoot"] : "";
    if (!root.empty() && !absl::EndsWith(root, "/")) root += '/';
    for (const Json& path : json.at("sources"))
      map_.sources_.push_back({root + (path.is_string() ? path.get<std::string>() : "")});
    for (const char* key : {"ignoreList", "x_google_ignoreList"}) {
      for (const size_t index : json.value(key, Json::array())) {
        if (index < map_.sources_.size() - first) map_.sources_[first + index].ignored = true;
      }
    }
  }

  void AddMappings(absl::string_view mappings, int line, int column, size_t first_source,
                   size_t first_name) {
    // Each field is a change from the last. Only the generated column starts again on each line.
    std::array<int64_t, 5> fields = {column, static_cast<int64_t>(first_source), 0, 0,
                                     static_cast<int64_t>(first_name)};
    for (const absl::string_view row : absl::StrSplit(mappings, ';')) {
      for (absl::string_view text : absl::StrSplit(row, ',', absl::SkipEmpty())) {
        size_t count = 0;
        for (; !text.empty() && count < fields.size(); ++count) fields[count] += TakeNumber(text);
        SourceMap::Segment& segment =
            map_.segments_.emplace_back(SourceMap::Segment{line, Checked(fields[0])});
        if (count < 4) continue;
        segment.source = Checked(fields[1], std::ssize(map_.sources_));
        segment.source_line = Checked(fields[2]);
        segment.source_column = Checked(fields[3]);
        if (count == 5) segment.name = Checked(fields[4], std::ssize(map_.names_));
      }
      line = Checked(line + 1);
      fields[0] = 0;
    }
  }

  SourceMap& map_;
};

std::optional<SourceMap> SourceMap::Parse(absl::string_view json) try {
  // A server may put this line first, so that the map cannot be run as a script.
  if (absl::StartsWith(json, ")]}'")) json.remove_prefix(std::min(json.find('\n'), json.size()));
  const auto wanted = [](int depth, Json::parse_event_t event, const Json& value) {
    return depth < kMaxDepth && (event != Json::parse_event_t::key || value != "sourcesContent");
  };
  SourceMap map;
  SourceMapReader(map).Add(Json::parse(json.begin(), json.end(), wanted), 0, 0);
  std::ranges::stable_sort(map.segments_, {}, [](const Segment& segment) {
    return std::pair(segment.line, segment.column);
  });
  return map;
} catch (const Json::exception&) {
  return std::nullopt;
} catch (const Invalid&) {
  return std::nullopt;
}

std::optional<SourceMap::Origin> SourceMap::Find(int line, int column) const {
  const auto after = std::ranges::upper_bound(
      segments_, std::pair(line, column), {},
      [](const Segment& segment) { return std::pair(segment.line, segment.column); });
  if (after == segments_.begin()) return std::nullopt;
  const Segment& segment = *std::prev(after);
  if (segment.line != line || segment.source < 0) return std::nullopt;
  const bool named = segment.name >= 0 && segment.column == column;
  return Origin{&sources_[segment.source], segment.source_line, segment.source_column,
                named ? names_[segment.name] : ""};
}

}  // namespace leakfarm

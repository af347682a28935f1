#include "analysis/source/script.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "analysis/source/ownership.h"
#include "analysis/text.h"
#include "re2/re2.h"

namespace leakfarm {
namespace {

// How far from a place an identifier may stand, as in `name = async function (`.
constexpr size_t kNearby = 40;

bool IsIdentifierUnit(char unit) { return absl::ascii_isalnum(unit) || unit == '_' || unit == '$'; }

// A file as its author knows it: without the site's origin, a bundler's scheme or a query.
std::string ShortPath(std::string url) {
  static const RE2 kNoise(R"(^[a-z-]+://[^/]*|\?.*)");
  RE2::GlobalReplace(&url, kNoise, "");
  const std::string path = ("/" / std::filesystem::path(url)).lexically_normal().relative_path();
  return OneLine(path.empty() ? "/" : path, 300);
}

}  // namespace

std::string ResolveReference(const std::string& base, const std::string& reference) {
  static const RE2 kScheme("^[a-zA-Z][a-zA-Z0-9+.-]*:"),
      kParts(R"(^((?:([a-z]+:)//[^/?#]*)?)([^?#]*))");
  if (RE2::PartialMatch(reference, kScheme)) return reference;
  std::string origin, scheme, path;
  RE2::PartialMatch(base, kParts, &origin, &scheme, &path);
  if (absl::StartsWith(reference, "//")) return scheme + reference;
  return origin + (("/" / std::filesystem::path(path)).parent_path() / reference)
                      .lexically_normal()
                      .string();
}

Script::Script(const ScriptText& text, std::optional<SourceMap> map, std::string map_url)
    : url_(text.url),
      start_(text.line, text.column),
      map_(std::move(map)),
      map_url_(std::move(map_url)) {
  for (const unsigned char byte : text.source) {
    if (byte < 0x80) units_ += static_cast<char>(byte);
    if (byte >= 0xC0) units_.append(byte >= 0xF0 ? 2 : 1, '_');
    if (byte == '\n') line_starts_.push_back(units_.size());
  }
}

Script::Position Script::PositionOf(const v1::SourceLocation& place) const {
  const int line = place.line() - 1 - start_.first;
  return {line, place.column() - 1 - (line == 0 ? start_.second : 0)};
}

Script::Position Script::PositionAt(size_t offset) const {
  const auto line = std::ranges::upper_bound(line_starts_, offset) - 1;
  return {line - line_starts_.begin(), offset - *line};
}

size_t Script::OffsetOf(const v1::SourceLocation& place) const {
  const auto [line, column] = PositionOf(place);
  if (line < 0 || column < 0 || line >= std::ssize(line_starts_)) return units_.size();
  return std::min(units_.size(), line_starts_[line] + column);
}

v1::SourceLocation Script::Original(const v1::SourceLocation& place,
                                    const v1::SourceLocation& function_start) const {
  v1::SourceLocation original = place;
  original.clear_script_id();
  original.set_owner(v1::SourceLocation::OWNER_APP);
  original.set_file(ShortPath(url_));
  const auto [line, column] = PositionOf(place);
  const std::optional<SourceMap::Origin> origin = map_ ? map_->Find(line, column) : std::nullopt;
  if (!origin) {
    AssignPackage(url_, original);
    return original;
  }
  const std::string file = ResolveReference(map_url_, origin->source->path);
  original.set_file(ShortPath(file));
  original.set_line(origin->line + 1);
  original.set_column(origin->column + 1);
  original.set_function(OriginalName(place.function(), function_start));
  if (!AssignPackage(file, original) && !AssignPackage(url_, original) && origin->source->ignored) {
    original.set_owner(v1::SourceLocation::OWNER_DEPENDENCY);
  }
  return original;
}

std::string Script::OriginalName(const std::string& identifier,
                                 const v1::SourceLocation& place) const {
  const size_t offset = OffsetOf(place);
  const auto stands_at = [&](size_t at) {
    const size_t end = at + identifier.size();
    return at < units_.size() && units_.compare(at, identifier.size(), identifier) == 0 &&
           (at == 0 || !IsIdentifierUnit(units_[at - 1])) && !IsIdentifierUnit(units_[end]);
  };
  if (!map_ || identifier.empty()) return identifier;
  for (size_t distance = 0; distance <= kNearby + identifier.size(); ++distance) {
    // Before the start, the subtraction wraps to an offset that is out of range.
    for (const size_t at : {offset - distance, offset + distance}) {
      if (!stands_at(at)) continue;
      const auto [line, column] = PositionAt(at);
      const std::optional<SourceMap::Origin> origin = map_->Find(line, column);
      return origin && !origin->name.empty() ? OneLine(origin->name) : identifier;
    }
  }
  return identifier;
}

std::optional<v1::SourceLocation> Script::FindAssignment(
    const std::string& variable, const v1::SourceLocation& function_start) const {
  // The function ends at the brace that closes its body, or where an arrow's expression does.
  const size_t begin = OffsetOf(function_start);
  size_t end = begin;
  bool has_body = false;
  for (int depth = 0; end < units_.size(); ++end) {
    const char unit = units_[end];
    has_body |= unit == '{' && depth == 0;
    depth += (absl::StrContains("({[", unit) ? 1 : 0) - (absl::StrContains(")}]", unit) ? 1 : 0);
    if (depth < 0 || (depth == 0 && (has_body || unit == ';' || unit == ','))) break;
  }
  const RE2 assignment(absl::StrCat(R"([^\w$.]()", RE2::QuoteMeta(variable), R"()\s*\+?=[^=>])"));
  re2::StringPiece found;
  if (!RE2::PartialMatch(re2::StringPiece(units_).substr(begin, end - begin), assignment, &found))
    return std::nullopt;
  const auto [line, column] = PositionAt(found.data() - units_.data());
  v1::SourceLocation place = function_start;
  place.set_line(line + start_.first + 1);
  place.set_column(column + (line == 0 ? start_.second : 0) + 1);
  return place;
}

}  // namespace leakfarm

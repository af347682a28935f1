#include "analysis/text.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "re2/re2.h"

namespace leakfarm {

std::string ValidUtf8(absl::string_view text) {
  using Json = nlohmann::json;
  if (std::ranges::all_of(text, absl::ascii_isascii)) return std::string(text);
  return Json::parse(Json(std::string(text)).dump(-1, ' ', false, Json::error_handler_t::replace));
}

std::string Excerpt(absl::string_view text, size_t max_bytes) {
  static const RE2 kUnprintable(
      R"(\x1b\[[0-9;]*[A-Za-z]|[^\P{Cc}\n\t]|[\x{202A}-\x{202E}\x{2066}-\x{2069}])");
  size_t size = std::min(text.size(), max_bytes);
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;
  std::string clean = ValidUtf8(text.substr(0, size));
  RE2::GlobalReplace(&clean, kUnprintable, "");
  absl::StripAsciiWhitespace(&clean);
  return size < text.size() ? clean + "…" : clean;
}

std::string OneLine(absl::string_view text, size_t max_bytes) {
  return absl::StrReplaceAll(Excerpt(text, max_bytes), {{"\n", " "}, {"\t", " "}});
}

std::string Count(int64_t count, absl::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace leakfarm

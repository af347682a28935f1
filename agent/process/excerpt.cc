#include "agent/process/excerpt.h"

#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "absl/strings/ascii.h"
#include "re2/re2.h"

namespace leakfarm {

std::string Excerpt(absl::string_view text, size_t max_bytes) {
  using Json = nlohmann::json;
  static const RE2 kUnprintable(R"(\x1b\[[0-9;]*[A-Za-z]|[^\P{Cc}\n\t])");
  std::string clean = Json::parse(Json(std::string(text.substr(0, max_bytes)))
                                      .dump(-1, ' ', false, Json::error_handler_t::ignore));
  RE2::GlobalReplace(&clean, kUnprintable, "");
  absl::StripAsciiWhitespace(&clean);
  return text.size() > max_bytes ? clean + "…" : clean;
}

std::string DescribeOutput(const std::filesystem::path& file) {
  constexpr std::streamoff kTailBytes = 1200;
  std::ifstream input(file, std::ios::ate);
  input.seekg(std::max<std::streamoff>(0, input.tellg() - kTailBytes));
  std::ostringstream tail;
  tail << input.rdbuf();
  const std::string text = Excerpt(tail.str());
  return text.empty() ? "" : ". Its output ends:\n" + text;
}

}  // namespace leakfarm

#include "agent/scripts.h"

#include <fstream>
#include <sstream>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "agent/site/url.h"

namespace leakfarm {
namespace {

namespace fs = std::filesystem;

std::string WithoutQuery(const std::string& url) { return url.substr(0, url.find_first_of("?#")); }

}  // namespace

const Script* Scripts::Find(const v1::SourceLocation& place) {
  const std::string id = inspector_.ScriptAt(place);
  const auto [entry, is_new] = loaded_.try_emplace(id);
  if (is_new && !id.empty()) {
    if (const std::optional<ScriptText> text = inspector_.ReadScript(id))
      entry->second = Load(*text);
  }
  return entry->second.get();
}

std::unique_ptr<Script> Scripts::Load(const ScriptText& text) {
  if (absl::StartsWith(text.map_url, "data:")) {
    std::string json;
    absl::Base64Unescape(text.map_url.substr(text.map_url.find(',') + 1), &json);
    return std::make_unique<Script>(text, SourceMap::Parse(json), text.url);
  }
  // A bundler's "hidden" maps are written beside their scripts, with no comment that names them.
  const std::string url = text.map_url.empty() ? WithoutQuery(text.url) + ".map"
                                               : ResolveReference(text.url, text.map_url);
  std::optional<std::string> json = ReadFromFolder(url);
  if (!json) json = inspector_.Fetch(url);
  return std::make_unique<Script>(text, json ? SourceMap::Parse(*json) : std::nullopt, url);
}

// The folder may hold the site's whole tree or any end of it, so the longest path that is there
// wins.
std::optional<std::string> Scripts::ReadFromFolder(const std::string& map_url) const {
  if (map_folder_.empty()) return std::nullopt;
  const std::string path =
      ("/" / fs::path(WithoutQuery(WithoutOrigin(map_url)))).lexically_normal();
  for (size_t slash = 0; slash != std::string::npos; slash = path.find('/', slash + 1)) {
    const fs::path file = map_folder_.string() + path.substr(slash);
    if (std::error_code ignored; !fs::is_regular_file(file, ignored)) continue;
    std::ostringstream json;
    json << std::ifstream(file).rdbuf();
    return json.str();
  }
  return std::nullopt;
}

}  // namespace leakfarm

#include "agent/site/static_server.h"

#include <algorithm>
#include <fstream>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace leakfarm {
namespace {

namespace fs = std::filesystem;

// Only the types that a browser does not sniff for itself.
const char* ContentType(const fs::path& file) {
  static const std::map<std::string, const char*> kTypes = {
      {".html", "text/html; charset=utf-8"},
      {".htm", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".mjs", "text/javascript; charset=utf-8"},
      {".cjs", "text/javascript; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".txt", "text/plain; charset=utf-8"},
      {".json", "application/json"},
      {".wasm", "application/wasm"},
      {".svg", "image/svg+xml"},
      {".xml", "application/xml"},
  };
  const auto type = kTypes.find(absl::AsciiStrToLower(file.extension().string()));
  return type == kTypes.end() ? "application/octet-stream" : type->second;
}

bool IsFile(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

void SendFile(const fs::path& file, httplib::Response& response) {
  const size_t size = fs::file_size(file);
  if (size == 0) {
    response.set_content("", ContentType(file));
    return;
  }
  // Unlike a body, a provider is not compressed, which would take longer than the whole run.
  response.set_content_provider(size, ContentType(file),
                                [input = std::make_shared<std::ifstream>(file, std::ios::binary)](
                                    size_t offset, size_t length, httplib::DataSink& sink) {
                                  std::string piece(std::min<size_t>(length, 256 << 10), '\0');
                                  return input->seekg(static_cast<std::streamoff>(offset))
                                             .read(piece.data(), std::ssize(piece)) &&
                                         sink.write(piece.data(), piece.size());
                                });
}

void Answer(const fs::path& folder, const httplib::Request& request, httplib::Response& response) {
  // Normalising from the root drops every ".." that would climb out.
  const fs::path relative =
      ("/" / fs::path(request.path.c_str())).lexically_normal().relative_path();
  const fs::path path = folder / relative;
  if (path.has_filename() && IsFile(path / "index.html")) {
    // The page's relative URLs need the final slash.
    std::string target = request.target;
    response.set_redirect(target.insert(std::min(target.find('?'), target.size()), "/"));
    return;
  }
  std::vector<fs::path> candidates = {path, path / "index.html", path.string() + ".html"};
  if (!relative.has_extension() &&
      absl::StrContains(request.get_header_value("Accept"), "text/html")) {
    candidates.push_back(folder / "index.html");
  }
  if (const auto found = std::ranges::find_if(candidates, IsFile); found != candidates.end()) {
    SendFile(*found, response);
  } else {
    response.status = 404;
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<HttpListener>> ServeFolder(const fs::path& folder) {
  return HttpListener::Start(
      "127.0.0.1", 0, [folder](const httplib::Request& request, httplib::Response& response) {
        Answer(folder, request, response);
      });
}

}  // namespace leakfarm

#pragma once

#include <filesystem>
#include <memory>

#include "wire/http_listener.h"

namespace leakfarm {

// Serves `folder` on a free loopback port, as a static host would: /a is a, a/index.html or a.html.
// A page's address that is none of these gets /index.html, where a single-page app routes it.
absl::StatusOr<std::unique_ptr<HttpListener>> ServeFolder(const std::filesystem::path& folder);

}  // namespace leakfarm

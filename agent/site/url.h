#pragma once

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "re2/re2.h"

namespace leakfarm {

// Whether `url` has a scheme, and so needs no site.
inline bool IsFullUrl(const std::string& url) {
  static const RE2 kScheme("(?i)^([a-z]+://|data:|about:)");
  return RE2::PartialMatch(url, kScheme);
}

inline std::string WithoutOrigin(std::string url) {
  static const RE2 kOrigin("(?i)^https?://[^/?#]*");
  RE2::Replace(&url, kOrigin, "");
  return url;
}

// A relative `url` goes after the base's path, even if it starts with a slash.
inline std::string JoinUrl(const std::string& base, const std::string& url) {
  if (IsFullUrl(url)) return url;
  return absl::StrCat(absl::StripSuffix(base, "/"), "/", absl::StripPrefix(url, "/"));
}

}  // namespace leakfarm

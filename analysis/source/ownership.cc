#include "analysis/source/ownership.h"

#include "re2/re2.h"

namespace leakfarm {

bool AssignPackage(const std::string& path, v1::SourceLocation& location) {
  // The last node_modules counts, since packages nest. A CDN's URL has NAME@VERSION.
  static const RE2 kInstalled(R"(.*(?:^|/)node_modules/((?:@[^/]+/)?[^/.][^/]*)/)");
  static const RE2 kOnCdn(R"(://.*?/((?:@[^/@]+/)?[^/@]+)@[\^~]?\d[^/]*(?:/|$))");
  static const RE2 kFramework(
      "react|react-dom|scheduler|next|preact|vue|@vue/.*|nuxt|@angular/"
      ".*|zone\\.js|svelte|@sveltejs/.*|"
      "solid-js|lit|lit-html|lit-element|@lit/.*|alpinejs|ember-source|@builder.io/qwik");
  std::string package;
  if (!RE2::PartialMatch(path, kInstalled, &package) && !RE2::PartialMatch(path, kOnCdn, &package))
    return false;
  location.set_package(package);
  location.set_owner(RE2::FullMatch(package, kFramework) ? v1::SourceLocation::OWNER_FRAMEWORK
                                                         : v1::SourceLocation::OWNER_DEPENDENCY);
  return true;
}

}  // namespace leakfarm

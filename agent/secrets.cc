#include "agent/secrets.h"

#include <unistd.h>

#include <map>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "re2/re2.h"

namespace leakfarm {
namespace {

// Each secret's value, by its placeholder.
std::map<std::string, std::string> Secrets() {
  std::map<std::string, std::string> secrets;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::pair<std::string, std::string> variable =
        absl::StrSplit(*entry, absl::MaxSplits('=', 1));
    if (absl::StartsWith(variable.first, "SECRET_") && !variable.second.empty()) {
      secrets[absl::StrCat("${", variable.first, "}")] = variable.second;
    }
  }
  return secrets;
}

// As a form that is submitted with GET puts it into the page's address.
std::string FormEncoded(const std::string& value) {
  std::string encoded;
  for (const char byte : value) {
    if (absl::ascii_isalnum(byte) || absl::StrContains("*-._ ", byte)) {
      encoded += byte == ' ' ? '+' : byte;
    } else {
      absl::StrAppendFormat(&encoded, "%%%02X", static_cast<unsigned char>(byte));
    }
  }
  return encoded;
}

}  // namespace

absl::StatusOr<std::string> ExpandSecrets(const std::string& text) {
  static const RE2 kPlaceholder(R"((\$\{SECRET_\w*\}))");
  const std::map<std::string, std::string> secrets = Secrets();
  re2::StringPiece rest(text);
  for (std::string placeholder; RE2::FindAndConsume(&rest, kPlaceholder, &placeholder);) {
    if (!secrets.contains(placeholder)) {
      return absl::NotFoundError(
          absl::StrCat(placeholder, " is not set in the agent's environment"));
    }
  }
  return absl::StrReplaceAll(text, secrets);
}

std::string HideSecrets(const std::string& text) {
  std::vector<std::pair<std::string, std::string>> replacements;
  for (const auto& [placeholder, value] : Secrets()) {
    replacements.emplace_back(value, placeholder);
    replacements.emplace_back(FormEncoded(value), placeholder);
  }
  return absl::StrReplaceAll(text, replacements);
}

}  // namespace leakfarm

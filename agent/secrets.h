#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace leakfarm {

// Replaces each ${SECRET_NAME} with that variable of this process's environment.
absl::StatusOr<std::string> ExpandSecrets(const std::string& text);

// The reverse, for text that leaves the agent: a page may repeat what was typed into it.
std::string HideSecrets(const std::string& text);

}  // namespace leakfarm

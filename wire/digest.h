#pragma once

#include <istream>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"

namespace leakfarm {

// Calls `consume` with each piece of `input`, small enough for one message, until it returns false.
void ForEachChunk(std::istream& input, absl::FunctionRef<bool(absl::string_view)> consume);

// The name of a blob: the SHA-256 of the rest of `input`, in lower-case hexadecimal.
std::string DigestOf(std::istream& input);

// Whether `text` has the form of a digest, and so is safe as a file name.
bool IsDigest(absl::string_view text);

}  // namespace leakfarm

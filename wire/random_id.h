#pragma once

#include <random>
#include <string>

#include "absl/strings/str_format.h"

namespace leakfarm {

// 64 random bits in hexadecimal, for a job or a request.
inline std::string RandomId() {
  std::random_device random;
  return absl::StrFormat("%08x%08x", random(), random());
}

}  // namespace leakfarm

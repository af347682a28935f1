#pragma once

#include <string>

#include "proto/heap.pb.h"

namespace leakfarm {

// Sets `location`'s owner and package if `path`, a file or a URL, is in a package. Returns whether
// it is.
bool AssignPackage(const std::string& path, v1::SourceLocation& location);

}  // namespace leakfarm

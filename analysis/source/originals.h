#pragma once

#include <functional>
#include <vector>

#include "analysis/source/script.h"
#include "proto/heap.pb.h"

namespace leakfarm {

// The script that a place is in, or null.
using ScriptFinder = std::function<const Script*(const v1::SourceLocation&)>;

// Rewrites a finding's places, and the minified names that they lead to, as their author wrote
// them. `function_starts` has, for each of its `grows_at`, the place at which that function begins.
void RestoreOriginals(v1::Finding& finding, std::vector<v1::SourceLocation> function_starts,
                      const ScriptFinder& find_script);

}  // namespace leakfarm

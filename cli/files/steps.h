#pragma once

#include <vector>

#include "cli/files/yaml.h"
#include "proto/suite.pb.h"

namespace leakfarm {

// Reads a flow's `setup` or `steps`. A list within the list, such as an alias, is spliced in.
std::vector<v1::Step> ReadSteps(const YamlValue& list);

}  // namespace leakfarm

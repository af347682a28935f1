#pragma once

#include <filesystem>
#include <string>

namespace leakfarm {

// The end of a program's output file, as a sentence to append to a message. Empty without output.
std::string DescribeOutput(const std::filesystem::path& file);

}  // namespace leakfarm

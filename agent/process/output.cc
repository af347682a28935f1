#include "agent/process/output.h"

#include <fstream>
#include <sstream>

#include "analysis/text.h"

namespace leakfarm {

std::string DescribeOutput(const std::filesystem::path& file) {
  constexpr std::streamoff kTailBytes = 1200;
  std::ifstream input(file, std::ios::ate);
  input.seekg(std::max<std::streamoff>(0, input.tellg() - kTailBytes));
  std::ostringstream tail;
  tail << input.rdbuf();
  const std::string text = Excerpt(tail.str());
  return text.empty() ? "" : ". Its output ends:\n" + text;
}

}  // namespace leakfarm

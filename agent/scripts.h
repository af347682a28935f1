#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "agent/target.h"
#include "analysis/source/script.h"

namespace leakfarm {

// A target's scripts with their source maps, each loaded once. `inspector` outlives it.
class Scripts {
 public:
  // `map_folder` may be empty.
  Scripts(Inspector& inspector, std::filesystem::path map_folder)
      : inspector_(inspector), map_folder_(std::move(map_folder)) {}

  // Null if the place is in no script that the target still has.
  const Script* Find(const v1::SourceLocation& place);

 private:
  std::unique_ptr<Script> Load(const ScriptText& text);
  std::optional<std::string> ReadFromFolder(const std::string& map_url) const;

  Inspector& inspector_;
  const std::filesystem::path map_folder_;
  std::map<std::string, std::unique_ptr<Script>> loaded_;
};

}  // namespace leakfarm

#pragma once

#include <string>
#include <vector>

#include "agent/browser/tab.h"
#include "agent/target.h"

namespace leakfarm {

// Looks into a page's heap and scripts. `tab` outlives it.
class PageInspector final : public Inspector {
 public:
  explicit PageInspector(Tab& tab) : tab_(tab) {}

  absl::Status TrackAllocations() override;
  absl::Status Snapshot(const std::function<void(absl::string_view)>& write) override;
  void Describe(v1::Finding& finding) override;
  StackReader Watch(const v1::Finding& finding) override;
  std::string ScriptAt(const v1::SourceLocation& place) override;
  std::optional<ScriptText> ReadScript(const std::string& id) override;
  std::optional<std::string> Fetch(const std::string& url) override;

 private:
  // The argument that stands for the object with a snapshot's id; undefined if it has none.
  Json ObjectOf(uint32_t id);
  // Returns the result, by value or as a handle; null if the function fails.
  Json Call(const std::string& function, const Json& on, const Json& arguments, bool by_value);
  std::string PiledEvents(const v1::Finding& finding);

  Tab& tab_;
  bool tracking_ = false;
  // Each Debugger.scriptParsed, once they have been asked for.
  std::optional<std::vector<Json>> scripts_;
};

}  // namespace leakfarm

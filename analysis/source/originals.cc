#include "analysis/source/originals.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace leakfarm {
namespace {

// No hook sees an assignment to a variable, but the functions that allocate usually make it.
void FindAssignment(v1::Finding& finding, std::vector<v1::SourceLocation>& function_starts,
                    const ScriptFinder& find_script) {
  for (const v1::SourceLocation& function : finding.allocated_at()) {
    const Script* script = find_script(function);
    const auto place =
        script == nullptr ? std::nullopt : script->FindAssignment(finding.holder_name(), function);
    if (!place) continue;
    *finding.add_grows_at() = *place;
    function_starts = {function};
    return;
  }
}

void Rename(const std::string& from, const std::string& to, v1::Finding& finding) {
  const auto quoted = [](const std::string& name) { return absl::StrCat("\"", name, "\""); };
  absl::StrReplaceAll({{quoted(from), quoted(to)}}, finding.mutable_holder());
  for (int step = std::min(finding.holder_step(), finding.path_size() - 1); step >= 0; --step) {
    if (finding.path(step).edge() != from) continue;
    finding.mutable_path(step)->set_edge(to);
    break;
  }
  finding.set_holder_name(to);
}

void RestoreHandler(v1::Finding& finding, const ScriptFinder& find_script) {
  v1::Finding::Listener& listener = *finding.mutable_listener();
  const Script* script = find_script(listener.handler_location());
  if (script == nullptr) return;
  *listener.mutable_handler_location() =
      script->Original(listener.handler_location(), listener.handler_location());
  if (listener.handler_location().function().empty()) return;
  const std::string name = listener.handler_location().function() + "()";
  absl::StrReplaceAll({{" " + listener.handler(), " " + name}}, finding.mutable_holder());
  for (v1::PathStep& step : *finding.mutable_path()) {
    if (step.object() == listener.handler()) step.set_object(name);
  }
  listener.set_handler(name);
}

}  // namespace

void RestoreOriginals(v1::Finding& finding, std::vector<v1::SourceLocation> function_starts,
                      const ScriptFinder& find_script) {
  if (finding.kind() == v1::Finding::KIND_VARIABLE && finding.grows_at().empty()) {
    FindAssignment(finding, function_starts, find_script);
  }
  for (int i = 0; i < finding.grows_at_size(); ++i) {
    v1::SourceLocation& place = *finding.mutable_grows_at(i);
    const Script* script = find_script(place);
    if (script == nullptr) continue;
    if (i == 0)
      Rename(std::string(finding.holder_name()), script->OriginalName(finding.holder_name(), place),
             finding);
    place = script->Original(place, function_starts.at(i));
  }
  for (v1::SourceLocation& place : *finding.mutable_allocated_at()) {
    if (const Script* script = find_script(place)) place = script->Original(place, place);
  }
  if (finding.listener().has_handler_location()) RestoreHandler(finding, find_script);
}

}  // namespace leakfarm

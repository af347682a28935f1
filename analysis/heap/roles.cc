#include "analysis/heap/roles.h"

#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "analysis/heap/detached.h"

namespace leakfarm::heap {
namespace {

Role RoleOfObject(absl::string_view name) {
  if (absl::StartsWith(name, "system / Context")) return Role::kScope;
  return absl::StartsWith(name, "system / ") ? Role::kInternal : Role::kValue;
}

Role RoleOfNative(absl::string_view name) {
  const bool detached = absl::ConsumePrefix(&name, kDetachedPrefix);
  if (absl::StartsWith(name, "<") || name == "Text" || name == "Comment" || name == "ShadowRoot" ||
      name == "DocumentFragment" || name == "Element" ||
      (absl::StartsWith(name, "HTML") && absl::EndsWith(name, "Element"))) {
    return detached ? Role::kDetachedDomNode : Role::kDomNode;
  }
  if (name == "system / JSArrayBufferData") return Role::kBufferData;
  absl::ConsumePrefix(&name, "blink::");
  if (name == "EventListener" || name == "JSEventListener" || name == "JSEventHandler")
    return Role::kListener;
  if (name == "DOMTimer") return Role::kTimer;
  return Role::kValue;
}

// Whether a native node is one of the classes that scripts see, such as Window or ResizeObserver.
bool IsScriptable(absl::string_view name) {
  absl::ConsumePrefix(&name, kDetachedPrefix);
  return name != "InternalNode" && name != "ScheduledAction" && !absl::StartsWith(name, "V8") &&
         !absl::StartsWith(name, "system / ") && !absl::StartsWith(name, "Node / ") &&
         !absl::StrContains(name, "::");
}

}  // namespace

Column<Role> RolesOf(const Snapshot& snapshot) {
  // A role depends on the type and name alone, so each name is looked at once.
  std::vector<std::optional<Role>> of_object(snapshot.strings.size()),
      of_native(snapshot.strings.size());
  Column<Role> roles(snapshot.node_count());
  for (NodeIndex node = 0; node < snapshot.node_count(); ++node) {
    switch (snapshot.type[node]) {
      case NodeType::kHidden:
      case NodeType::kArray:
      case NodeType::kCode:
      case NodeType::kShape:
      case NodeType::kSynthetic:
        break;
      case NodeType::kObject: {
        std::optional<Role>& role = of_object[snapshot.name[node]];
        if (!role) role = RoleOfObject(snapshot.NameOf(node));
        roles[node] = *role;
        break;
      }
      case NodeType::kNative: {
        std::optional<Role>& role = of_native[snapshot.name[node]];
        if (!role) {
          role = RoleOfNative(snapshot.NameOf(node));
          if (role == Role::kValue && !IsScriptable(snapshot.NameOf(node))) role = Role::kInternal;
        }
        roles[node] = *role;
        break;
      }
      default:
        roles[node] = Role::kValue;
    }
  }
  return roles;
}

}  // namespace leakfarm::heap

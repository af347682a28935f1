#include "coordinator/admission.h"

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "analysis/budget.h"
#include "analysis/conditions.h"
#include "analysis/limits.h"
#include "proto/status_macros.h"

namespace leakfarm {
namespace {

absl::Status Validate(const v1::JobSpec& spec) {
  const v1::Suite& suite = spec.suite();
  std::set<std::string> names;
  for (const v1::Flow& flow : suite.flows()) {
    if (flow.steps().empty() || !names.insert(flow.name()).second) {
      return absl::InvalidArgumentError("each flow needs steps and a name of its own");
    }
  }
  if (names.empty() || names.size() > kMaxFlows || spec.runs() < 0 || spec.runs() > kMaxRuns) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a job has 1 to ", kMaxFlows, " flows, and at most ", kMaxRuns, " runs of each"));
  }
  if (spec.kind_case() == v1::JobSpec::KIND_NOT_SET || spec.profile() == v1::PROFILE_UNSPECIFIED ||
      suite.chrome().mode() == v1::MODE_UNSPECIFIED) {
    return absl::InvalidArgumentError("a job needs a kind, a profile and a mode");
  }
  return absl::OkStatus();
}

absl::Status NoAgentMatches(const Needs& needs, std::span<const v1::Agent> agents) {
  std::set<std::string> offers;
  for (const v1::Agent& agent : agents) {
    const bool refuses = needs.commands && !agent.allows_commands();
    for (const v1::Agent::Browser& browser : agent.browsers()) {
      offers.insert(absl::StrCat(DescribeBrowser(browser.version(), browser.mode()),
                                 refuses ? " without --allow-commands" : ""));
    }
  }
  return absl::FailedPreconditionError(absl::StrCat(
      "no agent matches: the suite asks for ", DescribeBrowser(needs.chrome_version, needs.mode),
      needs.commands ? " and runs a command" : "", ", and ",
      offers.empty() ? "no agent is connected" : "there is " + absl::StrJoin(offers, ", ")));
}

absl::Status CheckBudgets(const v1::JobSpec& spec, const v1::Conditions& conditions) {
  for (const v1::Budget& budget : spec.budgets())
    RETURN_IF_ERROR(CheckBudgetApplies(budget, conditions));
  return absl::OkStatus();
}

}  // namespace

Needs NeedsOf(const v1::JobSpec& spec) {
  const v1::Suite& suite = spec.suite();
  return {suite.chrome().version(), suite.chrome().mode(), suite.site().has_command()};
}

absl::StatusOr<v1::Conditions> Admit(const v1::JobSpec& spec, std::span<const v1::Agent> agents) {
  RETURN_IF_ERROR(Validate(spec));
  const Needs needs = NeedsOf(spec);
  std::map<std::string, int> slots_by_version;
  for (const v1::Agent& agent : agents) {
    if (const auto* browser = Match(agent, needs))
      slots_by_version[browser->version()] += agent.slots();
  }
  if (slots_by_version.empty()) return NoAgentMatches(needs, agents);

  const auto pinned_to = [&](const std::string& version) {
    v1::Conditions conditions;
    conditions.set_chrome_version(version);
    conditions.set_mode(needs.mode);
    conditions.set_v8(spec.suite().chrome().v8());
    return conditions;
  };
  // The version that the budgets hold for, and of those the one with the most slots.
  v1::Conditions conditions = pinned_to(
      std::ranges::max_element(slots_by_version, {}, [&](const auto& entry) {
        return std::pair(spec.has_check() && CheckBudgets(spec, pinned_to(entry.first)).ok(),
                         entry.second);
      })->first);
  if (spec.has_check()) RETURN_IF_ERROR(CheckBudgets(spec, conditions));
  return conditions;
}

}  // namespace leakfarm

#include "cli/job_spec.h"

#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "agent/process/child.h"
#include "analysis/conditions.h"
#include "cli/files/budget_file.h"
#include "cli/files/suite_file.h"
#include "proto/status_macros.h"
#include "re2/re2.h"

namespace leakfarm {
namespace {

std::set<std::string> FlowNames(const v1::Suite& suite) {
  std::set<std::string> names;
  for (const v1::Flow& flow : suite.flows()) names.insert(flow.name());
  return names;
}

absl::Status KeepFlows(const std::set<std::string>& wanted, v1::Suite& suite) {
  const std::set<std::string> names = FlowNames(suite);
  for (const std::string& name : wanted) {
    if (names.contains(name)) continue;
    return absl::InvalidArgumentError(absl::StrFormat("the suite has no flow \"%s\"; it has %s",
                                                      name, absl::StrJoin(names, ", ")));
  }
  auto& flows = *suite.mutable_flows();
  flows.erase(std::remove_if(flows.begin(), flows.end(),
                             [&](const v1::Flow& flow) { return !wanted.contains(flow.name()); }),
              flows.end());
  return absl::OkStatus();
}

std::string GitCommit(const std::filesystem::path& suite) {
  const std::optional<std::string> commit = OutputOf(
      {.arguments = {"git", "rev-parse", "--short=12", "HEAD"}, .folder = suite.parent_path()});
  return std::string(absl::StripAsciiWhitespace(commit.value_or("unknown")));
}

std::string ShellWord(const std::string& text) {
  static const RE2 kPlain(R"([\w@%+=:,./-]+)");
  if (RE2::FullMatch(text, kPlain)) return text;
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", R"('\'')"}}), "'");
}

}  // namespace

absl::StatusOr<PreparedJob> PrepareJob(const JobOptions& options) {
  ASSIGN_OR_RETURN(SuiteFile file, ReadSuite(options.suite, options.base_url));
  if (!options.flows.empty()) {
    RETURN_IF_ERROR(KeepFlows({options.flows.begin(), options.flows.end()}, file.suite));
  }
  v1::JobSpec spec;
  const std::set<std::string> names = FlowNames(file.suite);
  ASSIGN_OR_RETURN(std::vector<v1::Budget> budgets, ReadBudgets(BudgetFileOf(options.suite)));
  for (v1::Budget& budget : budgets) {
    if (budget.profile() == options.profile && names.contains(budget.flow())) {
      *spec.add_budgets() = std::move(budget);
    }
  }
  *spec.mutable_suite() = std::move(file.suite);
  spec.set_profile(options.profile);
  spec.set_runs(options.runs);
  spec.set_build(options.build.empty() ? GitCommit(options.suite) : options.build);
  if (options.calibrate) {
    spec.mutable_calibrate()->set_increase_reason(options.increase_reason);
  } else {
    spec.mutable_check();
  }
  return PreparedJob{std::move(spec), std::move(file.site_folder), std::move(file.source_maps)};
}

std::string RecalibrateCommand(const JobOptions& options) {
  std::string command = "leakfarm calibrate " + ShellWord(options.suite);
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) absl::StrAppend(&command, " ", flag, " ", ShellWord(value));
  };
  if (options.profile != v1::PROFILE_PR) add("--profile", ProfileName(options.profile));
  for (const std::string& flow : options.flows) add("--flow", flow);
  add("--base-url", options.base_url);
  add("--farm", options.farm);
  add("--chrome", options.chrome);
  return command;
}

}  // namespace leakfarm

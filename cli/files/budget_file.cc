#include "cli/files/budget_file.h"

#include <fcntl.h>
#include <sys/file.h>

#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "agent/process/descriptor.h"
#include "analysis/limits.h"
#include "analysis/metrics.h"
#include "cli/files/atomic_write.h"
#include "cli/files/chrome_fields.h"
#include "proto/status_macros.h"

namespace leakfarm {
namespace {

namespace fs = std::filesystem;

constexpr int kFormat = 1;
constexpr char kHeader[] =
    "# What each flow may retain per iteration. `leakfarm calibrate` writes this file; commit it.\n"
    "# You can edit a budget. Put the why in its `reason`, since comments are not kept.\n";

double ReadAmount(const YamlValue& value, const std::string& metric) {
  const absl::StatusOr<double> amount = ParseAmount(metric, value.Text());
  if (!amount.ok()) value.Fail(std::string(amount.status().message()));
  return *amount;
}

v1::MetricBudget ReadMetric(const YamlValue& value) {
  const std::string& name = value.name();
  v1::MetricBudget metric;
  metric.set_metric(name);
  if (!value.is_map()) {
    metric.set_limit(ReadAmount(value, name));
    return metric;
  }
  const YamlFields fields = value.Fields({"budget", "mean", "sigma", "runs", "reason"});
  metric.set_limit(ReadAmount(fields.Require("budget"), name));
  if (const auto* mean = fields.Find("mean")) metric.set_mean(ReadAmount(*mean, name));
  if (const auto* sigma = fields.Find("sigma")) metric.set_sigma(ReadAmount(*sigma, name));
  if (const auto* reason = fields.Find("reason")) metric.set_reason(reason->TextOrEmpty());
  if (const auto* runs = fields.Find("runs")) {
    for (const YamlValue& run : runs->List()) metric.add_runs(ReadAmount(run, name));
  }
  return metric;
}

v1::Budget ReadBudget(const YamlValue& value) {
  std::vector<std::string> keys(kMetrics.begin(), kMetrics.end());
  keys.insert(keys.end(), {"date", "build", "chrome", "warmup", "iterations"});
  const YamlFields fields = value.Fields(keys);
  v1::Budget budget;
  for (const char* name : kMetrics) {
    if (const auto* metric = fields.Find(name)) *budget.add_metrics() = ReadMetric(*metric);
  }
  if (const auto* date = fields.Find("date")) budget.set_date(date->Text());
  if (const auto* build = fields.Find("build")) budget.set_build(build->TextOrEmpty());
  if (const auto* warmup = fields.Find("warmup"))
    budget.set_warmup(warmup->Integer(0, 8 * kMaxIterations));
  if (const auto* least = fields.Find("iterations")) {
    budget.set_iterations(least->Integer(kMinIterations, kMaxIterations));
  }
  if (const auto* chrome = fields.Find("chrome")) {
    const YamlFields conditions = chrome->Fields({"version", "mode", "v8_flags"});
    if (const auto* version = conditions.Find("version"))
      budget.set_chrome_version(ReadChromeVersion(*version));
    if (const auto* mode = conditions.Find("mode")) budget.set_mode(ReadMode(*mode));
    if (const auto* flags = conditions.Find("v8_flags")) budget.set_v8_flags(flags->TextOrEmpty());
  }
  return budget;
}

// A limit typed by hand may have more than three figures, and keeps them.
std::string FormatLimit(const v1::MetricBudget& metric) {
  std::string brief = FormatAmount(metric.metric(), metric.limit());
  if (ParseAmount(metric.metric(), brief).value_or(-1) == metric.limit()) return brief;
  return absl::StrFormat("%.15g", metric.limit());
}

template <typename Value>
void Put(YAML::Emitter& out, const char* key, const Value& value) {
  out << YAML::Key << key << YAML::Value << value;
}

void PutQuoted(YAML::Emitter& out, const char* key, const std::string& text) {
  out << YAML::Key << key << YAML::Value << YAML::DoubleQuoted << text;
}

void EmitMetric(YAML::Emitter& out, const v1::MetricBudget& metric) {
  const std::string& name = metric.metric();
  out << YAML::Key << name << YAML::Value << YAML::Flow << YAML::BeginMap;
  Put(out, "budget", FormatLimit(metric));
  if (!metric.runs().empty() || metric.mean() != 0 || metric.sigma() != 0) {
    Put(out, "mean", FormatAmount(name, metric.mean()));
    Put(out, "sigma", FormatAmount(name, metric.sigma()));
    Put(out, "runs", YAML::BeginSeq);
    for (const double run : metric.runs()) out << FormatAmount(name, run);
    out << YAML::EndSeq;
  }
  if (!metric.reason().empty()) PutQuoted(out, "reason", metric.reason());
  out << YAML::EndMap;
}

void EmitBudget(YAML::Emitter& out, const v1::Budget& budget) {
  out << YAML::Key << ProfileName(budget.profile()) << YAML::Value << YAML::BeginMap;
  for (const v1::MetricBudget& metric : budget.metrics()) EmitMetric(out, metric);
  if (budget.has_warmup()) Put(out, "warmup", budget.warmup());
  if (budget.has_iterations()) Put(out, "iterations", budget.iterations());
  if (!budget.date().empty()) Put(out, "date", budget.date());
  if (!budget.build().empty()) PutQuoted(out, "build", budget.build());
  const bool has_mode = budget.mode() != v1::MODE_UNSPECIFIED;
  if (has_mode || budget.has_v8_flags() || !budget.chrome_version().empty()) {
    Put(out, "chrome", YAML::BeginMap);
    if (!budget.chrome_version().empty()) PutQuoted(out, "version", budget.chrome_version());
    if (has_mode) Put(out, "mode", ModeName(budget.mode()));
    if (budget.has_v8_flags()) PutQuoted(out, "v8_flags", budget.v8_flags());
    out << YAML::EndMap;
  }
  out << YAML::EndMap;
}

}  // namespace

fs::path BudgetFileOf(fs::path suite_file) { return suite_file.replace_extension(".budgets.yaml"); }

absl::StatusOr<std::vector<v1::Budget>> ReadBudgets(const fs::path& file) {
  std::vector<v1::Budget> budgets;
  if (std::error_code error; fs::symlink_status(file, error).type() == fs::file_type::not_found)
    return budgets;
  RETURN_IF_ERROR(ReadYaml(file, [&](const YamlValue& document) {
    // Before the other keys, which a newer format may have more of.
    for (const YamlValue& entry : document.Entries()) {
      if (entry.name() == "format" && entry.Number() > kFormat) {
        entry.Fail("a newer leakfarm wrote this file; upgrade");
      }
    }
    const YamlFields fields = document.Fields({"format", "flows"});
    const YamlValue* flows = fields.Find("flows");
    if (flows == nullptr) return;
    for (const YamlValue& flow : flows->Entries()) {
      const YamlFields profiles = flow.Fields({"pr", "nightly"});
      for (const v1::Profile profile : {v1::PROFILE_PR, v1::PROFILE_NIGHTLY}) {
        const YamlValue* entry = profiles.Find(ProfileName(profile));
        if (entry == nullptr) continue;
        v1::Budget& budget = budgets.emplace_back(ReadBudget(*entry));
        budget.set_flow(flow.name());
        budget.set_profile(profile);
      }
    }
  }));
  return budgets;
}

absl::Status UpdateBudgets(const fs::path& file, std::span<const v1::Budget> budgets) {
  // The lock is on the folder, since the file itself is replaced.
  const Descriptor folder(open(fs::absolute(file).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  flock(folder.get(), LOCK_EX);
  ASSIGN_OR_RETURN(std::vector<v1::Budget> all, ReadBudgets(file));
  all.insert(all.end(), budgets.begin(), budgets.end());
  // Sorted, so that the file's diffs stay small.
  std::map<std::string, std::map<v1::Profile, const v1::Budget*>> by_flow;
  for (const v1::Budget& budget : all) by_flow[budget.flow()][budget.profile()] = &budget;

  YAML::Emitter out;
  out << YAML::BeginMap;
  Put(out, "format", kFormat);
  Put(out, "flows", YAML::BeginMap);
  for (const auto& [flow, by_profile] : by_flow) {
    // The library quotes every name that needs it but this one.
    out << YAML::Key << (flow == "<<" ? YAML::DoubleQuoted : YAML::Auto) << flow << YAML::Value
        << YAML::BeginMap;
    for (const auto& [profile, budget] : by_profile) EmitBudget(out, *budget);
    out << YAML::EndMap;
  }
  out << YAML::EndMap << YAML::EndMap;
  return WriteAtomically(file, absl::StrCat(kHeader, out.c_str(), "\n"));
}

}  // namespace leakfarm

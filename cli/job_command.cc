#include "cli/job_command.h"

#include <fstream>

#include "absl/strings/str_format.h"
#include "agent/process/machine.h"
#include "agent/site/archive.h"
#include "analysis/conditions.h"
#include "analysis/text.h"
#include "cli/artifacts.h"
#include "cli/embedded_farm.h"
#include "cli/farm_client.h"
#include "cli/files/budget_file.h"
#include "cli/json.h"
#include "cli/progress.h"
#include "cli/result_text.h"
#include "cli/terminal.h"
#include "proto/status_macros.h"
#include "spdlog/spdlog.h"
#include "wire/blob_client.h"

namespace leakfarm {
namespace {

namespace fs = std::filesystem;

ExitCode ExitCodeOf(const v1::JobResult& result) {
  if (result.passed()) return ExitCode::kPassed;
  const bool decided = std::ranges::any_of(result.flows(), [](const v1::FlowResult& flow) {
    return !flow.passed() &&
           (flow.verdict() == v1::VERDICT_LEAK || flow.verdict() == v1::VERDICT_STABLE);
  });
  return decided ? ExitCode::kFailed : ExitCode::kNoAnswer;
}

class JobCommand {
 public:
  JobCommand(const JobOptions& options, std::stop_token stop)
      : options_(options), stop_(std::move(stop)) {}

  // Fills in `result` as far as it gets.
  absl::Status Run(v1::JobResult& result) {
    ASSIGN_OR_RETURN(job_, PrepareJob(options_));
    ASSIGN_OR_RETURN(const FarmClient farm, options_.farm.empty() ? StartFarm() : ReachFarm());
    RETURN_IF_ERROR(Measure(farm, result));
    const ResultStyle style = {options_.suite, options_.out, WantsColour(STDOUT_FILENO)};
    if (!options_.json) std::cout << FormatResult(job_.spec, result, style) << std::flush;
    RETURN_IF_ERROR(SaveBudgets(result));
    RETURN_IF_ERROR(SaveArtifacts(farm.channel(), job_.spec, result, options_.out));
    result.set_passed(std::ranges::all_of(result.flows(), &v1::FlowResult::passed));
    return absl::OkStatus();
  }

 private:
  // Gives each of the suite's folders, in the job, the name that `name_of` makes for it.
  absl::Status NameFolders(
      absl::FunctionRef<absl::StatusOr<std::string>(const fs::path&)> name_of) {
    v1::Site& site = *job_.spec.mutable_suite()->mutable_site();
    if (!job_.site_folder.empty()) {
      std::string* name = site.has_command() ? site.mutable_command()->mutable_folder()
                                             : site.mutable_static_folder();
      ASSIGN_OR_RETURN(*name, name_of(job_.site_folder));
    }
    if (!job_.source_maps.empty()) {
      ASSIGN_OR_RETURN(*site.mutable_source_maps(), name_of(job_.source_maps));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<FarmClient> StartFarm() {
    spdlog::set_level(spdlog::level::off);
    const v1::ChromeRequest& chrome = job_.spec.suite().chrome();
    AgentOptions agent = {.name = HostName(),
                          .chrome_program = options_.chrome,
                          .modes = {chrome.mode()},
                          .v8 = chrome.v8(),
                          .slots = options_.slots,
                          .allow_commands = true};
    // This agent has the folders already, so they are lent to it and never read whole.
    RETURN_IF_ERROR(NameFolders([&](const fs::path& folder) {
      const std::string name = absl::StrCat("local-", agent.local_folders.size());
      agent.local_folders[name] = folder;
      return name;
    }));
    ASSIGN_OR_RETURN(embedded_, EmbeddedFarm::Start(std::move(agent), stop_));
    return FarmClient(embedded_->channel(), "this process");
  }

  absl::StatusOr<FarmClient> ReachFarm() {
    FarmClient farm(Dial(options_.farm), options_.farm);
    // Packing can take long, so first see that somebody is there.
    RETURN_IF_ERROR(farm.ListAgents().status());
    RETURN_IF_ERROR(NameFolders([&](const fs::path& folder) { return Upload(farm, folder); }));
    return farm;
  }

  absl::StatusOr<std::string> Upload(const FarmClient& farm, const fs::path& folder) const {
    ASSIGN_OR_RETURN(const std::unique_ptr<ScratchFolder> scratch, ScratchFolder::Create());
    const fs::path archive = scratch->path() / "folder";
    // What we write ourselves would give the same build a new digest.
    std::set<fs::path> skipped = {scratch->path()};
    for (const fs::path& output : {options_.out, BudgetFileOf(options_.suite)}) {
      std::error_code ignored;
      skipped.insert(fs::canonical(output, ignored));
    }
    RETURN_IF_ERROR(PackFolder(folder, archive, skipped));
    std::ifstream content(archive, std::ios::binary);
    return UploadBlob(farm.channel(), content);
  }

  absl::Status Measure(const FarmClient& farm, v1::JobResult& result) {
    const v1::Suite& suite = job_.spec.suite();
    result.set_project(suite.project());
    result.set_build(job_.spec.build());
    result.set_profile(options_.profile);
    const absl::StatusOr<v1::Job> job = farm.Submit(job_.spec);
    // The CLI has checked the rest of the job, which leaves its budgets.
    if (absl::IsInvalidArgument(job.status()) && !options_.calibrate) {
      return absl::InvalidArgumentError(
          absl::StrCat(BudgetFileOf(options_.suite).string(), ": ", job.status().message(),
                       ". Recalibrate with:\n  ", RecalibrateCommand(options_)));
    }
    RETURN_IF_ERROR(job.status());
    result.set_job_id(job->id());
    *result.mutable_conditions() = job->conditions();
    std::cerr << absl::StrFormat(
        "%s %s on %s, profile %s\n", options_.calibrate ? "Calibrating" : "Checking",
        Count(suite.flows_size(), "flow"),
        DescribeBrowser(job->conditions().chrome_version(), job->conditions().mode()),
        ProfileName(options_.profile));

    std::map<std::string, v1::FlowResult> ended;
    absl::Status followed;
    {
      ProgressDisplay progress(std::cerr, IsInteractive(STDERR_FILENO), suite.flows_size());
      followed = farm.Follow(job->id(), stop_, [&](const v1::JobEvent& event) {
        progress.Show(event);
        if (event.has_flow_ended()) ended[event.flow_ended().name()] = event.flow_ended();
      });
    }
    std::cerr << "\n";
    for (const v1::Flow& flow : suite.flows()) {
      if (auto entry = ended.extract(flow.name())) *result.add_flows() = std::move(entry.mapped());
    }
    RETURN_IF_ERROR(followed);
    if (result.flows_size() != suite.flows_size())
      return absl::DataLossError("a flow's result is missing");
    return absl::OkStatus();
  }

  absl::Status SaveBudgets(const v1::JobResult& result) const {
    std::vector<v1::Budget> budgets;
    for (const v1::FlowResult& flow : result.flows()) {
      if (flow.has_new_budget()) budgets.push_back(flow.new_budget());
    }
    if (budgets.empty()) return absl::OkStatus();
    const fs::path file = BudgetFileOf(options_.suite);
    RETURN_IF_ERROR(UpdateBudgets(file, budgets));
    (options_.json ? std::cerr : std::cout)
        << "Wrote " << Count(std::ssize(budgets), "budget") << " to " << file.string() << "\n";
    return absl::OkStatus();
  }

  const JobOptions& options_;
  const std::stop_token stop_;
  PreparedJob job_;
  std::unique_ptr<EmbeddedFarm> embedded_;
};

}  // namespace

ExitCode RunJob(const JobOptions& options, const std::stop_token& stop) {
  v1::JobResult result;
  absl::Status status = JobCommand(options, stop).Run(result);
  if (!status.ok() && stop.stop_requested()) status = absl::CancelledError("interrupted");
  result.set_error(std::string(status.message()));
  if (options.json) std::cout << ToJson(result);
  return status.ok() ? ExitCodeOf(result) : ReportError(status);
}

}  // namespace leakfarm

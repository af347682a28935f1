#include <CLI/CLI.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "agent/process/machine.h"
#include "agent/site/url.h"
#include "analysis/conditions.h"
#include "analysis/limits.h"
#include "analysis/text.h"
#include "cli/farm_commands.h"
#include "cli/heap_commands.h"
#include "cli/interrupt.h"
#include "cli/job_command.h"

namespace leakfarm {
namespace {

// A label that is stored and printed, and so has to be plain text.
CLI::Validator PlainText() {
  return {[](std::string& text) -> std::string {
            text = Excerpt(text);
            return text.empty() ? "it is empty" : "";
          },
          ""};
}

CLI::Validator HttpUrl() {
  return {[](const std::string& url) -> std::string {
            return WithoutOrigin(url) == url ? "it starts with http:// or https://" : "";
          },
          ""};
}

void AddMachineFlags(CLI::App& command, std::string& chrome, int& slots) {
  slots = UsableSlots();
  command.add_option("--chrome", chrome, "The Chrome to drive (default: the best on PATH)")
      ->type_name("PROGRAM")
      ->envname("LEAKFARM_CHROME");
  command.add_option("--slots", slots, "Runs to measure at once (default: one a core)")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
}

CLI::App& AddJobCommand(CLI::App& app, const char* name, const char* description,
                        JobOptions& options) {
  CLI::App& command = *app.add_subcommand(name, description);
  command.add_option("suite", options.suite, "The suite file (default: leakfarm.yaml)")
      ->type_name("FILE");
  command.add_option("--flow", options.flows, "Only this flow; can be repeated")
      ->type_name("NAME")
      ->allow_extra_args(false);
  command
      .add_option_function<std::string>(
          "--profile",
          [&options](const std::string& profile) {
            options.profile = profile == "pr" ? v1::PROFILE_PR : v1::PROFILE_NIGHTLY;
          },
          "pr (default) is quick; nightly finds smaller and rarer leaks")
      ->type_name("NAME")
      ->transform(CLI::IsMember({"pr", "nightly"}, CLI::ignore_case).description(""));
  command
      .add_option("--runs", options.runs,
                  options.calibrate ? "Runs a flow (default: 5)" : "Runs a flow (default: 1)")
      ->type_name("N")
      ->check(CLI::Range(options.calibrate ? 2 : 1, kMaxRuns).description(""));
  command
      .add_option("--base-url", options.base_url, "Measure this running site in place of `serve`")
      ->type_name("URL")
      ->check(HttpUrl());
  command.add_option("--build", options.build, "A label for the build (default: the git commit)")
      ->type_name("LABEL")
      ->transform(PlainText());
  command
      .add_option("--out", options.out, "Where reports and snapshots go (default: leakfarm-out)")
      ->type_name("DIR");
  command.add_flag("--json", options.json, "Print the result as JSON");
  command.add_option("--farm", options.farm, "A coordinator to measure on (default: this machine)")
      ->type_name("ADDRESS");
  AddMachineFlags(command, options.chrome, options.slots);
  return command;
}

void AddIncreaseFlags(CLI::App& command, JobOptions& options) {
  CLI::Option* reason =
      command.add_option("--reason", options.increase_reason, "Why, for the budget file")
          ->type_name("TEXT")
          ->transform(PlainText());
  reason->needs(
      command.add_flag("--allow-increase")->description("Let budgets go up")->needs(reason));
}

CLI::App& AddCoordinatorCommand(CLI::App& app, CoordinatorOptions& options,
                                std::filesystem::path& data) {
  CLI::App& command = *app.add_subcommand("coordinator", "Run a farm's coordinator");
  command.option_defaults()->always_capture_default();
  command.add_option("--listen", options.listen, "Where agents and clients connect")
      ->type_name("ADDRESS");
  command.add_option("--http", options.http, "Where /metrics is served")->type_name("ADDRESS");
  command.add_option("--data", data, "The folder for its state and uploads")->type_name("DIR");
  command.add_option("--store", options.store, "The SQLite file (default: farm.db in --data)")
      ->type_name("FILE");
  return command;
}

CLI::App& AddAgentCommand(CLI::App& app, AgentOptions& options) {
  CLI::App& command = *app.add_subcommand("agent", "Measure runs for a coordinator");
  command.add_option("--name", options.name, "Its name in results (default: host and process id)")
      ->type_name("NAME")
      ->transform(PlainText());
  command
      .add_option_function<std::string>(
          "--mode",
          [&options](const std::string& mode) {
            options.modes = {mode == "headed" ? v1::MODE_HEADED : v1::MODE_HEADLESS};
          },
          "Offer only headless or only headed (default: both)")
      ->type_name("MODE")
      ->transform(CLI::IsMember({"headless", "headed"}, CLI::ignore_case).description(""));
  command.add_flag("--allow-commands", options.allow_commands, "Run the suites' `serve.command`");
  AddMachineFlags(command, options.chrome_program, options.slots);
  return command;
}

struct HeapCommands {
  CLI::App& summary;
  CLI::App& diff;
  CLI::App& retainers;
};

HeapCommands AddHeapCommands(CLI::App& app, HeapOptions& options) {
  CLI::App& heap = *app.add_subcommand("heap", "Analyse .heapsnapshot files: plain, gzip or zstd");
  heap.require_subcommand(1);
  const HeapCommands commands = {
      *heap.add_subcommand("summary", "Each class's count and sizes, as DevTools gives them"),
      *heap.add_subcommand("diff", "What grew between two snapshots, and what holds it"),
      *heap.add_subcommand("retainers", "Where most memory collects, or what holds given objects")};
  commands.diff.add_option("baseline", options.baseline, "The earlier snapshot")
      ->type_name("FILE")
      ->required();
  commands.diff.add_option("final", options.file, "The later one, from the same process")
      ->type_name("FILE")
      ->required();
  for (CLI::App* command : {&commands.summary, &commands.retainers}) {
    command->add_option("file", options.file, "The snapshot")->type_name("FILE")->required();
  }
  CLI::Option* by_class =
      commands.retainers.add_option("--class", options.query.class_name, "Objects of this class")
          ->type_name("NAME");
  commands.retainers.add_option("--id", options.query.id, "The object that DevTools shows as @ID")
      ->type_name("ID")
      ->transform([](const std::string& id) { return std::string(absl::StripPrefix(id, "@")); })
      ->excludes(by_class);
  for (CLI::App* command : {&commands.summary, &commands.diff, &commands.retainers}) {
    command->add_option("--top", options.top, "Rows to show (default: 20)")
        ->type_name("N")
        ->check(CLI::Range(1, INT_MAX).description(""));
    command->add_flag("--json", options.json, "Print the result as JSON");
  }
  return commands;
}

ExitCode Main(int argc, char** argv) {
  CLI::App app("Catches JavaScript memory leaks in CI.", "leakfarm");
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", absl::StrCat("leakfarm ", kVersion));

  JobOptions check_options, calibrate_options = {.calibrate = true};
  const CLI::App& check =
      AddJobCommand(app, "check", "Fail if a flow leaks, or is over its budget", check_options);
  CLI::App& calibrate = AddJobCommand(
      app, "calibrate", "Measure each flow five times and write its budget", calibrate_options);
  AddIncreaseFlags(calibrate, calibrate_options);

  HeapOptions heap_options;
  const HeapCommands heap = AddHeapCommands(app, heap_options);

  CoordinatorOptions coordinator_options = {.listen = kDefaultFarmAddress,
                                            .http = "127.0.0.1:7421"};
  std::filesystem::path data = "leakfarm-data";
  const CLI::App& coordinator = AddCoordinatorCommand(app, coordinator_options, data);

  AgentOptions agent_options = {.name = absl::StrCat(HostName(), "-", getpid()),
                                .modes = {v1::MODE_HEADLESS, v1::MODE_HEADED}};
  CLI::App& agent = AddAgentCommand(app, agent_options);
  CLI::App& agents = *app.add_subcommand("agents", "List a farm's agents");
  bool json = false;
  agents.add_flag("--json", json, "Print the list as JSON");
  std::string farm = kDefaultFarmAddress;
  for (CLI::App* command : {&agent, &agents}) {
    command->add_option("--farm", farm, "The coordinator")
        ->type_name("ADDRESS")
        ->capture_default_str();
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::kPassed : ExitCode::kBadInput;
  }
  if (heap.summary) return RunHeapSummary(heap_options);
  if (heap.diff) return RunHeapDiff(heap_options);
  if (heap.retainers) return RunHeapRetainers(heap_options);
  const std::stop_token stop = StopOnInterrupt();
  if (check) return RunJob(check_options, stop);
  if (calibrate) return RunJob(calibrate_options, stop);
  if (coordinator) return RunCoordinator(coordinator_options, data, stop);
  if (agent) return RunAgent(agent_options, farm, stop);
  if (agents) return ListAgents(farm, json);
  std::cerr << app.help();
  return ExitCode::kBadInput;
}

}  // namespace
}  // namespace leakfarm

int main(int argc, char** argv) try {
  return static_cast<int>(leakfarm::Main(argc, argv));
} catch (const std::exception& error) {
  return static_cast<int>(leakfarm::ReportError(absl::InternalError(error.what())));
}

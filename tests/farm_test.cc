// The farm's processes: apart and embedded, and when they are interrupted or killed.

#include <httplib.h>

#include <csignal>
#include <set>

#include "tests/harness.h"

namespace leakfarm {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Farm : public EndToEnd {
 protected:
  Process StartCoordinator() {
    Process coordinator =
        Start({"coordinator", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"});
    address_ = coordinator.AwaitLog(R"(listening on ([\d.:]+))");
    http_ = coordinator.AwaitLog(R"((http://[\d.:]+))");
    return coordinator;
  }

  Process StartAgent(const std::string& name, const Arguments& flags = {"--mode", "headless"}) {
    Arguments arguments = {"agent", "--farm", address_, "--name", name, "--slots", "1"};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    Process agent = Start(arguments);
    agent.AwaitLog("(attached)");
    return agent;
  }

  std::string Metrics() const {
    const httplib::Result response = httplib::Client(http_).Get("/metrics");
    return response ? response->body : "";
  }

  // A suite in the test's own folder, whose site is a Node server.
  void WriteCommandSuite(const std::string& flows, const std::string& settings = "") const {
    std::filesystem::copy(SourcePath("tests/fixtures"), folder_ / "app");
    Write("app/leakfarm.yaml",
          "serve: {command: 'node server.mjs; exit'}\nflows:\n" + flows + settings);
  }

  static std::string Endless() { return Planted("endless", "clean", "iterations: 100000"); }
  void AwaitRenderer() const {
    ASSERT_TRUE(Eventually([&] { return !Descendants("--type=renderer").empty(); }));
  }

  std::string address_, http_;
};

TEST_F(Farm, TwoAgentsShareACalibrationAndAgreeWithTheEmbeddedFarm) {
  const Process coordinator = StartCoordinator();
  const Process one = StartAgent("one", {}), two = StartAgent("two", {});
  EXPECT_THAT(Run({"agents", "--farm", address_}).out(),
              testing::ContainsRegex("two: 1 slot, .*headed"));
  for (const std::string mode : {"headless", "headed"}) {
    WriteSuite(Planted("leaky", "steady&bytes=320", "horizon: 20") + Planted("clean", "clean"),
               "chrome: {mode: " + mode + "}");
    const v1::JobResult embedded = Run({"calibrate", "--json"}).result();
    std::filesystem::remove(folder_ / "leakfarm.budgets.yaml");
    const v1::JobResult shared = Run({"calibrate", "--json", "--farm", address_}).result();
    std::filesystem::remove(folder_ / "leakfarm.budgets.yaml");
    EXPECT_EQ(shared.conditions().DebugString(), embedded.conditions().DebugString());
    for (const auto& [name, bytes] : {std::pair{"leaky", 320}, {"clean", 0}}) {
      EXPECT_NEAR(MetricOf(FlowNamed(embedded, name)).per_iteration(), bytes, 2) << mode;
      EXPECT_NEAR(MetricOf(FlowNamed(shared, name)).per_iteration(), bytes, 2) << mode;
    }
    EXPECT_EQ(FlowNamed(shared, "leaky").findings_size(), 1) << mode;
    EXPECT_THAT(ReadFile(folder_ / "leakfarm-out/leaky/final.heapsnapshot"),
                testing::StartsWith("{\"snapshot\""));
    std::set<std::string> agents;
    for (const auto& flow : shared.flows()) {
      for (const auto& run : flow.measurements()) agents.insert(run.agent());
    }
    EXPECT_THAT(agents, testing::ElementsAre("one", "two"));
  }
  EXPECT_THAT(Metrics(), AllOf(HasSubstr("leakfarm_runs_total{outcome=\"measured\"} 22"),
                               HasSubstr("leakfarm_agents 2")));
}

TEST_F(Farm, JobThatNoAgentMatchesIsRefusedAtOnce) {
  WriteSuite(Planted("a", "clean"), "chrome: {version: 99}");
  Process embedded = Run({"check", "--json"});
  EXPECT_EQ(embedded.code(), 3);
  EXPECT_THAT(
      embedded.result().error(),
      testing::ContainsRegex("asks for Chrome 99 headless, and there is Chrome [0-9.]+ headless"));
  {
    const Process coordinator = StartCoordinator();
    EXPECT_THAT(Run({"check", "--farm", address_}).err(), HasSubstr("no agent is connected"));
  }
  Process unreachable = Run({"check", "--farm", address_});
  EXPECT_EQ(unreachable.code(), 3);
  EXPECT_THAT(unreachable.err(), HasSubstr("no answer from a coordinator"));
}

TEST_F(Farm, CoordinatorKeepsToLoopbackAndSharesNoPort) {
  EXPECT_EQ(Run({"coordinator", "--listen", "0.0.0.0:0"}).code(), 2);
  const Process coordinator = StartCoordinator();
  EXPECT_EQ(
      Run({"coordinator", "--listen", address_, "--http", "127.0.0.1:0", "--data", "other"}).code(),
      3);
}

TEST_F(Farm, CommandRunsInItsUploadOnAnAgentThatAllowsIt) {
  WriteCommandSuite(Planted("a", "clean"));
  EXPECT_EQ(Run({"check", "app/leakfarm.yaml"}).code(), 0);
  const Process coordinator = StartCoordinator();
  const Process careful = StartAgent("careful");
  const Arguments check = {"check", "app/leakfarm.yaml", "--farm", address_};
  EXPECT_THAT(Run(check).err(), HasSubstr("without --allow-commands"));
  const Process willing = StartAgent("willing", {"--mode", "headless", "--allow-commands"});
  EXPECT_EQ(Run(check).code(), 0);
  EXPECT_TRUE(Eventually([&] { return Descendants("server.mjs").empty(); }));
}

TEST_F(Farm, CommandThatExitsIsReportedWithItsOutput) {
  Write("leakfarm.yaml",
        "serve: {command: 'echo no database; exit 7'}\nflows:\n" + Planted("a", "clean"));
  Process check = Run({"check"});
  EXPECT_EQ(check.code(), 3);
  EXPECT_THAT(check.out(), AllOf(HasSubstr("exited with code 7"), HasSubstr("\n    no database")));
}

TEST_F(Farm, RunsOfAKilledAgentGoToAnother) {
  WriteSuite(Planted("a", "steady&bytes=64", "horizon: 300"));
  const Process coordinator = StartCoordinator();
  const Process doomed = StartAgent("doomed");
  Process check = Start({"check", "--json", "--farm", address_});
  AwaitRenderer();
  doomed.Signal(SIGKILL);
  const Process heir = StartAgent("heir");
  const v1::FlowResult flow = FlowNamed(check.result(), "a");
  ASSERT_EQ(flow.measurements_size(), 1);
  EXPECT_EQ(flow.measurements(0).agent(), "heir");
  EXPECT_NEAR(MetricOf(flow).per_iteration(), 64, 1);
}

TEST_F(Farm, RunOfAKilledBrowserIsMadeAgain) {
  WriteSuite(Planted("a", "clean", "iterations: 300"));
  Process check = Start({"check"});
  AwaitRenderer();
  kill(-getpgid(Descendants("--remote-debugging-pipe").at(0)), SIGKILL);
  EXPECT_EQ(check.code(), 0) << check.out();
}

TEST_F(Farm, AgentOutlivesItsCoordinatorAndTheClientSaysSo) {
  WriteSuite(Endless() + Planted("a", "clean"));
  Process coordinator = StartCoordinator();
  const Process agent = StartAgent("agent");
  Process check = Start({"check", "--farm", address_});
  AwaitRenderer();
  coordinator.Signal(SIGKILL);
  EXPECT_EQ(check.code(), 3);
  coordinator.code();
  const Process successor = Start({"coordinator", "--listen", address_, "--http", "127.0.0.1:0"});
  successor.AwaitLog("(agent agent joined)");
  EXPECT_EQ(Run({"check", "--farm", address_, "--flow", "a"}).code(), 0);
}

TEST_F(Farm, InterruptCancelsTheJobOnTheFarm) {
  WriteSuite(Endless() + Planted("a", "clean"));
  const Process coordinator = StartCoordinator();
  const Process agent = StartAgent("agent");
  Process check = Start({"check", "--farm", address_});
  AwaitRenderer();
  check.Signal(SIGINT);
  EXPECT_EQ(check.code(), 3);
  EXPECT_THAT(Metrics(), HasSubstr("leakfarm_jobs_total{state=\"cancelled\"} 1"));
  EXPECT_EQ(Run({"check", "--farm", address_, "--flow", "a"}).code(), 0)
      << "the slot is free again";
}

TEST_F(Farm, InterruptStopsCleanlyAndWritesNoBudget) {
  WriteCommandSuite(Planted("a", "clean") + Endless());
  Process calibrate = Start({"calibrate", "app/leakfarm.yaml", "--slots", "2"});
  calibrate.AwaitLog("(a: done)");
  calibrate.Signal(SIGINT);
  EXPECT_EQ(calibrate.code(), 3);
  EXPECT_THAT(calibrate.err(), HasSubstr("interrupted"));
  EXPECT_THAT(Descendants("chrom"), testing::IsEmpty());
  EXPECT_THAT(Descendants("server.mjs"), testing::IsEmpty());
  EXPECT_FALSE(std::filesystem::exists(folder_ / "app/leakfarm.budgets.yaml"));
}

// TearDown checks that Chrome, Xvfb, the server and the profile are gone.
TEST_F(Farm, KillLeavesNothingBehind) {
  WriteCommandSuite(Endless(), "chrome: {mode: headed}");
  Process check = Start({"check", "app/leakfarm.yaml"});
  AwaitRenderer();
  ASSERT_THAT(Descendants("Xvfb"), testing::SizeIs(1));
  ASSERT_THAT(Descendants("server.mjs"), testing::Not(testing::IsEmpty()));
  check.Signal(SIGKILL);
  EXPECT_EQ(check.code(), 128 + SIGKILL);
}

TEST_F(Farm, BadUsageAndMissingChromeHaveTheirExitCodes) {
  WriteSuite(Planted("a", "clean"));
  for (const Arguments& arguments :
       std::vector<Arguments>{{},
                              {"chek"},
                              {"check", "missing.yaml"},
                              {"check", "--flow", "b"},
                              {"check", "--runs", "0"},
                              {"check", "--profile", "weekly"},
                              {"check", "--base-url", "localhost:3000"}}) {
    EXPECT_EQ(Run(arguments).code(), 2) << testing::PrintToString(arguments);
  }
  EXPECT_EQ(Run({"check", "--chrome", "/missing/chrome"}).code(), 3);
}

}  // namespace
}  // namespace leakfarm

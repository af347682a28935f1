#include "coordinator/dispatcher.h"

#include <deque>
#include <list>
#include <random>

#include "analysis/synthetic_runs.h"
#include "gmock/gmock.h"

namespace leakfarm {
namespace {

using testing::AllOf;
using testing::HasSubstr;

struct FakeAgent : Peer<v1::CoordinatorMessage> {
  void Send(v1::CoordinatorMessage message) override {
    if (message.has_lease()) leases.push_back(message.lease());
    if (message.has_job_ended()) ended_jobs.push_back(message.job_ended());
    EXPECT_LE(std::ssize(leases), slots);
  }
  void Close(const absl::Status&) override {}

  AgentId id = 0;
  int slots = 0;
  std::deque<v1::Lease> leases;
  std::vector<std::string> ended_jobs;
};

struct FakeClient : Peer<v1::JobEvent> {
  void Send(v1::JobEvent event) override {
    if (event.has_flow_ended()) flows.push_back(event.flow_ended());
    if (event.has_job_ended()) job = event.job_ended();
  }
  void Close(const absl::Status& status) override { closed = status; }

  std::vector<v1::FlowResult> flows;
  v1::Job job;
  std::optional<absl::Status> closed;
};

class DispatcherTest : public testing::Test {
 protected:
  FakeAgent& Attach(const std::string& version = "156.0.1", int slots = 1) {
    v1::Agent description;
    description.set_slots(slots);
    description.add_browsers()->set_version(version);
    description.mutable_browsers(0)->set_mode(v1::MODE_HEADLESS);
    FakeAgent& agent = agents_.emplace_back();
    agent.slots = slots;
    agent.id = dispatcher_->Attach(description, agent);
    return agent;
  }

  // Flow N leaks N KB an iteration.
  v1::SubmitJobRequest Calibration(int flows = 1) {
    v1::SubmitJobRequest request;
    request.set_request_id(std::to_string(++last_id_));
    v1::JobSpec& spec = *request.mutable_spec();
    spec.mutable_calibrate();
    spec.set_profile(v1::PROFILE_PR);
    spec.mutable_suite()->mutable_chrome()->set_mode(v1::MODE_HEADLESS);
    for (int i = 0; i < flows; ++i) {
      v1::Flow& flow = *spec.mutable_suite()->add_flows();
      flow.set_name(std::to_string(i));
      flow.add_steps()->set_click("a");
    }
    return request;
  }

  std::string Start(const v1::SubmitJobRequest& request, FakeClient& client) {
    const std::string id = dispatcher_->Submit(request)->id();
    dispatcher_->Watch(id, client);
    return id;
  }

  v1::AgentMessage::Report Finish(FakeAgent& agent, std::optional<bool> machine_fault = {}) {
    const v1::Lease lease = agent.leases.front();
    agent.leases.pop_front();
    v1::AgentMessage::Report report;
    report.set_lease_id(lease.id());
    *report.mutable_measurement() = SyntheticRun(lease.run().protocol(), [&](int age) {
      return 1000 * std::stod(lease.run().flow().name()) * age;
    });
    if (machine_fault)
      report.mutable_measurement()->mutable_failure()->set_machine_fault(*machine_fault);
    dispatcher_->Report(agent.id, report);
    return report;
  }

  absl::Time now_ = absl::UnixEpoch();
  int last_id_ = 0;
  std::list<FakeAgent> agents_;
  FarmMetrics metrics_;
  const std::unique_ptr<Dispatcher> dispatcher_ =
      *Dispatcher::Create(*Store::Open(Store::kInMemory), metrics_,
                          {[this] { return now_; }, [this] { return std::to_string(++last_id_); }});
};

TEST_F(DispatcherTest, SaysWhatWasAskedForAndWhatIsThere) {
  v1::SubmitJobRequest request = Calibration();
  request.mutable_spec()->mutable_suite()->mutable_chrome()->set_version("15");
  EXPECT_THAT(dispatcher_->Submit(request).status().ToString(), HasSubstr("no agent is connected"));
  Attach("156.0.1");
  EXPECT_THAT(
      dispatcher_->Submit(request).status().ToString(),
      AllOf(HasSubstr("asks for Chrome 15 headless"), HasSubstr("Chrome 156.0.1 headless")));
}

TEST_F(DispatcherTest, PinsAJobToOneExactVersion) {
  const FakeAgent& other = Attach("156.0.10");
  FakeAgent& larger = Attach("156.0.1", 2);
  FakeClient client;
  Start(Calibration(3), client);
  while (!larger.leases.empty()) Finish(larger);
  EXPECT_TRUE(other.leases.empty());
  EXPECT_EQ(client.job.state(), v1::JOB_STATE_FINISHED);
  EXPECT_EQ(client.job.conditions().chrome_version(), "156.0.1");
}

TEST_F(DispatcherTest, ChecksOnTheVersionThatTheBudgetsHoldFor) {
  Attach("157.0.1", 8);
  v1::SubmitJobRequest request = Calibration();
  request.mutable_spec()->mutable_check();
  request.mutable_spec()->add_budgets()->set_chrome_version("156.0.0");
  EXPECT_TRUE(absl::IsInvalidArgument(dispatcher_->Submit(request).status()));
  Attach("156.0.1");
  EXPECT_EQ(dispatcher_->Submit(request)->conditions().chrome_version(), "156.0.1");
}

TEST_F(DispatcherTest, SubmittingTwiceMakesOneJob) {
  const FakeAgent& agent = Attach("156", 9);
  const v1::SubmitJobRequest request = Calibration();
  EXPECT_EQ(dispatcher_->Submit(request)->id(), dispatcher_->Submit(request)->id());
  EXPECT_EQ(agent.leases.size(), 3) << "one calibration's first runs";
}

TEST_F(DispatcherTest, RetriesAMachinesFaultElsewhereAndNeverAFlows) {
  FakeAgent &first = Attach(), &second = Attach();
  FakeClient client;
  v1::SubmitJobRequest request = Calibration();
  request.mutable_spec()->mutable_check();
  Start(request, client);
  Finish(first, /*machine_fault=*/true);
  ASSERT_EQ(second.leases.size(), 1);
  Finish(second, /*machine_fault=*/false);
  EXPECT_EQ(client.flows.at(0).verdict(), v1::VERDICT_FAILED);
  EXPECT_TRUE(first.leases.empty() && second.leases.empty());
}

TEST_F(DispatcherTest, CancellingTellsTheAgentsAndKeepsNothingQueued) {
  FakeAgent& agent = Attach();
  FakeClient client;
  const std::string id = Start(Calibration(4), client);
  EXPECT_EQ(dispatcher_->Cancel(id)->state(), v1::JOB_STATE_CANCELLED);
  EXPECT_THAT(agent.ended_jobs, testing::ElementsAre(id));
  Finish(agent);
  EXPECT_TRUE(agent.leases.empty() && client.flows.empty());
}

TEST_F(DispatcherTest, JobFailsWhenItsLastAgentStaysAway) {
  const FakeAgent& agent = Attach();
  FakeClient client;
  Start(Calibration(), client);
  dispatcher_->Detach(agent.id);
  now_ += Dispatcher::kAgentGrace - absl::Seconds(1);
  dispatcher_->Tick();
  EXPECT_FALSE(client.closed);
  now_ += absl::Seconds(1);
  dispatcher_->Tick();
  EXPECT_EQ(client.job.state(), v1::JOB_STATE_FAILED);
}

TEST_F(DispatcherTest, EachRunCountsOnceWhateverTheAgentsDo) {
  std::mt19937 random(1);
  std::vector<FakeAgent*> fleet = {&Attach("156", 1), &Attach("156", 2), &Attach("156", 3)};
  for (int round = 0; round < 60; ++round) {
    FakeClient client, latecomer;
    const std::string id = Start(Calibration(4), client);
    while (!client.closed) {
      FakeAgent*& agent = fleet[random() % fleet.size()];
      if (random() % 12 == 0) {
        dispatcher_->Detach(agent->id);
        while (!agent->leases.empty()) Finish(*agent);
        agent = &Attach("156", agent->slots);
      } else if (!agent->leases.empty()) {
        const v1::AgentMessage::Report report = Finish(*agent);
        for (const FakeAgent* repeater : fleet) dispatcher_->Report(repeater->id, report);
      }
    }
    dispatcher_->Watch(id, latecomer);
    ASSERT_EQ(client.flows.size(), 4);
    for (size_t i = 0; i < client.flows.size(); ++i) {
      const v1::FlowResult& flow = client.flows[i];
      EXPECT_EQ(flow.DebugString(), latecomer.flows.at(i).DebugString());
      if (flow.has_failure()) {
        EXPECT_THAT(flow.failure().message(), HasSubstr("gave up after 3 attempts"));
      } else {
        EXPECT_EQ(flow.measurements_size(), 5);
        EXPECT_NEAR(flow.metrics(0).per_iteration(), 1000 * std::stod(flow.name()), 1e-6);
      }
    }
  }
}

}  // namespace
}  // namespace leakfarm

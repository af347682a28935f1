#include "agent/agent.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <ranges>
#include <thread>

#include "analysis/conditions.h"
#include "grpcpp/channel.h"
#include "proto/work.grpc.pb.h"
#include "spdlog/spdlog.h"

namespace leakfarm {
namespace {

// What a job's runs share on this agent.
struct JobResources {
  JobResources(const v1::Site& spec, const Channel& channel, const LocalFolders& local)
      : site(spec, channel, local) {}

  std::stop_source stop;
  Site site;
};

struct Task {
  v1::Lease lease;
  std::shared_ptr<JobResources> job;
};

// One connection to the coordinator. Its leases end with it.
class Attachment {
 public:
  Attachment(const Channel& channel, const AgentOptions& options)
      : channel_(channel), options_(options), work_(channel) {}

  // Returns when the stream has ended and the slots are idle.
  absl::Status Serve(const v1::Agent& description, const std::vector<std::unique_ptr<Slot>>& slots,
                     const std::stop_token& stop, const std::function<void()>& on_attached) {
    const std::stop_callback hang_up(stop, [this] { context_.TryCancel(); });
    context_.set_wait_for_ready(true);
    stream_ = work_.Attach(&context_);
    v1::AgentMessage hello;
    *hello.mutable_hello() = description;
    Write(hello);

    std::vector<std::jthread> workers;
    workers.reserve(slots.size());
    for (size_t index = 0; index < slots.size(); ++index) {
      workers.emplace_back([this, index, &slots](const std::stop_token& quit) {
        while (const std::optional<Task> task = NextTask(index, quit))
          Perform(*task, *slots[index], index);
      });
    }
    for (v1::CoordinatorMessage message; stream_->Read(&message);) {
      if (message.has_welcome()) on_attached();
      if (message.has_lease()) Accept(message.lease());
      if (message.has_job_ended()) EndJob(message.job_ended());
    }
    while (!jobs_.empty()) EndJob(jobs_.begin()->first);
    workers.clear();
    return FromGrpc(stream_->Finish());
  }

 private:
  void Accept(const v1::Lease& lease) {
    std::shared_ptr<JobResources>& job = jobs_[lease.job_id()];
    if (job == nullptr) {
      job = std::make_shared<JobResources>(lease.run().site(), channel_, options_.local_folders);
    }
    const std::lock_guard lock(tasks_mutex_);
    tasks_.push_back({lease, job});
    tasks_changed_.notify_all();
  }

  void EndJob(const std::string& id) {
    if (const auto job = jobs_.extract(id)) job.mapped()->stop.request_stop();
  }

  // The lowest idle slot takes the next task, since it is the likeliest to have a Chrome running.
  std::optional<Task> NextTask(size_t slot, const std::stop_token& quit) {
    std::unique_lock lock(tasks_mutex_);
    const auto my_turn = [&] {
      return !tasks_.empty() &&
             std::cmp_equal(std::ranges::find(busy_, false) - busy_.begin(), slot);
    };
    if (!tasks_changed_.wait(lock, quit, my_turn) || quit.stop_requested()) return std::nullopt;
    Task task = std::move(tasks_.front());
    tasks_.pop_front();
    busy_[slot] = true;
    tasks_changed_.notify_all();
    return task;
  }

  void Perform(const Task& task, Slot& slot, size_t index) {
    const v1::RunSpec& spec = task.lease.run();
    const auto progress = [&](int iteration) {
      v1::AgentMessage message;
      message.mutable_progress()->set_lease_id(task.lease.id());
      message.mutable_progress()->set_iteration(iteration);
      Write(message);
    };
    v1::Measurement run;
    if (spec.site().has_command() && !options_.allow_commands) {
      run.mutable_failure()->set_message("this agent does not run commands");
    } else {
      run = slot.Run({spec, task.job->site, channel_, task.job->stop.get_token(), progress});
    }
    spdlog::info("job {}, flow \"{}\": {} in {:.2f} s", task.lease.job_id(), spec.flow().name(),
                 run.has_failure() ? "failed" : "measured", run.duration_seconds());
    {
      // Before the report, which the next lease follows at once.
      const std::lock_guard lock(tasks_mutex_);
      busy_[index] = false;
    }
    v1::AgentMessage message;
    message.mutable_report()->set_lease_id(task.lease.id());
    *message.mutable_report()->mutable_measurement() = std::move(run);
    Write(message);
  }

  // A failed write also ends the reading, which is where it is handled.
  void Write(const v1::AgentMessage& message) {
    const std::lock_guard lock(write_mutex_);
    stream_->Write(message);
  }

  const Channel channel_;
  const AgentOptions& options_;
  v1::Work::Stub work_;
  grpc::ClientContext context_;
  std::mutex write_mutex_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::AgentMessage, v1::CoordinatorMessage>> stream_;
  // Used by the reading thread alone.
  std::map<std::string, std::shared_ptr<JobResources>> jobs_;

  std::mutex tasks_mutex_;
  std::condition_variable_any tasks_changed_;
  std::deque<Task> tasks_;
  std::vector<bool> busy_ = std::vector<bool>(options_.slots);
};

}  // namespace

Agent::Agent(AgentOptions options) : options_(std::move(options)) {
  description_.set_name(options_.name);
  description_.set_slots(options_.slots);
  description_.set_allows_commands(options_.allow_commands);
  for (int i = 0; i < options_.slots; ++i) {
    slots_.push_back(std::make_unique<Slot>(options_.chrome_program));
  }
}

absl::StatusOr<std::unique_ptr<Agent>> Agent::Create(AgentOptions options,
                                                     const std::stop_token& stop) {
  std::unique_ptr<Agent> agent(new Agent(std::move(options)));
  absl::Status problem = absl::InvalidArgumentError("an agent needs a mode");
  // In reverse, so that the first mode's Chrome is the one that stays running.
  for (const v1::Mode mode : std::views::reverse(agent->options_.modes)) {
    const absl::StatusOr<std::string> version =
        agent->slots_[0]->Prepare(mode, agent->options_.v8, stop);
    if (version.ok()) {
      v1::Agent::Browser& browser = *agent->description_.add_browsers();
      browser.set_version(*version);
      browser.set_mode(mode);
    } else {
      problem = version.status();
      spdlog::warn("not offering {} mode: {}", ModeName(mode), std::string(problem.message()));
    }
  }
  if (agent->description_.browsers().empty()) return problem;
  return agent;
}

void Agent::Work(const Channel& channel, const std::stop_token& stop,
                 const std::function<void()>& on_attached) {
  for (;;) {
    const absl::Status ended =
        Attachment(channel, options_).Serve(description_, slots_, stop, on_attached);
    if (stop.stop_requested()) return;
    spdlog::warn("lost the coordinator ({}); dialling again", std::string(ended.message()));
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
  }
}

}  // namespace leakfarm

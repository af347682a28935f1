#include "coordinator/services.h"

#include "coordinator/stream_peer.h"
#include "proto/farm.grpc.pb.h"
#include "proto/work.grpc.pb.h"

namespace leakfarm {
namespace {

// Deletes itself when its stream is done, as reactors do.
class Watcher final : public StreamPeer<grpc::ServerWriteReactor<v1::JobEvent>, v1::JobEvent> {
 public:
  Watcher(Dispatcher& dispatcher, std::string job_id)
      : dispatcher_(dispatcher), job_id_(std::move(job_id)) {
    dispatcher_.Watch(job_id_, *this);
  }

  void OnDone() override {
    dispatcher_.Unwatch(job_id_, *this);
    delete this;
  }

 private:
  Dispatcher& dispatcher_;
  const std::string job_id_;
};

class FarmService final : public v1::Farm::WithCallbackMethod_WatchJob<v1::Farm::Service> {
 public:
  explicit FarmService(Dispatcher& dispatcher) : dispatcher_(dispatcher) {}

  grpc::Status SubmitJob(grpc::ServerContext*, const v1::SubmitJobRequest* request,
                         v1::Job* job) override {
    return Answer(dispatcher_.Submit(*request), *job);
  }

  using WithCallbackMethod_WatchJob::WatchJob;
  grpc::ServerWriteReactor<v1::JobEvent>* WatchJob(grpc::CallbackServerContext*,
                                                   const v1::WatchJobRequest* request) override {
    return new Watcher(dispatcher_, request->job_id());
  }

  grpc::Status CancelJob(grpc::ServerContext*, const v1::CancelJobRequest* request,
                         v1::Job* job) override {
    return Answer(dispatcher_.Cancel(request->job_id()), *job);
  }

  grpc::Status ListAgents(grpc::ServerContext*, const v1::ListAgentsRequest*,
                          v1::ListAgentsResponse* response) override {
    for (v1::Agent& agent : dispatcher_.Agents()) *response->add_agents() = std::move(agent);
    return grpc::Status::OK;
  }

 private:
  static grpc::Status Answer(const absl::StatusOr<v1::Job>& result, v1::Job& job) {
    if (result.ok()) job = *result;
    return ToGrpc(result.status());
  }

  Dispatcher& dispatcher_;
};

using AgentReactor = grpc::ServerBidiReactor<v1::AgentMessage, v1::CoordinatorMessage>;

// Deletes itself when its stream is done.
class AgentStream final : public StreamPeer<AgentReactor, v1::CoordinatorMessage> {
 public:
  explicit AgentStream(Dispatcher& dispatcher) : dispatcher_(dispatcher) { StartRead(&message_); }

  void OnReadDone(bool ok) override {
    if (!ok) {
      Close(absl::OkStatus());
      return;
    }
    if (!agent_) {
      if (message_.hello().slots() < 1) {
        Close(absl::InvalidArgumentError("an agent opens with a hello that offers slots"));
        return;
      }
      agent_ = dispatcher_.Attach(message_.hello(), *this);
    } else if (message_.has_progress()) {
      dispatcher_.Progress(*agent_, message_.progress());
    } else if (message_.has_report()) {
      dispatcher_.Report(*agent_, std::move(*message_.mutable_report()));
    }
    StartRead(&message_);
  }

  void OnDone() override {
    if (agent_) dispatcher_.Detach(*agent_);
    delete this;
  }

 private:
  Dispatcher& dispatcher_;
  v1::AgentMessage message_;
  std::optional<AgentId> agent_;
};

class WorkService final : public v1::Work::CallbackService {
 public:
  explicit WorkService(Dispatcher& dispatcher) : dispatcher_(dispatcher) {}

  using v1::Work::CallbackService::Attach;
  AgentReactor* Attach(grpc::CallbackServerContext*) override {
    return new AgentStream(dispatcher_);
  }

 private:
  Dispatcher& dispatcher_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeFarmService(Dispatcher& dispatcher) {
  return std::make_unique<FarmService>(dispatcher);
}

std::unique_ptr<grpc::Service> MakeWorkService(Dispatcher& dispatcher) {
  return std::make_unique<WorkService>(dispatcher);
}

}  // namespace leakfarm

#pragma once

#include <deque>
#include <optional>

#include "absl/synchronization/mutex.h"
#include "coordinator/dispatcher.h"
#include "grpcpp/support/server_callback.h"
#include "wire/rpc.h"

namespace leakfarm {

// Makes a gRPC reactor into a Peer. gRPC allows one write at a time, so this queues the rest.
template <typename Reactor, typename Message>
class StreamPeer : public Reactor, public Peer<Message> {
 public:
  void Send(Message message) override {
    {
      const absl::MutexLock lock(&mutex_);
      if (ending_) return;
      outbox_.push_back(std::move(message));
    }
    Flush();
  }

  void Close(const absl::Status& status) override {
    {
      const absl::MutexLock lock(&mutex_);
      if (!ending_) ending_ = status;
    }
    Flush();
  }

  void OnWriteDone(bool ok) override {
    {
      const absl::MutexLock lock(&mutex_);
      busy_ = false;
      outbox_.pop_front();
      if (!ok) {
        outbox_.clear();
        ending_ = absl::CancelledError();
      }
    }
    Flush();
  }

  void OnCancel() override { Close(absl::CancelledError()); }

 private:
  void Flush() {
    absl::ReleasableMutexLock lock(&mutex_);
    if (busy_ || (outbox_.empty() && !ending_)) return;
    busy_ = true;
    const Message* next = outbox_.empty() ? nullptr : &outbox_.front();
    const absl::Status status = ending_.value_or(absl::OkStatus());
    lock.Release();
    if (next != nullptr) {
      this->StartWrite(next);
    } else {
      this->Finish(ToGrpc(status));
    }
  }

  absl::Mutex mutex_;
  std::deque<Message> outbox_ ABSL_GUARDED_BY(mutex_);
  // A write is under way, or the stream has been finished.
  bool busy_ ABSL_GUARDED_BY(mutex_) = false;
  std::optional<absl::Status> ending_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace leakfarm

#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "agent/process/scratch_folder.h"
#include "gmock/gmock.h"
#include "proto/result.pb.h"

namespace leakfarm {

using Arguments = std::vector<std::string>;

// A path in the checkout itself, where the corpus's npm packages are.
std::filesystem::path SourcePath(const std::string& path);

std::string ReadFile(const std::filesystem::path& file);

// Polls for up to a minute.
bool Eventually(absl::FunctionRef<bool()> condition);

// Fails the test if the flow or metric is missing.
const v1::FlowResult& FlowNamed(const v1::JobResult& result, const std::string& name);
const v1::MetricResult& MetricOf(const v1::FlowResult& flow,
                                 const std::string& name = "js_heap_bytes");

// A leakfarm process.
class Process {
 public:
  Process(std::unique_ptr<Child> child, std::filesystem::path output)
      : child_(std::move(child)), output_(std::move(output)) {}

  void Signal(int number) const;
  // Waits for the exit code.
  int code();
  std::string out() const { return ReadFile(output_.string() + ".out"); }
  std::string err() const { return ReadFile(output_.string() + ".err"); }
  // Waits for standard error to match `pattern`, and returns its first group.
  std::string AwaitLog(const std::string& pattern) const;
  // Waits for the exit, and parses standard output.
  v1::JobResult result();

 private:
  std::unique_ptr<Child> child_;
  std::filesystem::path output_;
};

// Runs the real binary in an empty folder. Each test also checks that nothing was left behind.
class EndToEnd : public testing::Test {
 protected:
  void TearDown() override;

  Process Start(Arguments arguments);
  // Starts it, and waits for its exit.
  Process Run(Arguments arguments);
  // Runs another program in the folder, which has to succeed, and returns its standard output.
  std::string RunTool(const Arguments& arguments) const;

  void Write(const std::string& name, const std::string& text) const;
  // Writes leakfarm.yaml, which serves the fixtures. `flows` is the YAML list.
  void WriteSuite(const std::string& flows, const std::string& settings = "") const;
  // A list item for a flow that clicks on planted.html?case=`query`.
  static std::string Planted(const std::string& name, const std::string& query,
                             const std::string& settings = "");

  // The live processes that this test started, however indirectly, with `word` in their command.
  std::vector<pid_t> Descendants(const std::string& word = "") const;

  const std::unique_ptr<ScratchFolder> scratch_ = *ScratchFolder::Create();
  const std::filesystem::path folder_ = scratch_->path();
  // Longer than a socket's path may be, as the temporary folders of some CI services are.
  const std::filesystem::path temporary_ = folder_ / std::string(110, 't');
  std::map<std::string, std::string> environment_ = {{"SECRET_PASSWORD", "open sesame"},
                                                     {"TMPDIR", temporary_}};

 private:
  int started_ = 0;
};

}  // namespace leakfarm

#include "tests/harness.h"

#include <fcntl.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "google/protobuf/util/json_util.h"
#include "re2/re2.h"

namespace leakfarm {
namespace {

namespace fs = std::filesystem;

bool Within(absl::Duration timeout, absl::FunctionRef<bool()> condition) {
  for (const absl::Time deadline = absl::Now() + timeout; !condition();) {
    if (absl::Now() > deadline) return false;
    absl::SleepFor(absl::Milliseconds(5));
  }
  return true;
}

template <typename Message>
const Message& Named(const google::protobuf::RepeatedPtrField<Message>& all,
                     const std::string& name) {
  const auto found = std::ranges::find(all, name, &Message::name);
  if (found != all.end()) return *found;
  ADD_FAILURE() << "there is no " << name;
  return Message::default_instance();
}

}  // namespace

fs::path SourcePath(const std::string& path) {
  return fs::canonical("tests/corpus/leakfarm.yaml").parent_path().parent_path().parent_path() /
         path;
}

std::string ReadFile(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

bool Eventually(absl::FunctionRef<bool()> condition) { return Within(absl::Minutes(1), condition); }

const v1::FlowResult& FlowNamed(const v1::JobResult& result, const std::string& name) {
  return Named(result.flows(), name);
}

const v1::MetricResult& MetricOf(const v1::FlowResult& flow, const std::string& name) {
  EXPECT_EQ(flow.failure().message(), "") << flow.name();
  return Named(flow.metrics(), name);
}

void Process::Signal(int number) const { kill(child_->pid(), number); }

int Process::code() {
  EXPECT_TRUE(Within(absl::Minutes(8), [&] { return child_->ExitCode().has_value(); })) << err();
  return child_->ExitCode().value_or(-1);
}

std::string Process::AwaitLog(const std::string& pattern) const {
  std::string group;
  EXPECT_TRUE(Eventually([&] { return RE2::PartialMatch(err(), pattern, &group); })) << err();
  return group;
}

v1::JobResult Process::result() {
  code();
  v1::JobResult result;
  EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(out(), &result).ok()) << out() << err();
  return result;
}

void EndToEnd::TearDown() {
  EXPECT_TRUE(Eventually([&] { return Descendants().empty(); })) << "a process was left behind";
  EXPECT_TRUE(!fs::exists(temporary_) || fs::is_empty(temporary_)) << "a file was left behind";
}

Process EndToEnd::Start(Arguments arguments) {
  fs::create_directories(temporary_);
  const std::string output = folder_ / absl::StrCat("process-", ++started_);
  const Descriptor out(open((output + ".out").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  arguments.insert(arguments.begin(), fs::absolute("cli/leakfarm"));
  return {*Child::Start({.arguments = std::move(arguments),
                         .folder = folder_,
                         .environment = environment_,
                         .output = output + ".err",
                         .descriptors = {{STDOUT_FILENO, out.get()}},
                         .grace = absl::Seconds(20)}),
          output};
}

Process EndToEnd::Run(Arguments arguments) {
  Process process = Start(std::move(arguments));
  process.code();
  return process;
}

std::string EndToEnd::RunTool(const Arguments& arguments) const {
  const fs::path errors = folder_ / "tool.err";
  const std::optional<std::string> output =
      OutputOf({.arguments = arguments, .folder = folder_, .output = errors});
  EXPECT_TRUE(output) << testing::PrintToString(arguments) << ReadFile(errors);
  return output.value_or("");
}

void EndToEnd::Write(const std::string& name, const std::string& text) const {
  fs::create_directories((folder_ / name).parent_path());
  std::ofstream(folder_ / name) << text;
}

void EndToEnd::WriteSuite(const std::string& flows, const std::string& settings) const {
  Write("leakfarm.yaml", absl::StrFormat("serve: {dir: '%s'}\nflows:\n%s\n%s\n",
                                         SourcePath("tests/fixtures").string(), flows, settings));
}

std::string EndToEnd::Planted(const std::string& name, const std::string& query,
                              const std::string& settings) {
  return absl::StrFormat(
      "  - {name: %s, url: '/planted.html?case=%s', steps: [click: '#go'], %s}\n", name, query,
      settings);
}

// This process is a subreaper, so an orphan stays its descendant.
std::vector<pid_t> EndToEnd::Descendants(const std::string& word) const {
  static const RE2 kAlive(R"(\) [^ZX] (\d+) )");
  std::map<pid_t, pid_t> parents;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    pid_t pid = 0, parent = 0;
    if (absl::SimpleAtoi(entry.path().filename().string(), &pid) &&
        RE2::PartialMatch(ReadFile(entry.path() / "stat"), kAlive, &parent)) {
      parents[pid] = parent;
    }
  }
  std::vector<pid_t> found;
  for (auto [pid, ancestor] : parents) {
    while (ancestor != getpid() && parents.contains(ancestor)) ancestor = parents.at(ancestor);
    const std::string command = ReadFile(absl::StrCat("/proc/", pid, "/cmdline"));
    const bool our_watchdog = absl::EndsWith(command, folder_.string() + '\0');
    if (ancestor == getpid() && !our_watchdog && absl::StrContains(command, word))
      found.push_back(pid);
  }
  return found;
}

}  // namespace leakfarm

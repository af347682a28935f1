// The heap commands, on real snapshots, beside the engine of Chrome DevTools.

#include <nlohmann/json.hpp>
#include <set>

#include "tests/harness.h"

namespace leakfarm {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;

// Each row's values for `keys`, in no order.
std::multiset<std::string> Rows(const Json& rows, const std::vector<std::string>& keys) {
  std::multiset<std::string> result;
  for (const Json& row : rows) {
    std::string text;
    for (const std::string& key : keys) text += row.at(key).dump() + " ";
    result.insert(text);
  }
  EXPECT_FALSE(result.empty());
  return result;
}

class Heap : public EndToEnd {
 protected:
  void ExpectDevToolsFigures(const std::string& folder = ".") {
    const std::string baseline = folder + "/baseline.heapsnapshot",
                      final = folder + "/final.heapsnapshot";
    const Json oracle = Json::parse(RunTool(
        {"node", SourcePath("tests/oracle/devtools_oracle.mjs"), final, "--base", baseline}));
    const Json summary = Json::parse(Run({"heap", "summary", final, "--json"}).out());
    EXPECT_EQ(summary["total_size"], oracle["totalSize"]);
    EXPECT_EQ(summary["node_count"], oracle["nodeCount"]);
    EXPECT_THAT(
        Rows(summary["classes"], {"name", "count", "shallow_size", "retained_size", "distance"}),
        testing::ContainerEq(
            Rows(oracle["classes"], {"name", "count", "shallow", "retained", "distance"})));
    const Json diff = Json::parse(Run({"heap", "diff", baseline, final, "--json"}).out());
    EXPECT_THAT(Rows(diff["classes"], {"name", "added_count", "removed_count", "size_delta"}),
                testing::ContainerEq(
                    Rows(oracle["diff"], {"name", "addedCount", "removedCount", "sizeDelta"})));
    EXPECT_EQ(diff["warnings"], Json::array());
  }

  void SnapshotNode(const std::string& program = "node") {
    RunTool({program, SourcePath("tests/fixtures/node_heap.mjs")});
  }
};

TEST_F(Heap, EqualsDevToolsOnNode20And24) {
  const std::string node_20(absl::NullSafeStringView(std::getenv("LEAKFARM_TEST_NODE_20")));
  for (const auto& [program, version] : {std::pair{node_20, "v20."}, {"node", "v24."}}) {
    ASSERT_THAT(RunTool({program, "--version"}), testing::StartsWith(version));
    SnapshotNode(program);
    ExpectDevToolsFigures();
  }
}

TEST_F(Heap, EqualsDevToolsOnTheSnapshotsOfAFailedCheck) {
  Run({"check", SourcePath("tests/corpus/leakfarm.yaml"), "--flow", "alpine-leaky", "--flow",
       "shoelace-leaky"});
  ExpectDevToolsFigures("leakfarm-out/alpine-leaky");
  ExpectDevToolsFigures("leakfarm-out/shoelace-leaky");
}

TEST_F(Heap, ReadsGzipAndZstdAndRefusesWhatIsCutOff) {
  SnapshotNode();
  const std::string plain = Run({"heap", "summary", "final.heapsnapshot"}).out();
  EXPECT_THAT(plain, HasSubstr("Retained    Shallow"));
  RunTool({"gzip", "--keep", "final.heapsnapshot"});
  RunTool({"zstd", "final.heapsnapshot"});
  for (const std::string file :
       {"final.heapsnapshot.gz", "final.heapsnapshot.zst", "final.heapsnapshot"}) {
    EXPECT_EQ(Run({"heap", "summary", file}).out(), plain);
    std::filesystem::resize_file(folder_ / file, std::filesystem::file_size(folder_ / file) / 2);
    Process refused = Run({"heap", "summary", file, "--json"});
    EXPECT_EQ(refused.code(), 2);
    EXPECT_THAT(refused.err(), testing::AllOf(HasSubstr(file), HasSubstr("cut off")));
  }
}

TEST_F(Heap, DiffWarnsOfTwoProcesses) {
  SnapshotNode();
  std::filesystem::rename(folder_ / "baseline.heapsnapshot", folder_ / "other.heapsnapshot");
  RunTool(
      {"node", "-e", "globalThis.a = [{}, () => {}]; v8.writeHeapSnapshot('final.heapsnapshot')"});
  EXPECT_THAT(Run({"heap", "diff", "other.heapsnapshot", "final.heapsnapshot"}).err(),
              HasSubstr("cannot be from one process"));
}

TEST_F(Heap, RetainersOfTheLargestOfAClassAndOfOneObject) {
  SnapshotNode();
  EXPECT_THAT(Run({"heap", "retainers", "final.heapsnapshot"}).out(),
              HasSubstr(" → list: Array\n"));
  const Json group =
      Json::parse(Run({"heap", "retainers", "final.heapsnapshot", "--class", "WeakRef", "--json"})
                      .out())["groups"][0];
  EXPECT_EQ(group["count"], 600);
  EXPECT_THAT(
      Run({"heap", "retainers", "final.heapsnapshot", "--id", "@" + group["id"].dump()}).out(),
      HasSubstr("refs: Array → []: WeakRef\n"));
  EXPECT_EQ(Run({"heap", "retainers", "final.heapsnapshot", "--class", "Missing"}).code(), 2);
}

}  // namespace
}  // namespace leakfarm

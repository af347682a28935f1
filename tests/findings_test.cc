// A failure says what holds the memory, and where.

#include "analysis/report/finding_text.h"
#include "tests/harness.h"

namespace leakfarm {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Findings : public EndToEnd {
 protected:
  static v1::Finding First(const v1::JobResult& result, const std::string& name) {
    const v1::FlowResult& flow = FlowNamed(result, name);
    EXPECT_FALSE(flow.findings().empty()) << name << ": " << flow.explanation().error();
    return flow.findings().empty() ? v1::Finding() : flow.findings(0);
  }

  static std::string AddedAt(const v1::Finding& finding) {
    return finding.grows_at().empty() ? "" : FormatLocation(finding.grows_at(0));
  }

  // The line of planted.js that has `text`, as a finding names it.
  static std::string LineWith(const std::string& text) {
    const std::string source = ReadFile(SourcePath("tests/fixtures/planted.js"));
    const std::string before = source.substr(0, source.find(text));
    return "planted.js:" + std::to_string(1 + std::ranges::count(before, '\n')) + " ";
  }
};

TEST_F(Findings, CorpusHasTheKnownPathsAndPassingFlowsPayNothing) {
  const v1::JobResult result =
      Run({"check", SourcePath("tests/corpus/leakfarm.yaml"), "--json"}).result();
  for (const auto& [name, word] :
       std::map<std::string, std::string>{{"alpine", "Alpine"},
                                          {"pickr", "_keyboard"},
                                          {"shoelace", "connectedElements"},
                                          {"vue", "selected"}}) {
    const v1::Finding finding = First(result, name + "-leaky");
    EXPECT_THAT(FormatPath(finding.path()),
                AllOf(HasSubstr(word), Not(HasSubstr("system /")), Not(HasSubstr("::"))));
    EXPECT_GT(finding.share(), 0.8) << name;
    EXPECT_FALSE(FlowNamed(result, name + "-fixed").has_explanation());
  }
  const v1::Finding::Listener listener = First(result, "pickr-leaky").listener();
  EXPECT_EQ(listener.event(), "keydown, keyup");
  EXPECT_EQ(listener.target(), "HTMLDocument");
  EXPECT_EQ(listener.handler(), "_keyboard()");
  EXPECT_EQ(First(result, "shoelace-leaky").detached_root(), "div#panel");
  EXPECT_EQ(FlowNamed(result, "alpine-leaky").explanation().constructors_size(), 5);
}

TEST_F(Findings, EachKindOfHolderIsNamedWithItsLine) {
  struct Case {
    std::string name, summary, statement;
  };
  const std::vector<Case> cases = {
      {"steady", "variable \"chain\" holds more and more", "chain = { next"},
      {"toastAndLeak", "variable \"chain\" holds more and more", "chain = { next"},
      {"deferred", "Array \"list\" keeps growing", "deferred: "},
      {"staircase", "Array \"list\" keeps growing", "list.push(clicks)"},
      {"buffer", "Array \"list\" keeps growing", "new ArrayBuffer"},
      {"dictionary", "Object \"dictionary\" keeps growing", "dictionary[`"},
      {"rows", "Array \"history\" (one of 20) keeps growing", "row.history.push"},
      {"listener", "\"resize\" listeners pile up on Window: (function)",
       "addEventListener('resize'"},
      {"interval", "timers pile up: (function)", "setInterval(() => data"},
      {"attached", "nodes pile up in the document, at <body>", "document.body.append"},
      {"two", "Array \"list\" keeps growing", "new Entry"},
  };
  std::string flows = Planted("immutable", "immutable&bytes=400");
  for (const Case& planted : cases) flows += Planted(planted.name, planted.name + "&bytes=400");
  WriteSuite(flows);
  const v1::JobResult result = Run({"check", "--json"}).result();
  for (const Case& planted : cases) {
    const v1::Finding finding = First(result, planted.name);
    EXPECT_EQ(finding.summary(), planted.summary);
    EXPECT_THAT(AddedAt(finding), testing::StartsWith(LineWith(planted.statement))) << planted.name;
    EXPECT_EQ(FlowNamed(result, planted.name).findings_size(), planted.name == "two" ? 2 : 1)
        << planted.name;
  }
  EXPECT_EQ(First(result, "immutable").summary(), "Array \"entries\" keeps growing");
  EXPECT_NEAR(First(result, "two").share(), 0.8, 0.05);
  EXPECT_EQ(FlowNamed(result, "two").explanation().constructors(1).name(), "Entry");
}

TEST_F(Findings, MinifiedBundleIsTracedThroughEachFormOfSourceMap) {
  for (const std::string form : {"linked", "inline", "indexed", "hidden", "folder"}) {
    SCOPED_TRACE(form);
    std::filesystem::remove_all(folder_ / "dist");
    RunTool({"node", SourcePath("tests/fixtures/bundle/build.mjs"), form});
    Write("leakfarm.yaml", R"(
serve: {dir: dist}
source_maps: maps
flows:
  - {name: app, horizon: 20, steps: [click: "#search"]}
  - {name: dependency, horizon: 20, steps: [click: "#log"]}
)");
    const v1::JobResult result = Run({"check", "--json"}).result();
    const v1::Finding app = First(result, "app"), dependency = First(result, "dependency");
    EXPECT_EQ(app.summary(), "Array \"pastSearches\" keeps growing");
    EXPECT_EQ(AddedAt(app), "src/search.js:6 in rememberSearch (your code)");
    ASSERT_FALSE(app.allocated_at().empty());
    EXPECT_EQ(FormatLocation(app.allocated_at(0)), "src/search.js:3 in rememberSearch (your code)");
    EXPECT_EQ(AddedAt(dependency),
              "node_modules/event-log/index.js:4 in logEvent (dependency event-log)");
    EXPECT_THAT(FormatPath(dependency.path()), HasSubstr("loggedEvents: Map"));
  }
}

TEST_F(Findings, TextFromThePageStaysTextInEveryOutput) {
  Write("site/index.html", R"(<button>Go</button><script>
    const name = '<img src=x onerror=alert(1)>|`\x1b[2J\n# [a](b) @all open sesame';
    const Hostile = {[name]: class { constructor() { this.data = new Array(99).fill(0); } }}[name];
    window[name] = [];
    document.querySelector('button').onclick = () => { window[name].push(new Hostile()); throw new Error(name); };
  </script>)");
  Write("leakfarm.yaml",
        "serve: {dir: site}\nflows: [{name: '<b>a', horizon: 20, steps: [click: button]}]");
  Process check = Run({"check"});
  EXPECT_EQ(check.code(), 1);
  EXPECT_THAT(check.out(), AllOf(HasSubstr("<img src=x"), Not(HasSubstr("\x1b")),
                                 Not(HasSubstr("\n#")), Not(HasSubstr("sesame"))));
  EXPECT_THAT(ReadFile(folder_ / "leakfarm-out/report.html"),
              AllOf(HasSubstr("&lt;img src=x"), Not(HasSubstr("<img")), Not(HasSubstr("<b>")),
                    Not(HasSubstr("sesame"))));

  std::filesystem::path flow;
  for (const auto& entry : std::filesystem::directory_iterator(folder_ / "leakfarm-out")) {
    if (entry.is_directory()) flow = entry;
  }
  EXPECT_THAT(
      ReadFile(flow / "report.md"),
      AllOf(HasSubstr(R"(\<img src=x onerror=alert(1)\>\|\`)"), HasSubstr(R"(\[a\](b) \@all)"),
            Not(HasSubstr(" <img")), Not(HasSubstr("\n# ["))));
  for (const Arguments& command :
       {Arguments{"heap", "summary", flow / "final.heapsnapshot", "--top", "9999"},
        Arguments{"heap", "diff", flow / "baseline.heapsnapshot", flow / "final.heapsnapshot"}}) {
    EXPECT_THAT(Run(command).out(),
                AllOf(HasSubstr("<img"), Not(HasSubstr("\x1b")), Not(HasSubstr("\n#"))));
  }
}

TEST_F(Findings, StableFlowGetsAReportAndLosesItsOldSnapshots) {
  WriteSuite(Planted("a", "steady&bytes=64", "horizon: 20"));
  ASSERT_EQ(Run({"check"}).code(), 1);
  EXPECT_THAT(
      ReadFile(folder_ / "leakfarm-out/a/report.md"),
      AllOf(HasSubstr("# Memory leak"), HasSubstr("| JS heap | 64 B |"), HasSubstr("--no-opt")));
  EXPECT_TRUE(std::filesystem::exists(folder_ / "leakfarm-out/a/final.heapsnapshot"));

  WriteSuite(Planted("a", "clean"));
  ASSERT_EQ(Run({"check"}).code(), 0);
  for (const char* report : {"leakfarm-out/a/report.md", "leakfarm-out/report.html"}) {
    EXPECT_THAT(ReadFile(folder_ / report),
                AllOf(HasSubstr("just over 32 B an iteration"), HasSubstr("#go")));
  }
  EXPECT_FALSE(std::filesystem::exists(folder_ / "leakfarm-out/a/final.heapsnapshot"));
}

}  // namespace
}  // namespace leakfarm

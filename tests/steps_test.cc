// Steps do what they say, and a run that did not do its work says why.

#include "absl/strings/str_replace.h"
#include "re2/re2.h"
#include "tests/harness.h"

namespace leakfarm {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Steps : public EndToEnd {
 protected:
  void ExpectEveryStepWorks(const std::string& mode, Arguments flags = {}) {
    Write("leakfarm.yaml",
          absl::StrReplaceAll(ReadFile(SourcePath("tests/fixtures/steps.yaml")),
                              {{"{dir: .}", "{dir: '" + SourcePath("tests/fixtures").string() +
                                                "'}\nchrome: {mode: " + mode + "}"}}));
    flags.insert(flags.begin(), "check");
    Process check = Run(flags);
    EXPECT_EQ(check.code(), 0) << check.out() << check.err();
    EXPECT_THAT(check.err(), HasSubstr(mode));
  }

  // The failure of a flow with these steps.
  std::string FailureOf(const std::string& steps, const std::string& url = "/steps.html") {
    WriteSuite("  - {name: a, url: '" + url + "', step_timeout: 300ms, steps: [" + steps + "]}");
    Process check = Run({"check", "--json"});
    EXPECT_EQ(check.code(), 3) << steps;
    const v1::FlowResult flow = FlowNamed(check.result(), "a");
    EXPECT_EQ(flow.verdict(), v1::VERDICT_FAILED) << steps;
    return flow.failure().message();
  }
};

TEST_F(Steps, WorkInTheHeadlessShell) { ExpectEveryStepWorks("headless"); }
TEST_F(Steps, WorkInHeadlessChrome) { ExpectEveryStepWorks("headless", {"--chrome", "chromium"}); }
TEST_F(Steps, WorkHeaded) { ExpectEveryStepWorks("headed"); }

TEST_F(Steps, FailureNamesItsPlaceAndLeavesAScreenshot) {
  WriteSuite(R"(  - name: ../panel
    url: /steps.html
    step_timeout: 200ms
    steps:
      - click: "#plain"
      - wait_for: "#panel")");
  Process check = Run({"check", "--out", "out"});
  EXPECT_EQ(check.code(), 3);
  EXPECT_THAT(
      check.out(),
      HasSubstr(
          "  leakfarm.yaml:8: flow \"../panel\", step 2 (wait_for): \"#panel\" did not appear "
          "within 0.2 s (warm-up iteration 1)\n  Screenshot: out/_._panel-"));
  std::string screenshot;
  RE2::PartialMatch(check.out(), "Screenshot: (.*)", &screenshot);
  EXPECT_THAT(ReadFile(folder_ / screenshot), testing::StartsWith("\x89PNG"));
}

TEST_F(Steps, ElementThatCannotBeUsedSaysWhy) {
  EXPECT_THAT(FailureOf("click: '#disabled'"), HasSubstr("stayed disabled"));
  EXPECT_THAT(FailureOf("click: '#hidden'"), HasSubstr("stayed hidden"));
  EXPECT_THAT(FailureOf("click: '#cover-for-good'"), HasSubstr("stayed covered by <div#cover>"));
  EXPECT_THAT(FailureOf("click: '#plain', wait_gone: '#plain'"), HasSubstr("did not go away"));
  EXPECT_THAT(FailureOf("click: 'a[['"), HasSubstr("not a valid selector"));
  EXPECT_THAT(FailureOf("type: {selector: '#plain', text: a}"), HasSubstr("not a text field"));
  EXPECT_THAT(FailureOf("select: {selector: '#size', value: Medium}"), HasSubstr("did not offer"));
  EXPECT_THAT(FailureOf("back"), HasSubstr("no earlier page"));
}

TEST_F(Steps, InputThatThePageRefusesFails) {
  EXPECT_THAT(
      FailureOf("evaluate: 'field.onkeydown = () => false', type: {selector: '#field', text: a}"),
      HasSubstr("did not take the input"));
}

TEST_F(Steps, ScriptThatGoesWrongFails) {
  EXPECT_THAT(FailureOf("evaluate: 'nothing()'"),
              HasSubstr("ReferenceError: nothing is not defined"));
  EXPECT_THAT(FailureOf("press: a, wait_until: 'app.ready'"),
              HasSubstr("kept throwing (ReferenceError"));
  EXPECT_THAT(FailureOf("press: a, wait_until: '1 > 2'"), HasSubstr("did not become true"));
}

TEST_F(Steps, PageThatDoesNotLoadFails) {
  EXPECT_THAT(FailureOf("press: a", "/missing.html"), HasSubstr("the server answered 404"));
  EXPECT_THAT(FailureOf("press: a", "http://127.0.0.1:2/"), HasSubstr("ERR_CONNECTION_REFUSED"));
}

TEST_F(Steps, OnlySetupMayReplaceTheDocument) {
  const auto wiped = HasSubstr("reloaded or loaded another document");
  EXPECT_THAT(FailureOf("click: '#go'", "/planted.html?case=reload"), wiped);
  EXPECT_THAT(FailureOf("click: '#leave'"), wiped);
  EXPECT_THAT(FailureOf("navigate: planted.html"), wiped);
  EXPECT_THAT(FailureOf("evaluate: location.reload()"), wiped);
}

TEST_F(Steps, PageThatCrashesHangsOrGrowsByItselfFails) {
  EXPECT_THAT(FailureOf("click: '#go'", "/planted.html?case=hang"), HasSubstr("did not respond"));
  EXPECT_THAT(FailureOf("click: '#go'", "/planted.html?case=restless"),
              HasSubstr("did not hold still"));
  WriteSuite(Planted("crash", "crash", "step_timeout: 2m") + Planted("next", "clean"));
  const v1::JobResult result = Run({"check", "--json", "--slots", "1"}).result();
  EXPECT_THAT(FlowNamed(result, "crash").failure().message(), HasSubstr("crashed"));
  EXPECT_TRUE(FlowNamed(result, "next").passed());
}

TEST_F(Steps, PageErrorsAndIdleWaitsAreReported) {
  WriteSuite(
      "  - {name: a, url: '/planted.html?case=throws', steps: [click: '#go', wait_gone: '#typo']}");
  Process check = Run({"check"});
  EXPECT_EQ(check.code(), 0);
  EXPECT_THAT(check.out(), AllOf(HasSubstr("page error, 13 times: Error: planted error"),
                                 HasSubstr("\"#typo\" was never seen"), Not(HasSubstr("\x1b"))));
}

TEST_F(Steps, ElementThatStaysEmptyIsAMarker) {
  WriteSuite(
      "  - {name: a, url: /steps.html, step_timeout: 1s, steps: [press: a, wait_for: '#marker']}");
  Process check = Run({"check"});
  EXPECT_EQ(check.code(), 0);
  EXPECT_THAT(check.out(), HasSubstr("\"#marker\" stayed empty"));
}

TEST_F(Steps, SecretsStayOnTheAgent) {
  const std::string submit =
      "type: {selector: '#password', text: '${SECRET_PASSWORD}'}, press: Enter";
  EXPECT_THAT(FailureOf(submit),
              AllOf(HasSubstr("password=${SECRET_PASSWORD}"), Not(HasSubstr("sesame"))));
  environment_.erase("SECRET_PASSWORD");
  EXPECT_THAT(FailureOf(submit), HasSubstr("${SECRET_PASSWORD} is not set"));
}

}  // namespace
}  // namespace leakfarm

#include "cli/files/steps.h"

#include "absl/strings/str_format.h"
#include "agent/browser/keyboard.h"

namespace leakfarm {
namespace {

using google::protobuf::FieldDescriptor;

std::vector<std::string> ActionNames() {
  const auto* actions = v1::Step::descriptor()->FindOneofByName("action");
  std::vector<std::string> names;
  names.reserve(actions->field_count());
  for (int i = 0; i < actions->field_count(); ++i) names.push_back(actions->field(i)->name());
  return names;
}

void ReadScroll(const YamlValue& value, v1::Step::Scroll& scroll) {
  if (!value.is_map()) {
    scroll.set_selector(value.Text());
    return;
  }
  const YamlFields fields = value.Fields({"selector", "x", "y"});
  if (const auto* selector = fields.Find("selector")) scroll.set_selector(selector->Text());
  if (const auto* x = fields.Find("x")) scroll.set_x(x->Number());
  if (const auto* y = fields.Find("y")) scroll.set_y(y->Number());
  if (scroll.x() == 0 && scroll.y() == 0 && scroll.selector().empty()) {
    value.Fail("scroll needs a selector, or a distance in x or y");
  }
}

void ReadAction(const YamlValue& value, v1::Step& step) {
  const FieldDescriptor* action = v1::Step::descriptor()->FindFieldByName(value.name());
  switch (action->number()) {
    case v1::Step::kType: {
      const YamlFields fields = value.Fields({"selector", "text"});
      step.mutable_type()->set_selector(fields.Require("selector").Text());
      step.mutable_type()->set_text(fields.Require("text").TextOrEmpty());
      break;
    }
    case v1::Step::kSelect: {
      const YamlFields fields = value.Fields({"selector", "value"});
      step.mutable_select()->set_selector(fields.Require("selector").Text());
      step.mutable_select()->set_value(fields.Require("value").TextOrEmpty());
      break;
    }
    case v1::Step::kScroll:
      ReadScroll(value, *step.mutable_scroll());
      break;
    case v1::Step::kBack:
      if (value.is_scalar() ? value.Text() != "true" : !value.Entries().empty())
        value.Fail("back takes no value");
      step.mutable_back();
      break;
    case v1::Step::kPress:
      if (const auto keys = ParseChord(value.Text()); !keys.ok())
        value.Fail(std::string(keys.status().message()));
      [[fallthrough]];
    default:
      v1::Step::GetReflection()->SetString(&step, action, value.Text());
  }
}

v1::Step ReadStep(const YamlValue& item) {
  static const std::vector<std::string> kActions = ActionNames();
  v1::Step step;
  step.set_line(item.line());
  if (item.is_scalar()) {
    if (item.Text() != "back") {
      item.Fail(absl::StrFormat(
          R"(a step is an action with its value, as in `click: "#open"`, not "%s")", item.Text()));
    }
    step.mutable_back();
    return step;
  }
  const YamlFields fields = item.Fields(kActions);
  if (fields.all().size() != 1) item.Fail("a step has one action; start each with a dash");
  ReadAction(fields.all().begin()->second, step);
  return step;
}

}  // namespace

std::vector<v1::Step> ReadSteps(const YamlValue& list) {
  std::vector<v1::Step> steps;
  for (const YamlValue& item : list.List()) {
    for (const YamlValue& step : item.is_list() ? item.List() : std::vector{item}) {
      steps.push_back(ReadStep(step));
    }
  }
  return steps;
}

}  // namespace leakfarm

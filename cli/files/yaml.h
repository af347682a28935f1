#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "yaml-cpp/yaml.h"

namespace leakfarm {

struct YamlSource;
class YamlFields;

// A value in a file that a person typed. A method that finds a mistake does not return: ReadYaml
// reports it, with file, line and cause.
class YamlValue {
 public:
  YamlValue(YamlSource& source, const YAML::Node& node, std::string name, int line);

  // The key that it stands under, and its line from 1.
  const std::string& name() const { return name_; }
  int line() const { return line_; }
  bool is_null() const { return node_.IsNull(); }
  bool is_scalar() const { return node_.IsScalar(); }
  bool is_list() const { return node_.IsSequence(); }
  bool is_map() const { return node_.IsMap(); }

  std::string Text() const;
  std::string TextOrEmpty() const;
  double Number() const;
  int Integer(int least, int most) const;
  // "500ms", "10 s" or "2m", in seconds.
  double Seconds() const;
  // The position of its text among `choices`, in any letter case.
  size_t Choice(const std::vector<std::string>& choices) const;
  std::vector<YamlValue> List() const;
  // A map's values in their order, with `<<` merged in.
  std::vector<YamlValue> Entries() const;
  // A map whose keys are all `known`, or start with "x-", under which anchors can stand.
  YamlFields Fields(const std::vector<std::string>& known) const;

  [[noreturn]] void Fail(const std::string& cause) const;

 private:
  void CollectEntries(int depth, std::vector<YamlValue>& entries) const;

  YamlSource* source_;
  YAML::Node node_;
  std::string name_;
  int line_;
};

class YamlFields {
 public:
  YamlFields(YamlValue map, std::map<std::string, YamlValue> values)
      : map_(std::move(map)), values_(std::move(values)) {}

  // Null if the key is absent.
  const YamlValue* Find(const std::string& key) const;
  const YamlValue& Require(const std::string& key) const;
  const std::map<std::string, YamlValue>& all() const { return values_; }

 private:
  YamlValue map_;
  std::map<std::string, YamlValue> values_;
};

// Hands the document in `file` to `read`. Any mistake is InvalidArgument: "FILE:LINE: cause".
absl::Status ReadYaml(const std::filesystem::path& file,
                      absl::FunctionRef<void(const YamlValue&)> read);

}  // namespace leakfarm

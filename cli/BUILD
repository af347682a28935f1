load("//tools:rules.bzl", "module")

package(default_visibility = ["//visibility:private"])

module(name = "exit_code")

module(name = "terminal")

module(
    name = "interrupt",
    deps = [":exit_code"],
)

module(
    name = "json",
    deps = ["@system//:protobuf"],
)

module(
    name = "embedded_farm",
    deps = [
        "//agent",
        "//coordinator",
    ],
)

module(
    name = "farm_client",
    deps = [
        "//proto:farm_grpc",
        "//proto:status_macros",
        "//wire:random_id",
        "//wire:rpc",
    ],
)

module(
    name = "progress",
    deps = ["//proto:farm"],
)

module(
    name = "result_text",
    test_deps = [
        "//analysis:flow_plan",
        "//analysis:synthetic_runs",
    ],
    deps = [
        ":terminal",
        "//analysis:budget",
        "//analysis/report:chart",
        "//analysis/report:finding_text",
    ],
)

module(
    name = "job_spec",
    deps = [
        "//agent/process:child",
        "//cli/files:budget_file",
        "//cli/files:suite_file",
        "//proto:job",
    ],
)

module(
    name = "artifacts",
    deps = [
        "//analysis/heap:compressed_file",
        "//analysis/report:reports",
        "//wire:blob_client",
    ],
)

module(
    name = "job_command",
    deps = [
        ":artifacts",
        ":embedded_farm",
        ":exit_code",
        ":farm_client",
        ":job_spec",
        ":json",
        ":progress",
        ":result_text",
    ],
)

module(
    name = "farm_commands",
    deps = [
        ":exit_code",
        ":farm_client",
        ":json",
        "//agent",
        "//coordinator",
    ],
)

module(
    name = "heap_commands",
    deps = [
        ":exit_code",
        ":json",
        "//analysis/heap:comparison",
        "//analysis/heap:retainers",
        "//analysis/report:finding_text",
    ],
)

cc_binary(
    name = "leakfarm",
    srcs = ["main.cc"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":farm_commands",
        ":heap_commands",
        ":interrupt",
        ":job_command",
    ],
)

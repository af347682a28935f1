load("//tools:rules.bzl", "module")

package(default_visibility = ["//:agent_and_above"])

module(
    name = "archive",
    test_deps = [
        "//agent/process:scratch_folder",
        "//wire:digest",
    ],
    deps = [
        "//proto:status_macros",
        "@system//:archive",
    ],
)

module(
    name = "static_server",
    deps = ["//wire:http_listener"],
)

module(
    name = "command_server",
    deps = [
        "//agent/process:child",
        "//agent/process:output",
        "//proto:suite",
    ],
)

module(
    name = "url",
    deps = ["@system//:re2"],
)

module(
    name = "site",
    deps = [
        ":archive",
        ":command_server",
        ":static_server",
        ":url",
        "//agent/process:scratch_folder",
        "//wire:blob_client",
    ],
)

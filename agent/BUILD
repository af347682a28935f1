load("//tools:rules.bzl", "module")

package(default_visibility = ["//agent:__subpackages__"])

module(
    name = "secrets",
    deps = ["@system//:re2"],
)

module(
    name = "target",
    deps = ["//proto:run"],
)

module(
    name = "measure",
    deps = [
        ":target",
        "//analysis:protocol",
        "//analysis:run_verdict",
        "//proto:status_macros",
    ],
)

module(
    name = "slot",
    deps = [
        ":measure",
        "//agent/browser:page_target",
        "//agent/site",
    ],
)

module(
    name = "agent",
    visibility = ["//:agent_and_above"],
    deps = [
        ":slot",
        "//proto:work_grpc",
        "@system//:spdlog",
    ],
)

load("//tools:rules.bzl", "module")

package(default_visibility = ["//agent:__subpackages__"])

module(
    name = "secrets",
    deps = ["@system//:re2"],
)

module(
    name = "target",
    deps = [
        "//analysis/source:script",
        "//proto:run",
    ],
)

module(
    name = "repeater",
    deps = [
        ":target",
        "//proto:status_macros",
    ],
)

module(
    name = "scripts",
    deps = [
        ":target",
        "//agent/site:url",
    ],
)

module(
    name = "explain",
    deps = [
        ":repeater",
        ":scripts",
        "//analysis/heap:comparison",
        "//analysis/source:originals",
    ],
)

module(
    name = "measure",
    deps = [
        ":repeater",
        "//analysis:protocol",
        "//analysis:run_verdict",
        "//proto:status_macros",
    ],
)

module(
    name = "slot",
    deps = [
        ":explain",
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

load("//tools:rules.bzl", "module")

package(default_visibility = ["//cli:__subpackages__"])

module(
    name = "yaml",
    deps = [
        "@system//:re2",
        "@system//:yaml",
    ],
)

module(
    name = "chrome_fields",
    deps = [
        ":yaml",
        "//analysis:conditions",
    ],
)

module(
    name = "steps",
    deps = [
        ":yaml",
        "//agent/browser:keyboard",
        "//proto:suite",
    ],
)

module(
    name = "suite_file",
    deps = [
        ":chrome_fields",
        ":steps",
        "//agent/site:url",
        "//analysis:limits",
        "//proto:status_macros",
    ],
)

module(name = "atomic_write")

module(
    name = "budget_file",
    deps = [
        ":atomic_write",
        ":chrome_fields",
        "//agent/process:descriptor",
        "//analysis:limits",
        "//analysis:metrics",
        "//proto:budget",
        "//proto:status_macros",
    ],
)

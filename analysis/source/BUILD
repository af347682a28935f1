load("//tools:rules.bzl", "module")

package(default_visibility = ["//:analysis_and_above"])

module(name = "source_map")

module(
    name = "ownership",
    deps = [
        "//proto:heap",
        "@system//:re2",
    ],
)

module(
    name = "script",
    deps = [
        ":ownership",
        ":source_map",
        "//analysis:text",
    ],
)

module(
    name = "originals",
    deps = [":script"],
)

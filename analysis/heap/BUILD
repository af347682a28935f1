load("//tools:rules.bzl", "module")

package(default_visibility = ["//:analysis_and_above"])

module(
    name = "numbers",
    # Highway has the file include itself.
    textual_hdrs = ["numbers.cc"],
    deps = ["@system//:highway"],
)

module(name = "column")

module(name = "parallel")

module(
    name = "snapshot",
    deps = [":column"],
)

module(
    name = "compressed_file",
    deps = [
        "//proto:status_macros",
        "@system//:archive",
    ],
)

module(
    name = "scanner",
    deps = [
        ":column",
        ":compressed_file",
        ":numbers",
        ":parallel",
    ],
)

module(
    name = "header",
    deps = [
        ":scanner",
        ":snapshot",
    ],
)

module(
    name = "detached",
    deps = [":snapshot"],
)

module(
    name = "parser",
    test_deps = [":synthetic_heap"],
    deps = [
        ":detached",
        ":header",
    ],
)

module(
    name = "roots",
    deps = [":snapshot"],
)

module(
    name = "walk",
    deps = [":snapshot"],
)

module(
    name = "weak_pairs",
    deps = [
        ":snapshot",
        "@system//:re2",
    ],
)

module(
    name = "dominators",
    test_deps = [":synthetic_heap"],
    deps = [
        ":parallel",
        ":roots",
        ":weak_pairs",
    ],
)

module(
    name = "shallow_sizes",
    deps = [":roots"],
)

module(
    name = "distances",
    deps = [
        ":roots",
        ":walk",
        ":weak_pairs",
    ],
)

module(
    name = "shapes",
    deps = [":snapshot"],
)

module(
    name = "classes",
    deps = [
        ":detached",
        ":shapes",
    ],
)

module(
    name = "summary",
    deps = [
        ":classes",
        ":distances",
        ":dominators",
        ":shallow_sizes",
        "//analysis:text",
        "//proto:heap",
    ],
)

module(
    name = "roles",
    deps = [":detached"],
)

module(
    name = "paths",
    deps = [
        ":classes",
        ":roles",
        ":roots",
        ":walk",
        ":weak_pairs",
        "//analysis:text",
        "//proto:heap",
    ],
)

module(
    name = "matching",
    deps = [":snapshot"],
)

module(
    name = "holders",
    deps = [
        ":matching",
        ":paths",
    ],
)

module(
    name = "causes",
    deps = [":holders"],
)

module(
    name = "findings",
    deps = [
        ":causes",
        "//analysis:metrics",
    ],
)

module(
    name = "comparison",
    test_deps = [
        ":synthetic_heap",
        "//analysis/report:finding_text",
    ],
    deps = [
        ":findings",
        ":parser",
        ":summary",
    ],
)

module(
    name = "retainers",
    deps = [
        ":dominators",
        ":paths",
        ":shallow_sizes",
    ],
)

module(
    name = "synthetic_heap",
    testonly = True,
    deps = [
        ":comparison",
        ":retainers",
    ],
)

cc_binary(
    name = "fuzzer",
    testonly = True,
    srcs = ["fuzzer.cc"],
    linkopts = ["-fsanitize=fuzzer"],
    tags = ["manual"],
    deps = [":synthetic_heap"],
)

load("//tools:rules.bzl", "embedded_text", "module")

package(default_visibility = ["//agent:__subpackages__"])

module(
    name = "display",
    deps = [
        "//agent/process:child",
        "//agent/process:machine",
        "//agent/process:output",
    ],
)

module(
    name = "chrome",
    deps = [
        ":display",
        "//agent/cdp:connection",
        "//agent/process:scratch_folder",
        "//analysis:conditions",
    ],
)

module(
    name = "page_state",
    deps = [
        "//agent/cdp:connection",
        "//agent/site:url",
    ],
)

embedded_text(
    name = "driver_script",
    src = "driver.js",
    constant = "kDriverScript",
)

module(
    name = "tab",
    deps = [
        ":chrome",
        ":driver_script",
        ":page_state",
    ],
)

module(
    name = "keyboard",
    visibility = ["//:agent_and_above"],
    deps = ["@system//:re2"],
)

module(
    name = "player",
    deps = [
        ":keyboard",
        ":tab",
        "//agent:secrets",
    ],
)

embedded_text(
    name = "probe_script",
    src = "probe.js",
    constant = "kProbeScript",
)

module(
    name = "inspector",
    deps = [
        ":probe_script",
        ":tab",
        "//agent:target",
    ],
)

module(
    name = "page_target",
    deps = [
        ":inspector",
        ":player",
        "//agent:target",
        "//analysis:metrics",
    ],
)

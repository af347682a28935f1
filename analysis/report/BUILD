load("//tools:rules.bzl", "embedded_text", "module")

package(default_visibility = ["//:analysis_and_above"])

module(
    name = "finding_text",
    deps = [
        "//analysis:metrics",
        "//proto:heap",
    ],
)

module(
    name = "facts",
    deps = [
        "//analysis:conditions",
        "//analysis:run_verdict",
        "//analysis:text",
        "//proto:job",
    ],
)

module(
    name = "chart",
    deps = [":facts"],
)

module(
    name = "view",
    deps = [
        ":chart",
        ":finding_text",
    ],
)

embedded_text(
    name = "page_html",
    src = "page.html",
    constant = "kPageHtml",
)

embedded_text(
    name = "flow_html",
    src = "flow.html",
    constant = "kFlowHtml",
)

embedded_text(
    name = "flow_markdown",
    src = "flow.md.mustache",
    constant = "kFlowMarkdown",
)

module(
    name = "reports",
    deps = [
        ":flow_html",
        ":flow_markdown",
        ":page_html",
        ":view",
    ],
)

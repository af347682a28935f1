load("//tools:rules.bzl", "embedded_text", "module")

package(default_visibility = ["//:coordinator_and_above"])

embedded_text(
    name = "schema_1",
    src = "schema_1.sql",
    constant = "kSchema1",
)

module(
    name = "store",
    # SQLiteCpp has no pkg-config file.
    linkopts = ["-lSQLiteCpp"],
    deps = [
        ":schema_1",
        "//proto:job",
        "//proto:result",
        "//proto:status_macros",
        "@system//:sqlite",
    ],
)

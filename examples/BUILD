filegroup(
    name = "examples",
    srcs = glob(
        ["shop/**"],
        exclude = ["**/*.budgets.yaml"],
    ),
    visibility = ["//tests:__pkg__"],
)

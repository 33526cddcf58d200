import os

import lit.formats

build = lit_config.params["build"]
config.name = "passes"
config.suffixes = [".mlir"]
config.test_format = lit.formats.ShTest()
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(build, "test", "passes")
config.environment["PATH"] = os.pathsep.join(
    [os.path.join(build, "bin"), lit_config.params["tools"], os.environ["PATH"]]
)

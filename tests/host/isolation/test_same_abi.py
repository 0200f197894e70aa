"""A stage that behaves cannot tell a worker from the host, whatever its language."""

import sys

from hatstest import BUILD, SOURCE, codes, main
from stages import HERE, StageCase, stage


class SameAbi(StageCase):
    def test_every_service_gives_the_same(self):
        self.write("note", "hello")
        self.write("directory/a", "\1\2")
        self.write("directory/b/c", "")
        streamed = ["--mirror-file", self.write("large", b"\7" * 1_000_000), "--mirror-file", self.write("empty", "")]
        settings = {"file": "note", "directory": "directory", "any": {"a": ["no", "", {"b": "08:00"}]}}

        def run(isolation):
            result = self.run_stages(stage("mirror", settings, isolation=isolation),
                                     stage("mirror-parallel", {"file": "note"}, isolation=isolation), args=streamed, exit=3)
            self.assertEqual([entry.pop("isolation") for entry in result["stages"][-2:]], [isolation] * 2)
            result["not_checked"] = [text for text in result["not_checked"] if "isolation: none" not in text]
            return {**result, "pipeline_digest": None, "run_digest": None}

        isolated = run("process")
        self.assertEqual(isolated, run("none"))
        facts = isolated["stages"][-2]["facts"]
        self.assertEqual(facts["opened"][:2], [b"hello".hex(), settings["any"]])
        self.assertEqual([facts[name] for name in ("sum", "names", "outside", "nodes")], [7_000_003, ["a", "b/"], 3, 3])
        self.assertEqual((codes(isolated), codes(isolated, "warnings")), (["LATE"], ["REFLECTED"] * 8))

    def test_the_run_digest_covers_its_files(self):
        def digest(content):
            self.write("note", content)
            return self.run_stages(stage("mirror-parallel", {"file": "note"}), exit=0)["run_digest"]

        self.assertEqual(len({digest("one"), digest("one"), digest("two")}), 2)

    def test_a_bad_setting_or_file_is_the_users_error(self):
        self.write("large", bytes(2000))
        for settings, cause in (({"bad": "x"}, r'pipeline.yaml:\d+: stage "mirror": that will not do'),
                                ({"file": "missing"}, "missing: "), ({"file": "large"}, "limit"),
                                ({"fiel": "x"}, 'did you mean "file"')):
            with self.subTest(cause):
                self.assertRegex(self.run_stages(stage("mirror", settings), exit=2)["error"], cause)

    def test_cpp(self):
        plugin = self.compile(HERE / "runtime.cpp", "-std=c++17", compiler=self.need("c++"))
        self.assertEqual(self.run_stages(stage(plugin), exit=0)["stages"][-1]["facts"], {"caught": "node=3 seal=1 "})
        self.assertIn("out_of_range", self.run_stages(stage(plugin, {"fail": "yes"}), exit=4)["error"])

    def test_rust(self):
        plugin = self.dir / "rust.so"
        self.run_program(self.need("rustc"), "--edition=2021", "--crate-type=cdylib", HERE / "runtime.rs", "-o", plugin, exit=0)
        self.assertRegex(self.run_stages(stage(plugin), exit=4)["error"], r'stage "rust": .*SIGABRT')
        self.run_program("rustc", "--edition=2021", "--crate-type=cdylib", "--cfg=calm", HERE / "runtime.rs", "-o", plugin, exit=0)
        self.run_stages(stage(plugin), exit=0)

    def test_another_library_is_named(self):
        library = self.compile(self.write("library.c", "int helper;"))
        plugin = self.compile(HERE / "mirror.c", "-Wl,--no-as-needed", f"-L{self.dir}", f"-l:{library.name}", "-Wl,-rpath,$ORIGIN")
        self.assertRegex(self.run_stages(stage(plugin), exit=2)["error"], f"{library.name}.*link the rest statically")
        self.run_stages(stage(plugin, isolation="none"), exit=3)

    def test_the_benchmark_runs(self):
        self.need_signing()
        if not (BUILD / "bench" / "idle.so").exists():
            self.skipTest("the benchmarks are not built")
        output = self.run_program(sys.executable, SOURCE / "bench" / "isolation" / "run.py", "--quick", exit=0).stdout
        self.assertIn("isolated / without", output)


if __name__ == "__main__":
    main()

"""No symbol, command, flag, finding code or public file of release 1.0 is gone from an install."""

import calls
import surface
from hatstest import ALL_FEATURES, BUILD, Case, main

RECORDED = set((calls.DATA / "surface.txt").read_text().splitlines())


class Surface(Case):
    def test_nothing_is_gone(self):
        self.need_feature(*ALL_FEATURES)
        prefix = self.dir / "prefix"
        self.run_program("cmake", "--install", BUILD, "--prefix", prefix, exit=0)
        self.assertEqual(sorted(RECORDED - set(surface.listing(prefix))), [])

        (prefix / "include/hats/stage.h").unlink()
        shorter = prefix / "lib/libhats-producer.so"
        shorter.unlink()
        shorter.symlink_to("libhats.so")
        gone = RECORDED - set(surface.listing(prefix))
        self.assertEqual(gone, {"file include/hats/stage.h", *(line for line in RECORDED if " libhats-producer" in line)})

    def test_the_recording_holds_each_kind_of_thing(self):
        self.assertLessEqual({"command hats journal replay", "flag hats journal replay -j for --jobs",
                              "flag hats verify --rules VALUE", "flag hats verify --strict",
                              "flag hats verify --format junit", "flag hats-host --pipeline VALUE",
                              "symbol libhats.so hats_run", "soname libhats-producer.so libhats-producer.so.1",
                              "code MATRIX_UNSIGNED", "file bin/hats-host", "file share/hats/conf/rules.yaml"}, RECORDED)


if __name__ == "__main__":
    main()

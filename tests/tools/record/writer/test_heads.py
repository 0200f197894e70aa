"""The tree as another process reads it."""

import itertools

from hatstest import main
from writing import Refused, WriterCase


class Heads(WriterCase):
    def grow(self, writer, watcher, segments):
        heads = []
        for segment in range(segments):
            if segment > 0:
                writer.seal()
                heads.append(watcher.head())
            for count in (1, 7, 20):
                writer.put("line\n" * count)
                writer.flush()
                heads.append(watcher.head())
        return heads

    def test_only_what_is_durable_is_given_out(self):
        watcher = self.driver()
        self.assertEqual(watcher.head()[0], 0)
        writer = self.writer()
        writer.put("one\n")
        self.assertEqual(watcher.head()[0], 0)
        writer.flush()
        self.assertEqual(watcher.head()[0], 3)
        writer.finish()
        self.assertEqual(watcher.head()[0], 4)
        self.assert_heads_hold([watcher.head()])

    def test_any_two_heads_are_joined_also_by_a_process_that_saw_neither(self):
        writer, watcher = self.writer(), self.driver()
        heads = [watcher.head(), *self.grow(writer, watcher, 4)]
        for reader in (watcher, self.driver()):
            for old, new in itertools.combinations_with_replacement(heads, 2):
                self.assertEqual(reader.between(old[0], new[0]), [old, new])
        writer.finish()
        self.assert_heads_hold(heads)

    def test_a_process_that_keeps_up_reads_no_segment(self):
        writer, watcher = self.writer(), self.driver()
        heads = self.grow(writer, watcher, 2)
        (self.trail / "0000000000.hats.zst").unlink()
        self.assertEqual(watcher.between(heads[0][0], heads[-1][0]), [heads[0], heads[-1]])
        self.assertRaises(Refused, self.driver().between, heads[0][0], heads[-1][0])

    def test_any_size_of_a_sealed_segment_will_do_across_chunks(self):
        self.record("a\n")
        self.record("\n" * 66_000)
        watcher = self.driver()
        self.assert_heads_hold([head for sizes in ((1, 5), (9, 65_600), (65_540, 66_007)) for head in watcher.between(*sizes)])

    def test_what_cannot_be_known_is_an_error(self):
        self.record("the first line\n")
        writer, watcher = self.writer(), self.driver()
        writer.put("a\nb\n")
        writer.flush()
        self.assertRaisesRegex(Refused, "has 8 entries", watcher.between, 4, 9)
        self.assertRaisesRegex(Refused, "no sealed segment", watcher.between, 4, 7)
        first = self.trail / "0000000000.hats.zst"
        first.write_bytes(first.read_bytes().replace(b"first", b"worst"))
        self.assertRaisesRegex(Refused, "altered", watcher.between, 1, 8)


if __name__ == "__main__":
    main()

"""Runs the commands of the guide to anchors, with servers on loopback in place of its addresses."""

import os
import re
import shutil

from anchortest import MockCase
from hatstest import BUILD, SOURCE, main
from witnessing import Witness


class Guide(MockCase):
    def test_its_commands_work(self):
        self.need_feature("RECORD", "WITNESS")
        tsa = self.serve_authority()
        shutil.copy(tsa.authority.pem, self.dir / "tsa.pem")
        place = Witness(self.dir / "place").start()  # for an address that is free
        place.stop()
        script = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```$", (SOURCE / "docs/guides/anchors.md").read_text()))
        script = script.replace("127.0.0.1:7380", f"{place.host}:{place.port}").replace("https://tsa.example.com", tsa.url)
        script = script.replace(" &\n", """ >served & trap "kill $!" EXIT
            until grep -qs Listening served; do kill -0 $!; sleep 0.05; done\n""")
        done = self.run_program("bash", "-ex", "-o", "pipefail", "-c", script, exit=0,
                                env={"PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}"})
        self.assertEqual(done.stdout.count("VERIFIED"), 4)


if __name__ == "__main__":
    main()

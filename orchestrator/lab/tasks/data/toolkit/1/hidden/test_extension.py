import unittest

import subject


class Test(unittest.TestCase):
    def test_extension(self):
        results = subject.calls("kit.extension:extension", [["etc.d/hosts"], ["src/main.py"]])
        self.assertEqual(results, ["", "py"])

"""The cluster runs these before a change goes live. See `gate` in cluster.yaml."""

import unittest

from hello import greeting, hello


class HelloTest(unittest.TestCase):
    def test_greeting_has_the_name(self) -> None:
        assert greeting("Ada") == "Hello, Ada!"

    def test_name_is_chosen_first(self) -> None:
        assert hello().get_task("greet").upstream_task_ids == {"choose_name"}

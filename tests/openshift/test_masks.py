"""The masks hide what varies from run to run, and nothing else."""

import pytest

from tests.openshift.masks import stable, untimed


@pytest.mark.parametrize(
    ("text", "one", "other"),
    [("  cpu: {}", "100m", "900m"), ("Timeout:\t{}", "600s", "1s"), ("waited for {}", "600 seconds", "1 second")],
)
def test_amounts_and_time_outs_are_compared(text, one, other):
    assert stable([text.format(one)]) != stable([text.format(other)])
    assert untimed({"message": text.format(one)}) != untimed({"message": text.format(other)})


def test_only_the_column_of_ages_is_masked():
    assert stable(["NAME   CPU    AGE", "web    100m   5m"]) == ["NAME CPU AGE", "web 100m <age>"]

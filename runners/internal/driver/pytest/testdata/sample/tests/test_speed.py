import pytest

import sample


@pytest.mark.parametrize("text", ["a", "a (b+c)/[d]::e"])
def test_sum(benchmark, text):
    benchmark(sample.work)


class TestGroup:
    @pytest.mark.benchmark(group="g", max_time=0.01)
    def test_sum(self, benchmark):
        benchmark(sample.work)


def test_left_out(benchmark):
    benchmark(sample.work)


def test_no_benchmark():
    assert sample.work()

import random

import pytest
from scipy.stats import fisher_exact

from gdelt_scraper.advice import percent
from gdelt_scraper.corpus.report.exact import Contrast, FisherTest, KeptAndLost, tarone_threshold


def test_p_is_scipys():
    chance = random.Random(1)
    for _ in range(400):
        group, others = (KeptAndLost(*chance.choices(range(10 ** chance.randint(1, 3)), k=2)) for _ in "12")
        expected = fisher_exact([[group.kept, group.lost], [others.kept, others.lost]]).pvalue
        assert Contrast(group, others).p == pytest.approx(expected, rel=1e-6, abs=1e-90)


def test_p_holds_for_a_million_urls():
    expected = fisher_exact([[299_000, 101_000], [451_000, 149_000]]).pvalue
    test = FisherTest(400_000, KeptAndLost(750_000, 250_000))
    assert (test.p(101_000), test.p(250_000)) == (pytest.approx(expected), 0)


def test_tests_that_could_never_reach_the_threshold_do_not_lower_it():
    assert tarone_threshold([1e-9] * 10, 0.05) == 0.005
    assert tarone_threshold([1e-9] * 10 + [0.2] * 5000, 0.05) == 0.005
    assert tarone_threshold([1e-9, 0.02, 0.02], 0.05) == 0.05 / 3


@pytest.mark.parametrize(
    ("group", "others", "published"),
    [((14, 56), (32, 48), (0.0524, 0.3339)), ((51, 5), (29, 0), (-0.0381, 0.1926)), ((0, 10), (20, 0), (0.6791, 1))],
)
def test_the_interval_is_that_of_newcombes_examples(group, others, published):
    assert Contrast(KeptAndLost(*group), KeptAndLost(*others)).interval == pytest.approx(published, abs=5e-5)


@pytest.mark.parametrize("size", [10, 80, 500])
def test_the_interval_holds_the_truth_nineteen_times_in_twenty(size):
    chance = random.Random(size)

    def drawn(total, loss):
        lost = sum(chance.random() < loss for _ in range(total))
        return KeptAndLost(total - lost, lost)

    intervals = [Contrast(drawn(size, 0.5), drawn(500, 0.2)).interval for _ in range(2000)]
    assert 0.935 <= sum(low < 0.3 < high for low, high in intervals) / 2000 <= 0.98


def test_rounding_never_makes_some_into_none_or_all():
    shares = (0, 1, 0.5, 0.996, 0.9996, 1 / 3000, 1 - 1e-6)
    assert list(map(percent, shares)) == ["0.0%", "100.0%", "50.0%", "99.6%", "99.96%", "0.03%", "99.9999%"]

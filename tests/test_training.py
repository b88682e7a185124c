import gzip
import json
import subprocess
import sys
from importlib.resources import files

import lightgbm
import numpy as np
import pytest

from demo import pages
from gdelt_scraper.extraction.learned import FILE_NAME
from gdelt_scraper.extraction.learned.forest import Forest
from tests.harness import ROOT
from training.learners import fit_forest
from training.scores import text_score


def test_our_forest_gives_what_lightgbm_does():
    values = np.random.default_rng(1).normal(size=(3, 400)).astype(np.float32)
    labels, columns = (values[0] * values[1] > values[2]).astype(float), dict(zip("abc", values, strict=True))
    forest = Forest.from_data(fit_forest(columns, labels, np.ones(400), 20, max_depth=4, num_threads=1).as_data())
    settings = {"objective": "binary", "max_depth": 4, "verbose": -1, "num_threads": 1}
    theirs = lightgbm.train(settings, lightgbm.Dataset(values.T, labels), 20).predict(values.T)
    assert forest.chances(columns) == pytest.approx(theirs, abs=1e-3)


def test_the_models_are_small_plain_data():
    packed = files("gdelt_scraper.extraction.learned").joinpath(FILE_NAME).read_bytes()
    assert len(gzip.decompress(packed)) < 2_000_000
    assert set(json.loads(gzip.decompress(packed))) == {"blocks", "page"}


def test_each_chinese_character_counts_as_a_word():
    precision, recall = text_score({"text": "渡轮将于下周恢复运营票价下调"}, "渡轮将于下周恢复运营")
    assert (precision, recall) == (1, 7 / 11)


def test_one_seeded_command_trains_and_scores(project):
    (folder := project.folder / "set" / "pages").mkdir(parents=True)
    with (folder.parent / "gold.jsonl").open("w") as answers:
        for n in range(60):
            answer = {"text": "\n".join(pages.story(n, 7))} if n % 3 else {"kind": "front_or_section"}
            print(json.dumps({"id": str(n), "url": f"http://site{n}.example/a", **answer}), file=answers)
            html = pages.article(n, 7) if n % 3 else pages.front_page()
            (folder / f"{n}.html.gz").write_bytes(gzip.compress(html.encode()))

    def train(name, *options):
        command = [sys.executable, "-m", "training", folder.parent, "--output", project.folder / name, *options]
        env = project.env | {"OMP_NUM_THREADS": "1"}
        return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, check=True).stdout

    scores = train("first")
    assert "no article: 0 of 20 stored" in scores and "texts: 40 of 40 right" in scores
    assert "folded away: 0 of" in scores
    train("second", "--no-scores")
    assert (project.folder / "first").read_bytes() == (project.folder / "second").read_bytes()

"""One run over a hostile corpus gives the pages for every test here."""

import csv
import html
import itertools
import os
import re
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from harness import EXAMPLE, ROOT, Project
from pipeline_lib.core.embedding import Embedding
from pipeline_lib.plan.project import load_config, make_plan
from pipeline_lib.report.charts import draw_chart
from pipeline_lib.report.page import write_report
from pipeline_lib.report.sheet import FONT
from pipeline_lib.results.collect import collect_results
from pipeline_lib.settings.run import Report

SCRIPT = "</script><script>window.hacked=1</script>"
IMAGE = "<img/src=x/onerror=window.hacked=1>"
NAMES = {
    "sport": SCRIPT,
    "finance": "{{ 7 * 7 }} $x^2$",
    "cooking": "=1+1",
    "gardening": "بستنة 园艺",
}
SECRET = "quokka"
CONFIG = {
    "report": True,
    "corpus": "corpus.csv",
    "tokens": {"pattern": r"[^\s.,]+"},
    "split": {"folds": 2},
    "experiments": {
        "selection": {"sweep": {"select.score": ["df", "chi2"], "select.keep": [30, 300]}},
        "tags": {"corpus": {"label": "tags", "label_separator": ";"}, "split": {"folds": 0}},
        "length": {"task": "regress", "corpus": {"label": "length"}},
        "untested": {"split": {"test": 0}},
        "unscored": {"split": {"test": 0, "folds": 0}},
        "vectors": {"task": "embed", "vectors": {"dim": 20, "tests": ["=questions.txt"]}},
        "smaller": {"task": "embed", "vectors": {"dim": 10, "tests": ["=questions.txt"]}},
        "phrases": {"task": "collocations", "phrases": {"min_count": 2}},
    },
}
QUIET_CHROMIUM = [
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
]  # fmt: skip


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("report"))
    with EXAMPLE.open(encoding="utf-8") as file:
        rows = [
            (
                f"{row['text']} {SECRET} {IMAGE} {SCRIPT * (row['label'] == 'sport')}",
                NAMES.get(row["label"], row["label"]),
                f"{row['label']};{'long' if len(row['text']) > 240 else 'short'}",
                len(row["text"]),
            )
            for row in csv.DictReader(file)
        ]
    project.write_csv("corpus.csv", rows, ("text", "label", "tags", "length"))
    (project.folder / "=questions.txt").write_text(": made-up\nthe a of in\nof in and to\n")
    project.run(CONFIG)
    shutil.copy(project.results / "report.html", project.folder / "full.html")
    return project


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        (pytest.fail if os.environ.get("LEXMILL_REQUIRE_ALL") else pytest.skip)(
            "chromium is not on PATH"
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM)


@pytest.fixture
def page(browser, done):
    """The open report. It must end the test with no complaint, request or injected script."""
    page, trouble = browser.new_page(), []
    address = (done.folder / "full.html").as_uri()
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("request", lambda request: request.url == address or trouble.append(request.url))
    page.goto(address)
    yield page
    assert page.evaluate("window.hacked") is None
    assert trouble == []
    page.close()


class Words(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.parts = []
        self.feed(markup)

    def handle_data(self, data):
        if self.cdata_elem is None:
            self.parts.append(data)


def words_of(path):
    return " ".join("".join(Words(path.read_text(encoding="utf-8")).parts).split())


def page_of(done, experiment, folder):
    """The words of the report that one experiment would have had alone."""
    config = load_config([done.folder / "config.yaml"], {})
    plan = make_plan(config, done.results, ROOT / "workflow")
    (job,) = (job for job in plan.jobs.values() if job.stage == "results")
    runs = [run for run in job.settings["runs"] if run.run.experiment == experiment]
    collect_results(runs, {}, folder)
    (folder / "done.json").write_text('{"title": "", "seconds": 0, "peak_mb": 0}')
    write_report(runs, Report(), folder, [], folder)
    return words_of(folder / "report.html")


def test_a_vector_test_has_one_column_with_its_coverage(page):
    board = page.locator(".board", has_text="=questions")
    headings = ["Experiment", "=questions", "Words", "Settings"]
    assert board.locator("th").all_inner_texts() == headings
    assert board.locator("td").nth(1).locator("small").inner_text() == "on 100.0%"


def test_every_chart_is_drawn(page):
    kinds = page.eval_on_selector_all(
        ".chart:has(svg :is(path, rect, circle))", "all => all.map(box => box.dataset.chart)"
    )
    assert len(kinds) == page.locator(".chart").count()
    assert set(kinds) == {"selection", "coverage", "scatter", "map", "arrows", "lengths", "zipf"}


@pytest.mark.parametrize("width", [390, 1200])
def test_each_chart_shows_one_readable_drawing_without_scripts(browser, done, width):
    page = browser.new_page(java_script_enabled=False, viewport={"width": width, "height": 800})
    page.goto((done.folder / "full.html").as_uri())
    for chart in page.locator(".chart").all():
        (drawing,) = chart.locator("svg:visible").all()
        assert drawing.evaluate("svg => svg.getScreenCTM().a") * FONT >= 10
    page.close()


@pytest.mark.parametrize("width", [390, 1200])
def test_no_words_overlap_on_the_map_or_the_arrows(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    for drawing in page.locator(":is([data-chart=map], [data-chart=arrows]) svg:visible").all():
        boxes = drawing.locator("text").evaluate_all(
            "all => all.map(t => t.getBBox()).map(b => [b.x, b.x + b.width, b.y + b.height / 2])"
        )
        assert len(boxes) > 1
        for (left, right, y), (start, end, other) in itertools.combinations(boxes, 2):
            assert right <= start or end <= left or abs(y - other) >= FONT


def test_ids_are_unique_and_each_drawing_refers_to_its_own(page):
    ids = page.eval_on_selector_all("[id]", "all => all.map(element => element.id)")
    assert len(ids) == len(set(ids))
    for drawing in page.locator(".chart svg").all():
        markup = drawing.inner_html()
        used = set(re.findall(r'(?:href="|url\()#([\w-]+)', markup))
        assert used
        assert used <= set(re.findall(r' id="([\w-]+)"', markup))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("term", ["</svg><img src=x>", "$x^2$ {{ 7 }}", "--> &lt;", "بستنة 园艺"])
def test_terms_in_charts_are_shown_and_not_run(page, term):
    ends = [{"term": term, "x": n, "y": n, "rank": n + 1, "count": 9 - n} for n in range(2)]
    for kind, data in {"map": ends, "arrows": [ends], "zipf": ends}.items():
        page.set_content(draw_chart(kind, data, itertools.count()))
        assert set(page.locator(".term text").all_text_contents()) == {term}
        assert page.locator("img").count() == 0


def test_the_leaderboard_sorts_both_ways(page, done):
    board = page.locator("table.board").first
    runs = done.leaderboard().filter(done.leaderboard()["experiment"].str.contains("^(sel|un)"))
    expected = [f"{n:,}" for n in sorted(runs["n_features"])]
    for order in (expected[::-1], expected):
        board.get_by_role("button", name="Features").click()
        assert board.locator("tbody td:nth-child(4)").all_inner_texts() == order


def test_the_search_finds_the_nearest_neighbours(page, done):
    embedding = Embedding.load(done.results / "experiments/vectors/vectors.parquet")
    terms = embedding.terms.to_pylist()
    unit = embedding.matrix / np.linalg.norm(embedding.matrix, axis=1, keepdims=True)
    cosines = dict(zip(terms, unit @ unit[terms.index("water")], strict=True))
    page.fill("#search", "Water")
    found = page.locator("#neighbours bdi").all_inner_texts()
    nearest = sorted(cosines.values(), reverse=True)[1:13]
    assert [cosines[term] for term in found] == pytest.approx(nearest, abs=0.02)
    page.fill("#search", "water - sun + ball")
    assert page.locator("#neighbours button").count() == 12
    page.fill("#search", f"{IMAGE}x")
    assert f"“{IMAGE}x” is not among" in page.inner_text("#neighbours")


def test_users_text_is_shown_and_not_run(page):
    shown = page.locator("table.classes").first.locator("td:first-child").all_inner_texts()
    assert set(NAMES.values()) <= set(shown)
    assert IMAGE in page.locator("blockquote").first.inner_text()
    tips = page.locator(".chart title").all_text_contents()
    assert any(tip.startswith(IMAGE.partition(".")[0]) for tip in tips)
    assert page.locator("img").count() == 0


def test_no_cell_of_the_leaderboard_is_a_formula(done):
    with (done.results / "leaderboard.csv").open(encoding="utf-8") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "'=questions_accuracy" in cells
    assert not [cell for cell in cells if cell.startswith("=")]


def test_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.reload()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_page_opens_with_the_best_score_and_the_baseline(done):
    board = done.leaderboard()
    best = board.filter("best_overall").row(0, named=True)
    opening = words_of(done.folder / "full.html").partition("Leaderboard")[0]
    side = "cv" if best["test_score"] is None else "test"
    for column in (f"{side}_score", f"{side}_low", f"{side}_high", "baseline"):
        assert f"{best[column]:.1%}" in opening


def test_the_mistakes_are_the_most_confident_ones_with_their_own_text(done, tmp_path):
    words = page_of(done, "selection", tmp_path)
    tested = done.table("predictions", "selection")
    wrong = tested.filter(tested["label"] != tested["predicted"]).sort(
        "confidence", descending=True
    )
    with (done.folder / "corpus.csv").open(encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    for name in wrong["id"][:3]:
        assert texts[int(name.partition(":")[2]) - 1][:150] in words


@pytest.mark.parametrize(
    ("experiment", "present", "absent"),
    [
        ("tags", "micro-F1 on the test documents", "Confusion matrix"),
        ("length", "Terms that go with higher values", "Class by class"),
        ("untested", "of held-out documents correctly", "confident mistakes"),
        ("unscored", "is trained, but not scored", "Precision"),
        ("vectors", "Nearest neighbours", "Leaderboard"),
        ("phrases", "collocations in 300 documents", "Leaderboard"),
    ],
)
def test_each_kind_of_run_has_a_page_of_its_own(done, tmp_path, experiment, present, absent):
    words = page_of(done, experiment, tmp_path)
    assert present in words
    assert absent not in words


def test_the_settings_in_the_page_are_a_config_for_the_same_run(done, tmp_path):
    markup = (done.folder / "full.html").read_text(encoding="utf-8")
    shown = re.findall(r"<summary>Settings of.*?<pre>(.*?)</pre>", markup, re.DOTALL)
    runs = load_config([done.folder / "config.yaml"], {}).runs
    assert len(shown) == len(CONFIG["experiments"])
    for text in shown:
        (tmp_path / "again.yaml").write_text(html.unescape(text), encoding="utf-8")
        (again,) = load_config([tmp_path / "again.yaml"], {}).runs
        assert again.settings in [run.settings for run in runs]


def test_a_confidential_page_quotes_nothing_and_reruns_nothing_else(done):
    assert SECRET in (done.folder / "full.html").read_text(encoding="utf-8")
    assert done.run(CONFIG | {"report": {"text": False}}).computed == ["publish", "report"]
    markup = (done.results / "report.html").read_text(encoding="utf-8")
    for word in (SECRET, "telescope", "compost", "onerror=window"):
        assert word not in markup
    assert "Confusion matrix" in markup

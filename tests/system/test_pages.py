"""Tests the HTML pages in Chromium. A console message or a network request fails any test."""

import json
import random
import shutil
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect, sync_playwright

HTML_INJECTION = "</script><img src=x onerror=alert(1)>\"'&amp;<!--"
ASTAR_TASK = "[[tasks]]\nname = 'astar'\nsearch = 'search.py:astar_search'\nalgorithm = 'astar'\n"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need `chromium` on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser, workspace):
    """Yields a function that opens a file of `workspace` in an offline browser context."""
    context = browser.new_context(offline=True)
    errors = []
    pages = []
    context.on("console", lambda message: errors.append(message.text))
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("dialog", lambda dialog: (errors.append(dialog.message), dialog.dismiss()))
    requests = []
    context.on("request", lambda request: requests.append(request))

    def open_file(name, width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((workspace.path / name).as_uri())
        pages.append(page)
        return page

    yield open_file
    fetched_urls = [request.url for request in requests if not request.is_navigation_request()]
    context.close()
    assert pages and not errors and not [url for url in fetched_urls if not url.startswith("data:")]


def read_cells(table):
    return table.evaluate(
        "table => [...table.tBodies[0].rows]"
        ".map(row => [...row.cells].map(cell => cell.textContent))"
    )


def fits_viewport(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def write_submission(workspace, student, fault):
    code = (workspace.path / "reference/solutions/astar" / fault / "search.py").read_text()
    workspace.write_file(f"class/{student}/search.py", code)


def test_replay_responds_to_buttons_keys_and_slider(workspace, open_page):
    workspace.run_hstar("run", "experiments/lecture.toml", "--out", "out")
    page = open_page("out/report.html")
    expect(page.locator(".conclusion")).to_be_in_viewport()
    expect(page.locator(".conclusion")).to_contain_text("All 14 expectations passed.")
    replay = page.locator(".replay").first
    frontier = replay.locator(".frontier table")
    step = replay.locator("output")
    assert read_cells(frontier) == [
        ["E", "6", "7", "13"],
        ["B", "5", "10", "15"],
        ["D", "3", "12", "15"],
    ]
    replay.get_by_role("button", name="Next").click()
    assert [(row[0], row[3]) for row in read_cells(frontier)] == list(
        zip("HGBDI", ["13", "14", "15", "15", "19"])
    )
    expect(replay.locator("figure > svg .in-frontier:visible")).to_have_count(5)
    expect(replay.locator("figure > svg .expanded:visible")).to_have_count(2)
    expect(replay.locator("figure > svg .path:visible")).to_have_count(0)
    page.keyboard.press("ArrowRight")
    expect(replay.locator("tr.current-step")).to_contain_text("G 13+5=18 is no improvement")
    expect(replay.locator(".trace-table tbody tr:visible")).to_have_count(3)
    page.keyboard.press("End")
    expect(replay.locator(".step-description")).to_contain_text("pops K with g = 14 and h = 0")
    expect(replay.locator("figure > svg .path:visible")).to_have_count(3)
    page.keyboard.press("ArrowLeft")
    expect(step).to_have_text("4 of 5")
    replay.locator("input").fill("1")
    expect(step).to_have_text("2 of 5")
    replay.press(" ")
    expect(step).to_have_text("5 of 5")
    expect(replay.get_by_role("button", name="Play")).to_be_visible()
    replay.locator("select").select_option("greedy, lecture")
    expect(step).to_have_text("1 of 5")
    assert [row[0] for row in read_cells(replay.locator(".trace-table table"))] == list("AEHJK")
    page.emulate_media(media="print")
    expect(replay.locator(".trace-table tbody tr:visible")).to_have_count(5)


def test_tables_sort_numerically_and_charts_download(workspace, open_page):
    workspace.run_hstar("run", "experiments/eight-puzzle.toml", "--out", "out")
    page = open_page("out/report.html")
    table = page.locator("#searches-by-instance table")

    def read_expanded_counts():
        return [int(row[3].replace(",", "")) for row in read_cells(table)]

    unsorted = read_expanded_counts()
    assert len(unsorted) == 351 and unsorted != sorted(unsorted)
    table.get_by_role("button", name="expanded").click()
    assert read_expanded_counts() == sorted(unsorted)
    page.keyboard.press("Enter")
    assert read_expanded_counts() == sorted(unsorted, reverse=True)
    table.get_by_role("button", name="search").click()
    assert [row[2] for row in read_cells(table)] == sorted(row[2] for row in read_cells(table))

    def download_chart(section, image_format):
        with page.expect_download() as download_event:
            page.locator(section).get_by_role("link", name=f"Download {image_format}").first.click()
        return download_event.value.path().read_bytes()

    def extract_svg_texts(svg):
        return [text.strip() for text in ElementTree.fromstring(svg).itertext() if text.strip()]

    assert extract_svg_texts(download_chart("#charts", "SVG")) == extract_svg_texts(
        (workspace.path / "out/nodes.svg").read_bytes()
    )
    assert download_chart("#charts", "PNG").startswith(b"\x89PNG")
    page.locator(".scatter-plots select").select_option(index=1)
    assert "baseline (h = 0) (log scale)" in extract_svg_texts(
        download_chart(".scatter-plots", "SVG")
    )


def test_heatmap_shows_values_on_hover(workspace, open_page):
    workspace.write_file("line.txt", "S...G\n")
    workspace.run_hstar(
        "check", "line.txt", "--heuristic", "2*dx", "--picture", "h.html", exit_code=1
    )
    page = open_page("h.html")
    page.locator(".panels rect.hover-area").nth(1).hover(position={"x": 18, "y": 4})
    expect(page.locator("#tooltip")).to_have_text("(0, 1): h = 6, h* = 3")
    expect(page.locator(".panels .inconsistent-edge-head")).to_have_count(4)
    page.locator(".panels .inconsistent-edge-head").first.hover()
    expect(page.locator("#tooltip")).to_contain_text("from (0, 3) to (0, 4) costs 1")


def test_every_problem_kind_replays_to_last_step_and_fits_narrow_viewport(workspace, open_page):
    workspace.write_file(
        "all.toml",
        """maps = ["experiments/maps/trap.txt", "experiments/maps/warehouse.txt", "tiles:123405786",
                   "experiments/maps/lecture.toml", { generate = "maze", sizes = [61], count = 1 }]
        algorithms = ["astar", "dfs", "ida-star", "bidirectional-astar", "astar-tree"]
        limits.expanded = 30000""",
    )
    workspace.run_hstar("run", "all.toml", "--out", "out")
    page = open_page("out/report.html", width=360)
    expect(page.locator(".replay")).to_have_count(5)
    for replay in page.locator(".replay").all():
        for search_index in range(replay.locator("option").count()):
            replay.locator("select").select_option(index=search_index)
            replay.press("End")
            current_step, last_step = replay.locator("output").text_content().split(" of ")
            assert current_step == last_step and replay.locator(
                ".step-description"
            ).text_content().startswith("Step")
        assert fits_viewport(page)


def test_names_are_escaped(workspace, open_page):
    name = json.dumps(HTML_INJECTION)
    workspace.write_file(
        "graph.toml",
        f"""start = {name}\ngoal = "北京"\ndirected = true\nedges = [[{name}, "北京", 1]]
        [heuristics.{name}]\n{name} = 5\n"北京" = 0""",
    )
    workspace.write_file(
        "spec.toml",
        f"title = {name}\nmaps = ['graph.toml']\n[[expect]]\nclaim = {name}\ncost = 1",
    )
    workspace.run_hstar("run", "spec.toml", "--out", "out")
    page = open_page("out/report.html")
    expect(page.locator("h1")).to_have_text(HTML_INJECTION)
    expect(page.locator(".step-description")).to_contain_text(f"pops {HTML_INJECTION} with")
    assert read_cells(page.locator(".frontier table")) == [["北京", "1", "0", "1"]]
    expect(page.locator("img")).to_have_count(0)


def test_class_report_links_to_each_feedback_page(workspace, open_page):
    html_name = "<img src=x onerror=alert(1)> #1 100%"
    for student, fault in [
        ("张伟", "early-goal-test"),
        (html_name, "unexplained"),
        ("ada", "correct"),
    ]:
        write_submission(workspace, student, fault)
    workspace.write_file(
        "class/eve/search.py", f"def astar_search(*_):\n    raise ValueError({HTML_INJECTION!r})\n"
    )
    workspace.write_file("class/sam/work.rar", "Rar!")
    workspace.write_file("assignment.toml", ASTAR_TASK + "points = 10\n")
    workspace.run_hstar("grade", "assignment.toml", "class", "--out", "out", exit_code=3)
    page = open_page("out/report.html", width=360)
    expect(page.locator(".conclusion")).to_contain_text("1 of 5 students has the full score")
    expect(page.locator("#needs-manual-review")).to_contain_text("sam")
    expect(page.locator("#faults tr", has_text="early-goal-test")).to_contain_text("张伟")
    table = page.locator("#students table")
    table.get_by_role("button", name="score").click()
    assert [row[0] for row in read_cells(table)][3:] == ["ada", "sam"]
    students = [row[0] for row in read_cells(table)]
    for student in students:
        assert fits_viewport(page)
        table.get_by_role("link", name=student, exact=True).click()
        expect(page.locator(".conclusion")).to_contain_text(student)
        text = page.locator("body").text_content()
        assert not [other for other in students if other != student and f"{other}:" in text]
        assert fits_viewport(page) and (HTML_INJECTION in text) == (student == "eve")
        expect(page.locator("img, script")).to_have_count(0)
        page.go_back()
    page = open_page("out/feedback/张伟.html")
    assert [row[:3] for row in read_cells(page.locator(".steps"))] == [
        ["1", "S", "S"],
        ["2", "A", "G"],
        ["3", "G", ""],
    ]
    expect(page.locator("tr.incorrect")).to_have_text("2AGfirst wrong step")
    expect(page.locator("figure > svg .student-path")).to_have_count(1)
    expect(page.locator("figure > svg .path")).to_have_count(2)


def test_page_size_is_bounded_for_large_maps_and_many_instances(workspace, open_page):
    rng = random.Random(1)
    for number in range(8):
        rows = ["".join(rng.choices(".#", [7, 3], k=512)) for _ in range(510)]
        workspace.write_file(
            f"noise{number}.txt", "\n".join(["S" + "." * 511, *rows, "." * 511 + "G"])
        )
    workspace.write_file(
        "large.toml",
        """maps = ["noise*.txt", { generate = "obstacles", sizes = [1024], count = 1 },
                   { generate = "obstacles", name = "small", sizes = [8, 9], count = 1500 }]
        heuristics = ["manhattan", "3*euclidean"]""",
    )
    workspace.run_hstar("run", "large.toml", "--out", "out")
    assert (workspace.path / "out/report.html").stat().st_size < 10_000_000
    page = open_page("out/report.html")
    expect(page.locator("#pictures > p")).to_contain_text("Of the 3,009 instances")
    expect(page.locator("#searches-by-instance p")).to_contain_text("the 500 worst")

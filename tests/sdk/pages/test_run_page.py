import pytest

from soundstage.pages.run_page import LIMITS, render_run
from tests.support.failed_runs import failed_run, hostile_run, post


@pytest.fixture(scope="module")
def failed(stage):
    return failed_run(stage)


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens a page from a file. It must ask for nothing else, and break none of its own policy."""
    page, events, path = browser.new_page(), [], tmp_path / "run.html"
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))

    def open_page(html):
        path.write_bytes(html.encode())
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert events == [path.as_uri()]


def test_a_failed_check_leads_to_its_step(open_page, failed):
    page = open_page(render_run(failed.result(), failed.steps()))
    assert page.inner_text("h1") == "Failed"
    assert "Missing end time." in page.inner_text("#errors")
    assert not page.is_visible("#step-5")
    page.click("#checks a")
    assert page.is_visible("#step-5")
    assert 'INSERT INTO "messages"' in page.inner_text("#step-5")
    page.click("#diff a[href='#step-6']")
    assert page.is_visible("#step-6")
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light


def test_an_agents_text_stays_text(open_page, stage):
    run = hostile_run(stage)
    page = open_page(render_run(run.result().model_copy(update={"prompt": "<img src=x>"}), run.steps()))
    assert page.locator("script, img, b b").count() == 0
    assert page.inner_text("#prompt blockquote") == "<img src=x>"
    assert r"\u202e</pre></title><script>alert(1)</script>" in page.inner_text("#diff")
    assert page.text_content("body").replace("\n", "").isprintable()


def test_the_environments_id_is_left_out(stage):
    with stage.environment() as env:
        post(env, f"{'x' * (LIMITS.value - 30)} {env.id}")  # the diff would cut it short
        env.request("GET", f"https://slack.com/api/{env.id}", headers={"referer": env.info.environment_url})
        env.current_run.end(["curl", env.info.environment_url], 0)
    html = render_run(env.current_run.result(), env.current_run.steps())
    assert env.id[:12] not in html
    assert "<h1>Not graded</h1>" in html


def test_a_long_run_with_huge_bodies_makes_a_small_page(failed):
    error, write = failed.steps()[3:5]
    write.reply.body = "x" * 30_000
    steps = [(error if it == 7777 else write).model_copy(update={"number": it}) for it in range(1, 10_001)]
    html = render_run(failed.result(), steps)
    assert len(html) < 3_000_000
    assert html.count('id="step-') == LIMITS.steps
    assert 'id="step-7777"' in html
    assert "--step 1</code> has all of it" in html

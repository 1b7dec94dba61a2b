"""The page, in headless Chromium."""

import os
import shutil

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)

CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH, and CHROMIUM does not name one")


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, server):
    """It must raise nothing, break no policy, and ask no other server."""
    home, faults = f"http://127.0.0.1:{server.port}/", []
    page = browser.new_page(base_url=home)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(home) or faults.append(request.url))
    yield page
    page.close()
    assert not faults


def search(page, query):
    page.get_by_role("searchbox").fill(query)
    page.keyboard.press("Enter")


def shows(page, ranking):
    expect(page.locator(".docid")).to_have_text([docid for docid, _ in ranking])


def test_search_marks_words_and_keeps_its_state_in_the_url(page, server):
    page.goto("/")
    search(page, "horse")
    shows(page, server.ranking("horse"))
    expect(page.locator("ruby", has_text="pferd").first.locator("mark, rt")).to_have_text(["pferd", "horse"])
    expect(page.locator(".text").first).to_have_attribute("lang", "de")
    page.get_by_role("button", name="More results").click()
    shows(page, server.ranking("horse", k=20))
    page.get_by_label("Query language").select_option("de")
    page.get_by_label("Model").select_option("tbt-qt")
    search(page, "katze")
    page.wait_for_url("**/?q=katze&language=de&model=tbt-qt")
    page.reload()
    shows(page, server.ranking("katze", language="de", model="tbt-qt"))
    expect(page.locator("#translations")).to_be_hidden()
    page.go_back()
    shows(page, server.ranking("horse", k=20))


def test_typo_is_named_until_the_next_search(page):
    page.goto("/?q=waetr")
    expect(page.locator("#corrections")).to_have_text("Searching for water in place of waetr.")
    search(page, "water")
    expect(page.locator("#corrections")).to_be_hidden()


def test_markup_stays_text(page, odd_documents):
    docid, text = next(iter(odd_documents.items()))
    page.goto("/?k=1000")
    search(page, "snow bird <img src=x onerror=window.ran=1> constructor")
    hit = page.locator(".hit", has_text=docid)
    without_glosses = "p => [...p.childNodes].map(node => (node.firstChild ?? node).textContent).join('')"
    assert hit.locator(".text").evaluate(without_glosses) == text
    page.get_by_label("Add a translation of constructor").fill("<i>nichts</i>")
    page.keyboard.press("Enter")
    expect(page.locator(".note")).to_contain_text("“<i>nichts</i>” has no effect")
    assert page.locator("body :is(script, img, b, i)").count() == 0 and page.evaluate("window.ran") is None


def test_translations_are_edited_by_keyboard(page, server):
    def edited(**edits):
        return [(hit["docid"], 0) for hit in server.post(q="dog", edits={"dog": edits}).json["hits"]]

    page.goto("/?q=dog")
    hund = page.get_by_role("checkbox", name="hund")
    hund.press("Space")
    shows(page, edited(hund=0))
    expect(hund).to_be_focused()
    page.get_by_label("Add a translation of dog").fill("Katzen")
    page.keyboard.press("Enter")
    shows(page, edited(hund=0, katze=1))
    page.reload()
    expect(hund).not_to_be_checked()
    expect(page.get_by_role("checkbox", name="katze")).to_be_checked()
    hund.press("Space")
    shows(page, edited(katze=1))
    page.get_by_role("button", name="Reset dog").press("Enter")
    shows(page, server.ranking("dog"))
    assert "edits" not in page.url and edited(hund=0) != edited(hund=0, katze=1) != edited(katze=1) != edited()


def test_long_list_is_folded(page):
    page.goto("/?q=dog")
    expect(page.get_by_role("checkbox")).to_have_count(5)
    page.locator("fieldset").get_by_role("button", name="more").click()
    assert page.get_by_role("checkbox").count() > 5


def test_whole_document_opens_on_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto("/?q=fire+milk&k=100")
    hit = page.locator(".hit", has=page.get_by_text("long", exact=True))
    expect(hit).not_to_contain_text("Ende")
    hit.get_by_role("button", name="Whole document").click()
    expect(hit).to_contain_text("Ende")
    expect(hit.locator("mark")).to_have_text(["Feuer", "Milch"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize("word", ["Hund", "Katze"])
def test_whole_document_is_the_hits_own_when_indexes_share_its_id(browser, twins, word):
    with browser.new_page() as page:
        page.goto(f"http://127.0.0.1:{twins.port}/?q={word}")
        page.get_by_role("button", name="Whole document").click()
        expect(page.locator(".text.whole")).to_contain_text(f"Ende-{word}")


def test_loading_stale_empty_and_failed_searches(page, server):
    held, status = [], page.get_by_role("status")
    page.route(
        "**/api/search", lambda route: held.append(route) if "dog" in route.request.post_data else route.fallback()
    )
    page.goto("/?q=dog")
    expect(status).to_contain_text("earching")
    search(page, "horse")
    shows(page, server.ranking("horse"))
    held[0].fulfill(json=server.post(q="dog").json)
    page.wait_for_timeout(200)
    shows(page, server.ranking("horse"))
    search(page, "the")
    expect(status).to_contain_text("No results")
    page.goto('/?q=cat&edits={"cat":{"katze":7}}')
    expect(status).to_contain_text("The search failed: edits.cat.katze")
    page.get_by_role("button", name="without my edits").click()
    shows(page, server.ranking("cat"))
    page.route("**/api/search", lambda route: route.abort())
    search(page, "moon")
    expect(status).to_contain_text("cannot be reached")

"""Searching and editing on the page, in headless Chromium."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def search(page, query):
    page.get_by_role("searchbox").fill(query)
    page.keyboard.press("Enter")


def shows(page, reply):
    hits = sorted(reply.json["hits"], key=lambda hit: hit["confidence"] is not None and hit["confidence"] < 0.5)
    expect(page.locator(".docid")).to_have_text([hit["docid"] for hit in hits])


def test_search_marks_words_and_keeps_its_state_in_the_url(page, server):
    page.goto("/")
    search(page, "horse")
    shows(page, server.post(q="horse"))
    expect(page.locator(".match", has_text="pferd").first).to_have_attribute("data-label", "horse")
    expect(page.locator(".text").first).to_have_attribute("lang", "de")
    page.get_by_role("button", name="More results").click()
    shows(page, server.post(q="horse", k=20))
    page.get_by_label("Query language").select_option("de")
    expect(page.get_by_label("Model")).to_be_hidden()
    page.get_by_text("Options").click()
    page.get_by_label("Model").select_option("tbt-qt")
    search(page, "katze")
    page.wait_for_url("**/?q=katze&language=de&model=tbt-qt")
    page.reload()
    shows(page, server.post(q="katze", language="de", model="tbt-qt"))
    expect(page.locator("#translations")).to_be_hidden()
    expect(page.locator("#operators")).to_be_hidden()
    expect(page.locator(".gloss, #weak-line:visible")).to_have_count(0)
    page.go_back()
    shows(page, server.post(q="horse", k=20))


def test_correction_is_shown_and_undone(page, server):
    line = page.locator("#corrections")
    page.goto("/?q=waetr")
    expect(line).to_contain_text("Searching for water in place of waetr.")
    page.get_by_role("button", name="Search as typed").press("Enter")
    expect(page.locator("#words legend")).to_have_text("waetr")
    shows(page, server.post(q="waetr", correct=False))
    page.reload()
    expect(line).to_contain_text("Searching as typed")
    search(page, "waetr dog")
    expect(line).to_contain_text("Searching for water")
    search(page, "water")
    expect(line).to_be_hidden()


def test_markup_stays_text(page, odd_documents):
    docid, text = next(iter(odd_documents.items()))
    page.goto("/")
    search(page, "snow bird <img src=x onerror=window.ran=1> constructor")
    hit = page.locator(".hit", has_text=docid)
    assert hit.locator(".text").text_content() == text
    expect(hit.locator(".gloss")).to_contain_text("snow")
    page.get_by_label("Add a translation of constructor").fill("<i>nichts</i>")
    page.keyboard.press("Enter")
    expect(page.locator(".note")).to_contain_text("“<i>nichts</i>” has no effect")
    assert page.locator("body :is(script, img, b, i)").count() == 0 and page.evaluate("window.ran") is None


def test_translations_are_edited_by_keyboard(page, server):
    def edited(**edits):
        return server.post(q="dog", edits={"dog": edits})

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
    shows(page, server.post(q="dog"))
    assert "edits" not in page.url
    replies = edited(hund=0), edited(hund=0, katze=1), edited(katze=1), edited()
    assert len({tuple(hit["docid"] for hit in reply.json["hits"]) for reply in replies}) == 4


def test_mistyped_search_keeps_the_edits(page):
    page.goto('/?q=dog&edits={"dog":{"hund":0}}')
    expect(page.locator("#words legend")).to_have_text("dog")
    search(page, "cat")
    expect(page.locator("#words legend")).to_have_text("cat")
    search(page, "-dog")
    expect(page.get_by_role("status")).to_contain_text("failed")
    search(page, "dog")
    expect(page.get_by_role("checkbox", name="hund")).not_to_be_checked()


def test_unsent_translation_outlasts_a_tick(page):
    page.goto("/?q=dog+cat")
    page.get_by_label("Add a translation of cat").fill("Mie")
    page.get_by_role("checkbox", name="hund").first.uncheck()
    expect(page.get_by_role("button", name="Reset dog")).to_be_visible()
    expect(page.get_by_label("Add a translation of cat")).to_have_value("Mie")


def test_translation_of_two_words_has_one_box(page):
    page.goto("/?q=zorblax")
    boxes = page.get_by_role("checkbox")
    expect(boxes.first).to_be_visible()
    before = boxes.count()
    page.get_by_label("Add a translation of zorblax").fill("Anfang Ende")
    page.keyboard.press("Enter")
    expect(page.get_by_role("checkbox", name="Anfang Ende")).to_be_checked()
    expect(boxes).to_have_count(before + 1)


def test_more_results_leave_the_shown_hits_alone_even_if_they_fail(page):
    hits, more = page.locator(".hit"), page.get_by_role("button", name="More results")
    page.goto("/?q=horse")
    hits.first.locator("h3 button").click()
    expect(page.locator(".reader")).to_be_visible()
    page.route("**/api/search", lambda route: route.abort(), times=1)
    more.click()
    expect(page.locator("#more-problem")).to_contain_text("cannot be reached")
    expect(hits).to_have_count(10)
    more.press("Enter")
    expect(hits).to_have_count(20)
    expect(hits.nth(10).locator("h3 button")).to_be_focused()
    expect(page.locator(".reader")).to_be_visible()
    expect(page.locator("#more-problem")).to_be_empty()


def test_search_works_after_the_start_has_failed(page, server):
    page.route("**/api/info", lambda route: route.abort(), times=1)
    page.goto("/")
    expect(page.get_by_role("status")).to_contain_text("could not start")
    search(page, "horse")
    shows(page, server.post(q="horse"))


@pytest.mark.parametrize(
    ("confidences", "likely", "status"),
    [([0.9, 0.49, 0.5], 2, "3 results"), ([0.2, 0.1, 0], 0, "3 results"), ([0.01, 0, 0], 0, "Nothing matches")],
)
def test_weak_hits_stand_below_a_line(page, server, confidences, likely, status):
    results = server.post(q="horse", k=3).json
    for hit, confidence in zip(results["hits"], confidences, strict=True):
        hit["confidence"] = confidence
    page.route("**/api/search", lambda route: route.fulfill(json=results))
    page.goto("/?q=horse")
    expect(page.get_by_role("status")).to_contain_text(status)
    expect(page.locator("#weak-line")).to_be_visible()
    expect(page.locator("#likely .hit")).to_have_count(likely)
    expect(page.locator("#weak-line + ol .hit:visible")).to_have_count(3 - likely)


def test_long_list_is_folded(page):
    page.goto("/?q=dog")
    expect(page.get_by_role("checkbox")).to_have_count(5)
    page.locator("fieldset").get_by_role("button", name="more").click()
    assert page.get_by_role("checkbox").count() > 5


@pytest.mark.parametrize("word", ["Hund", "Katze"])
def test_whole_document_is_the_hits_own_when_indexes_share_its_id(browser, twins, word):
    with browser.new_page() as page:
        page.goto(f"http://127.0.0.1:{twins.port}/?q={word}")
        page.get_by_role("button", name="Whole document").click()
        expect(page.locator(".reader")).to_contain_text(f"Ende-{word}")


def test_loading_stale_empty_and_failed_searches(page, server):
    held, status = [], page.get_by_role("status")
    page.route(
        "**/api/search", lambda route: held.append(route) if "dog" in route.request.post_data else route.fallback()
    )
    page.goto("/?q=dog")
    expect(status).to_contain_text("earching")
    search(page, "horse")
    shows(page, server.post(q="horse"))
    held[0].fulfill(json=server.post(q="dog").json)
    page.wait_for_timeout(200)
    shows(page, server.post(q="horse"))
    search(page, "the")
    expect(status).to_contain_text("Nothing matches")
    page.goto('/?q=cat&edits={"cat":{"katze":7}}')
    expect(status).to_contain_text("The search failed: edits.cat.katze")
    page.get_by_role("button", name="without my edits").click()
    shows(page, server.post(q="cat"))
    page.route("**/api/search", lambda route: route.abort())
    search(page, "moon")
    expect(status).to_contain_text("cannot be reached")

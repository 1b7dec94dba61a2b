"""Reading hits on the page: a collection with titles and fields, in three scripts."""

import pytest
from support import GERMAN, VECTORS, save_space, write_jsonl

from clesearch import build_index

expect = pytest.importorskip("playwright.sync_api").expect

PHONE = {"width": 390, "height": 800}
MARKUP = '<img src=x onerror="window.ran=1">'
COMPOUND = "Donaudampfschifffahrtselektrizitätenhauptbetriebswerkbauunterbeamtengesellschaft"
FILLER = "Das Buch liegt in der Schule. " * 1200
CHINESE = {"river": "河流", "city": "城市", "bread": "面包", "tree": "树木"}
ARABIC = {"sun": "شمس", "moon": "قمر"}


def document(docid, language, text, title="", **fields):
    return {"id": docid, "language": language, "text": text, "title": title, "fields": fields}


DOCUMENTS = [
    document("web", "de", "Hund Katze Wasser", "Haus", url="https://example.org/a", type="html", date="2024-05-31"),
    document("odd", "de", "Hund Vogel", MARKUP, url="javascript:window.ran=1", type=MARKUP, path=f"<b>{MARKUP}"),
    document("long", "de", f"Anfang. {FILLER}Feuer und Milch. {FILLER}Ende.", "Tür", type="pdf", path="a/b.pdf"),
    document("compound", "de", f"Schnee {COMPOUND} Schnee", type="pdf"),
    document("arabic", "ar", "Bosch و شمس مع Siemens Energy في قمر"),
    document("chinese", "zh", "河流城市面包树木" * 6),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    home = tmp_path_factory.mktemp("library")
    vectors = dict(VECTORS)
    for code, words in {"zh": CHINESE, "ar": ARABIC}.items():
        vectors[code] = {word: VECTORS["de"][GERMAN[english]] for english, word in words.items()}
    build_index(DOCUMENTS, home / "index", space=save_space(home / "space", vectors))
    return home / "index"


@pytest.fixture(scope="module")
def server(folder, start_for_module):
    return start_for_module("--index", folder)


def hit_with(page, text):
    return page.locator(".hit", has_text=text)


def test_glosses_follow_the_hits(page):
    held = []
    page.route("**/api/gloss", lambda route: held.append(route))
    with page.expect_request("**/api/gloss"):
        page.goto("/?q=dog")
    hit = hit_with(page, "Wasser")
    expect(hit.locator(".gloss")).to_have_text(["Word by word"] * 2)
    page.unroute("**/api/gloss")
    expect(hit.locator(".gloss")).to_have_text(["Word by word house", "Word by word dog cat water"], ignore_case=True)
    expect(hit.get_by_role("button", name="Translate")).to_have_count(0)


def test_hits_stay_if_glosses_fail(page):
    page.route("**/api/gloss", lambda route: route.abort())
    page.goto("/?q=dog")
    expect(hit_with(page, "Wasser").locator(".gloss").last).to_contain_text("not available")


def test_label_and_panel_give_a_words_own_meaning(page):
    page.goto('/?q=dog&edits={"dog":{"katze":1}}')
    match = page.locator(".match", has_text="Katze")
    expect(match).to_have_attribute("data-label", "cat", ignore_case=True)
    expect(page.locator("#words label", has_text="katze").locator(".meaning")).to_have_text("cat")
    match.locator("mark").hover()
    expect(page.get_by_role("tooltip")).to_have_text("Katze: catMatched for dog", ignore_case=True)


def test_any_word_is_looked_up_by_tap_and_keys(page):
    page.goto("/?q=dog")
    hit, tip = hit_with(page, "Wasser"), page.get_by_role("tooltip")
    expect(hit.locator(".gloss").last).to_contain_text("water", ignore_case=True)
    box = hit.locator("mark").first.bounding_box()
    page.touchscreen.tap(box["x"] + box["width"] + 25, box["y"] + box["height"] / 2)
    expect(tip).to_contain_text("Katze: cat", ignore_case=True)
    page.keyboard.press("Escape")
    expect(tip).to_be_hidden()
    hit.get_by_role("link").focus()
    for key in ("Tab", "ArrowRight", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    expect(tip).to_contain_text("Wasser: water", ignore_case=True)
    page.keyboard.press("ArrowLeft")
    expect(tip).to_contain_text("Katze")


def test_translate_button_sends_the_excerpt_or_the_passage_in_view(page, server):
    def translate(route):
        asked = route.request.post_data_json
        route.fulfill(json={"text": f"{MARKUP} {asked['source']}-{asked['language']} {asked['text']}"})

    offer = server.get("/api/info").json | {"translates_from": ["de"]}
    page.route("**/api/info", lambda route: route.fulfill(json=offer))
    page.route("**/api/translate", translate)
    page.goto("/?q=dog+fire")
    hit_with(page, "Wasser").get_by_role("button", name="Translate").click()
    expect(page.locator(".translation")).to_have_text(f"Machine translation {MARKUP} de-en Hund Katze Wasser")
    hit_with(page, "b.pdf").get_by_role("button", name="Whole document").click()
    expect(page.locator(".reader")).to_be_focused()
    hit_with(page, "b.pdf").get_by_role("button", name="Translate").click()
    expect(page.locator(".reader .translation")).to_contain_text("Feuer und Milch")


def test_only_web_addresses_link_and_markup_stays_text(page):
    def gloss(route):
        glossed = {"text": MARKUP, "words": [{"text": "Hund", "gloss": MARKUP}]}
        route.fulfill(json={"glosses": [glossed] * len(route.request.post_data_json["texts"])})

    page.route("**/api/gloss", gloss)
    page.goto("/?q=dog")
    expect(page.locator(".hit a")).to_have_attribute("href", "https://example.org/a")
    expect(hit_with(page, "Wasser").locator(".facts")).to_have_text("web · 2024-05-31 · German")
    odd = hit_with(page, "Vogel")
    for part in ("h3 button", ".facts", ".passage .gloss"):
        expect(odd.locator(part)).to_contain_text(MARKUP)
    odd.locator(".passage mark").first.hover()
    for part in ("#lookup", "#facets", "#words"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    assert page.locator("body :is(img, b)").count() == 0 and page.evaluate("window.ran") is None


def test_filters_have_counts_and_live_in_the_url(page):
    page.goto("/?q=dog+snow+fire+sun")
    expect(page.locator("#facets legend")).to_have_text(["language", "type"])
    expect(page.get_by_role("checkbox", name="German 4")).to_be_visible()
    pdf = page.get_by_role("checkbox", name="pdf 2")
    pdf.press("Space")
    expect(page.locator(".hit")).to_have_count(2)
    expect(pdf).to_be_focused()
    page.reload()
    expect(pdf).to_be_checked()
    page.goto("/?q=dog&filter=colour=red")
    expect(page.get_by_role("status")).to_contain_text("no document has the field")
    page.get_by_role("checkbox", name="colour=red").click()
    expect(hit_with(page, "Wasser")).to_be_visible()


@pytest.mark.parametrize("query", ["Siemens Energy", "Siemens", "Energy"])
def test_arabic_runs_leftward_and_a_latin_name_in_it_rightward(page, query):
    left_of = """(text, word) => {
        const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT), range = new Range();
        while (!walker.nextNode().data.includes(word));
        const node = walker.currentNode, start = node.data.indexOf(word);
        range.setStart(node, start);
        range.setEnd(node, start + word.length);
        return range.getBoundingClientRect().left;
    }"""
    page.goto(f"/?q={query}")
    text = page.locator(".passage .text[lang=ar]")
    expect(text.locator("mark", has_text=query.split()[0])).to_be_visible()
    from_the_left = ["قمر", "Siemens", "Energy", "شمس", "Bosch"]
    assert sorted(from_the_left, key=lambda word: text.evaluate(left_of, word)) == from_the_left


def test_long_matches_fit_a_phone_and_chinese_words_have_their_own_labels(page):
    page.set_viewport_size(PHONE)
    page.goto(f"/?q=river+city+bread+tree+{COMPOUND}")
    chinese = page.locator(".text[lang=zh] .match")
    for place, english in enumerate(CHINESE):
        expect(chinese.nth(place)).to_have_attribute("data-label", english)
    expect(page.locator("mark", has_text=COMPOUND)).to_be_visible()
    edges = page.locator("mark").evaluate_all("marks => marks.map(mark => mark.getBoundingClientRect().right)")
    assert max(edges) <= PHONE["width"] and page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_long_document_opens_at_the_match_and_closes_at_its_hit(page):
    page.set_viewport_size(PHONE)
    page.goto("/?q=fire+milk")
    hit = hit_with(page, "b.pdf")
    page.get_by_role("button", name="Skip to the results").press("Enter")
    page.keyboard.press("Enter")
    reader = hit.locator(".reader")
    expect(reader).to_contain_text("Ende.")
    expect(reader.locator(".passage", has_text="Feuer").locator(".gloss")).to_contain_text("fire", ignore_case=True)
    expect(reader.locator("mark", has_text="Feuer")).to_be_in_viewport()
    assert reader.locator(".gloss").count() < 10
    page.keyboard.press("End")
    expect(reader.locator("mark", has_text="Feuer")).not_to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(reader).to_have_count(0)
    expect(hit.locator("h3")).to_be_in_viewport()
    expect(hit.get_by_role("button", name="Whole document")).to_be_focused()


def test_count_follows_an_update(page, cli, folder, tmp_path):
    page.goto("/")
    expect(page.locator("#collections")).to_contain_text("6 documents")
    assert (
        cli("update", index=folder, input=write_jsonl(tmp_path / "new.jsonl", {"new": "Das ist ein Pferd"})).code == 0
    )
    page.get_by_role("searchbox").fill("horse")
    page.keyboard.press("Enter")
    expect(page.locator("#collections")).to_contain_text("7 documents")
    assert cli("update", index=folder, delete="new").code == 0

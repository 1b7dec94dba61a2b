"""Language codes, and what Lucene has for each language."""

from dataclasses import dataclass

from clesearch.support.errors import InputError


@dataclass(frozen=True)
class Language:
    code: str
    analyzer: str = "standard.StandardAnalyzer"
    """A class under `org.apache.lucene.analysis`; the one that Pyserini picks, where it has one."""
    stop_list: str | None = None
    """A resource under `org/apache/lucene/analysis`."""

    @property
    def has_spaces(self) -> bool:
        return self.code not in ("zh", "ja", "th", "lo", "km", "my", "yue")

    @property
    def is_segmented_by_lucene(self) -> bool:
        return self.code in ("zh", "ja", "th")

    @property
    def has_short_words(self) -> bool:
        """Whether what is split off as a word is often only a syllable of one."""
        return self.code == "vi" or not self.has_spaces

    @property
    def capitalises_nouns(self) -> bool:
        return self.code in ("de", "lb")

    @property
    def elides(self) -> bool:
        """Whether articles and prepositions join the next word with an apostrophe, as in dell'Europa."""
        return self.code in ("ca", "fr", "ga", "it")


_WITH_SNOWBALL_LIST = {
    "da": "Danish", "de": "German", "en": "English", "es": "Spanish", "fi": "Finnish", "fr": "French",
    "hu": "Hungarian", "it": "Italian", "nl": "Dutch", "no": "Norwegian", "pt": "Portuguese", "ru": "Russian",
    "sv": "Swedish",
}  # fmt: skip
_WITH_OWN_LIST = {
    "ar": "Arabic", "bg": "Bulgarian", "bn": "Bengali", "ca": "Catalan", "ckb": "Sorani", "el": "Greek",
    "et": "Estonian", "eu": "Basque", "fa": "Persian", "ga": "Irish", "gl": "Galician", "hi": "Hindi",
    "hy": "Armenian", "id": "Indonesian", "ja": "Japanese", "lt": "Lithuanian", "lv": "Latvian", "ne": "Nepali",
    "ro": "Romanian", "sr": "Serbian", "ta": "Tamil", "te": "Telugu", "th": "Thai", "tr": "Turkish",
    "uk": "UkrainianMorfologik",
}  # fmt: skip

LANGUAGES = {
    language.code: language
    for language in [
        *(
            Language(code, f"{code}.{name}Analyzer", f"snowball/{name.lower()}_stop.txt")
            for code, name in _WITH_SNOWBALL_LIST.items()
        ),
        *(Language(code, f"{code}.{name}Analyzer", f"{code}/stopwords.txt") for code, name in _WITH_OWN_LIST.items()),
        Language("cs", "cz.CzechAnalyzer", "cz/stopwords.txt"),
        Language("ko", "cjk.CJKAnalyzer"),
        Language("pl", "morfologik.MorfologikAnalyzer"),
        Language("zh", "cjk.CJKAnalyzer"),
    ]
}
NAMES = {name.lower(): code for code, name in (_WITH_SNOWBALL_LIST | _WITH_OWN_LIST).items()} | {
    "czech": "cs", "korean": "ko", "polish": "pl", "ukrainian": "uk", "chinese": "zh",
}  # fmt: skip
"""Codes by English name in lower case."""
_SERVED_BY = {"nb": "no", "nn": "no", "cmn": "zh"}


def find_language(tag: str) -> Language:
    """The language of a code such as `de`, `DE`, `de-AT` or `deu`. One that Lucene lacks is split into words only."""
    if tag in LANGUAGES:
        return LANGUAGES[tag]
    import langcodes

    bare = tag.strip()
    code = langcodes.Language.get(bare).language if bare.isascii() and langcodes.tag_is_valid(bare) else None
    if not code or not code.isalpha():
        examples = NAMES.get(bare.lower(), "en, de or zh")
        raise InputError(f"unknown language {tag!r}; use an ISO 639 code such as {examples}")
    code = _SERVED_BY.get(code, code)
    return LANGUAGES.get(code, Language(code))

"""Language codes, as far as readers need them."""


def short_code(tag: str | None) -> str | None:
    """`ru` for `RU`, `ru-RU` or `rus`. None for what is not a language tag."""
    if not tag:
        return None
    import langcodes

    return langcodes.Language.get(tag).language if langcodes.tag_is_valid(tag) else None

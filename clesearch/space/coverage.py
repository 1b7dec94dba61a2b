"""Which languages the pinned models were trained on, according to their cards."""

from clesearch.space import DEFAULT_ENCODER, MINILM

# The codes are those that `find_language` gives: `fil` where a card has `tl`, and `no` where it has `nb`.
_LABSE = """
af am ar as az be bg bn bo bs ca ceb co cs cy da de el en eo es et eu fa fi fil fr fy ga gd gl gu ha haw he hi hmn hr ht
hu hy id ig is it ja jv ka kk km kn ko ku ky la lb lo lt lv mg mi mk ml mn mr ms mt my ne nl no ny or pa pl pt ro ru rw
si sk sl sm sn so sq sr st su sv sw ta te tg th tk tr tt ug uk ur uz vi wo xh yi yo zh zu
"""
_MINILM = """
ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr ms my nl no pl pt ro ru sk
sl sq sr sv th tr uk ur vi zh
"""

TRAINED_ON = {DEFAULT_ENCODER: frozenset(_LABSE.split()), MINILM: frozenset(_MINILM.split())}


def macrolanguage(code: str) -> str:
    """The wider code that usually stands for a language, as `sw` does for `swh`; otherwise its own."""
    import langcodes

    return langcodes.Language.get(code).prefer_macrolanguage().language or code

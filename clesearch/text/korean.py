"""Korean writes particles and verb endings onto a noun. The bundled Lucene has no analyzer that takes them off."""

import re

# These seldom end a noun, so one syllable may remain.
_CLEAR = (
    "에서는|에서도|에서의|에게서|으로는|으로의|으로써|으로서|에게|에서|에는|에도|으로|부터|까지|처럼|을|를|은|는|에"
)
# These are also the last syllable of many nouns, such as 평가 and 결과, most of which have two.
_DOUBTFUL = (
    "하십시오|합니다|됩니다|입니다|했습니다|하려면|하거나|되거나|하도록|되도록|하지만|시키기|하면서|"
    "하는|되는|하여|되어|하고|되고|하기|되기|하면|되면|하지|되지|하다|되다|한다|된다|했다|하며|되며|"
    "이나|이며|이고|보다|마다|한|된|할|될|해|이|가|의|도|과|와|로|만|들"
)
_ENDING = re.compile(f"(?:(?<=[가-힣]{{2}})(?:{_DOUBTFUL})|(?<=[가-힣])(?:{_CLEAR}))$")


def without_particles(word: str) -> str:
    """Until none is left, so that a noun that seems to end in one has the same stem alone and with a real one."""
    while ending := _ENDING.search(word):
        word = word[: ending.start()]
    return word

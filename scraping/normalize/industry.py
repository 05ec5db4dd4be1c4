"""The employer's industry, from its name or from what it says that it is."""

import re

from scraping.contract.vocabulary import Claim
from scraping.normalize import cues
from scraping.normalize.ad import Ad

# "We are a leading Swiss", up to the noun. A preposition in between would name a customer.
SELF_PORTRAIT = re.compile(
    r"(?:\b(?:we are|we're|is|wir sind|sind wir|ist|nous sommes|est|siamo)|\bè) "
    r"(?:an?|the|eine?|die|der|das|une?|l[ae]|una|uno|il)[ ']"
    r"(?:(?!(?:for|to|of|with|in|at|that|and|für|von|mit|bei|im|an|pour|de|du|dans|au|en|per|di|con"
    r"|nel|nella|presso|die|der|das|qui|che) )[\w&'-]+,? ){0,4}$"
)
# "Our client is a bank" and "the ideal candidate is a" say nothing of the employer.
SOMEONE_ELSE = re.compile(r"client|customer|kund|candida|partner|mandant|you |vous |arbeitsort")


def read_industry(ad: Ad) -> Claim[str] | None:
    if len(named := {hit.kind for hit in cues.INDUSTRIES.find(ad.company)}) == 1:
        return ad.company.claim(named.pop())
    for hit in ad.hits(cues.INDUSTRIES):
        before = ad.body.text[max(0, hit.start - 100) : hit.start].rpartition("\n")[2]
        before = before.rpartition(". ")[2].lower().replace("’", "'")
        if SELF_PORTRAIT.search(before) and not SOMEONE_ELSE.search(before):
            return next(ad.body.sentences([hit.start])).claim(hit.kind)
    return None

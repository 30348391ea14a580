"""The words that a marketing lead may not know. The report explains those that it uses."""

import re

_TERMS = {
    "95% range": "Where the true figure very likely lies. A wide range means little data.",
    "Abnormal": "Clicks far more than people do, as a bot would.",
    "AUC": "The chance that a model rates a click above a non-click: 0.5 is guessing, and 1 is perfect.",
    "BG/NBD": "A simple, standard forecast from how often and how lately someone bought.",
    "Brief": "The text that says what a campaign advertises.",
    "Calibration": "How well predicted click rates match the real ones.",
    "Community": "A group of people with interests in common.",
    "Control": "The ad, or the group of people, that the others are compared with.",
    "Conversion": "A purchase, or whatever else your files count as success.",
    "Follows": "The accounts, pages or products that people follow or have bought.",
    "Hashed": "Each address is replaced by a code, which a platform compares with those of its own users.",
    "Hold-out": "People chosen at random and kept from the ads. They show what would have happened anyway.",
    "Hybrid": "Decision trees that feed a regression: a published click model, tested here for comparison.",
    "Impression": "One showing of an ad.",
    "Lift": "How much more often something happens than it otherwise would.",
    "Log loss": "A model's error. Lower is better.",
    "Look-alike": "Someone who resembles the people on a list that you gave.",
    "Match rate": "The share of a list that the platform recognised as its users.",
    "Per-user AUC": "The same as AUC, among one person's own impressions. It shows how well ads are chosen for each.",
    "Relevance": "adtarget's estimate of someone's interest in a brief, from their profile and their friends'.",
    "Removal list": "People who are on a platform's copy of a list and must come off it.",
    "Seed user": "Someone on the list that look-alikes are found for.",
    "Sync": "Sending lists straight to Meta or Google, instead of uploading files by hand.",
    "Variant": "One of the ads, ad sets or keywords that a test compares.",
}


def terms_in(html: str) -> dict[str, str]:
    text = re.sub(r"<[^>]*>", " ", html).lower()
    return {term: meaning for term, meaning in _TERMS.items() if re.search(rf"\b{re.escape(term.lower())}", text)}

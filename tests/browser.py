"""Checks of a page's layout, for the fixture `page`."""

PHONE = {"width": 360, "height": 740}
PAPER = {"width": 687, "height": 1000}  # A4 within its margins, which is narrower than US Letter

_OVERFLOWING = """() => {
  const found = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const width = document.documentElement.clientWidth, range = document.createRange();
  while (texts.nextNode()) {
    const text = texts.currentNode;
    range.selectNodeContents(text);
    const box = range.getBoundingClientRect();
    const frame = text.parentElement.closest("svg, td, th, article, body").getBoundingClientRect();
    if (box.width && (box.right > Math.min(frame.right, width) + 1 || box.left < Math.max(frame.left, 0) - 1))
      found.push(text.data.trim());
  }
  return document.documentElement.scrollWidth > width ? [...found, "the page"] : found;
}"""


def overflowing(page):
    """The texts that run out of their plot, cell or card, or off the page."""
    return page.evaluate(_OVERFLOWING)

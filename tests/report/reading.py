"""The report as its reader sees it."""

from lxml import html


def read(project):
    project.build("report")
    return html.fromstring((project.folder / "report.html").read_text("utf-8"))


def text(element):
    return " ".join(element.text_content().split())


def section(page, name):
    return text(page.get_element_by_id(name))


def actions(page):
    """The title of each, with all its text."""
    return {text(each.find("h3")): text(each) for each in page.xpath("//ol[@class='actions']/li")}


def rows(table):
    return [[text(cell) for cell in row.findall("td")] for row in table.iterfind(".//tr[td]")]

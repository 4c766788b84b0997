"""PubMed's XML, as in its baseline files and E-utilities."""

from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from kgprep.readers.file import MAX_RECORD, InputFile
from kgprep.readers.shape import Chunk, Format

_ARTICLES = ("PubmedArticle", "PubmedBookArticle")
_FEED = 1 << 16
_MAX_DEPTH = 200
_AGAIN = "Download the file again."


def read_pubmed(file: InputFile) -> Iterator[Chunk]:
    if "<Pubmed" not in file.head:
        raise file.error("this XML is not PubMed's", "Convert it to JSONL with a 'text' field.")
    parser: Any = XMLPullParser(["start", "end"])
    since_article = depth = 0
    try:
        with file.binary() as stream:
            while data := stream.read(_FEED):
                parser.feed(data)
                since_article += len(data)
                for event, element in parser.read_events():
                    depth += 1 if event == "start" else -1
                    if depth > _MAX_DEPTH:
                        raise file.error(f"elements are nested more than {_MAX_DEPTH} deep", _AGAIN)
                    if event == "end" and element.tag in _ARTICLES:
                        record = _article(element)
                        yield Chunk([record], size=len(record["text"]) + 100)
                        element.clear()
                        since_article = 0
                if since_article > MAX_RECORD:
                    raise file.too_large(None)
            parser.close()
    except ParseError as error:
        raise file.error(f"invalid XML: {error}", _AGAIN, error.position[0]) from None


def _article(article: Element) -> dict[str, Any]:
    sections = []
    for section in article.iterfind("*//Abstract/AbstractText"):
        label, text = section.get("Label", ""), _flatten(section)
        if text:
            sections.append(f"{label}: {text}" if label and label != "UNLABELLED" else text)
    title = _flatten(article.find("*//ArticleTitle")) or _flatten(article.find("*//BookTitle"))
    return {"id": article.findtext("*/PMID"), "title": title or None, "text": "\n".join(sections)}


def _flatten(element: Element | None) -> str:
    """An element's text with its inline markup (italics, subscripts, MathML) unwrapped."""
    return "" if element is None else " ".join("".join(element.itertext()).split())


PUBMED = Format("pubmed", read_pubmed, (".xml",))

import html
from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from anonymizer.formats.common.runs import Draft, apply_patches, spread, text_of
from anonymizer.formats.markup.xml_scanner import Xml

TEXT = st.text("ab ]>&<é-\"'", min_size=1, max_size=8)


@given(st.lists(st.tuples(TEXT, st.booleans()), min_size=1, max_size=5), TEXT, st.data())
def test_an_edit_spread_over_runs_reads_back_as_that_edit(pieces, replacement, data):
    spelt = [f"<![CDATA[{t}]]>" if cdata and "]]>" not in t else html.escape(t) for t, cdata in pieces]
    xml = Xml(Draft("<p>" + "".join(f"<r>{piece}</r>" for piece in spelt) + "</p>"))
    runs = [run for element in xml.root.elements() for run in xml.runs(element)]
    text = text_of(runs)
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))

    output = ElementTree.fromstring(apply_patches(xml.source, spread(runs, [(start, end, replacement)])))

    assert text == "".join(piece for piece, _ in pieces)
    assert "".join(output.itertext()) == text[:start] + replacement + text[end:]
    assert len(output) == len(pieces)

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scraping.normalize.text import clean_line, html_to_text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<h2>Profil</h2><ul><li>Koch</li><li><p>EFZ</p></li></ul>", "Profil\n- Koch\n- EFZ"),
        ("<p>one\ntwo</p>three<br/>four", "one two\nthree\nfour"),
        ('<p title="a > b">Gr<b>ü</b>n</p>', "Grün"),
        ("<P>Z&uuml;rich&nbsp;&ndash; l&rsquo;été</P>", "Zürich – l’été"),
        ("&lt;p&gt;Kunst &amp;amp; Kultur&lt;/p&gt;", "Kunst & Kultur"),
        ("&lt;p&gt;one&lt;/p&gt;&lt;p&gt;two<br>three&lt;/p&gt;", "one\ntwo\nthree"),
        ("<p>You write <i>a</i> &lt;div&gt;</p>", "You write a <div>"),
        ("<p>a < b</p><script>alert(1)</script><!-- note -->", "a < b"),
        ("<table><tr><td>Pensum</td><td>80%</td></tr></table>", "Pensum 80%"),
        ("<p>Pfle\xadge\u200b\x00</p>", "Pflege"),
        ("<p>Zu\u0308rich</p>", "Zürich"),
        ("<label>" * 400 + "deep", "deep"),
        ("plain\r\n\r\n  text", "plain\ntext"),
        (None, ""),
    ],
    ids=lambda value: str(value)[:30],
)
def test_it_turns_markup_into_lines(markup, text):
    assert html_to_text(markup) == text


def wrapped(children):
    tags = st.sampled_from(["div", "strong", "span", "section"])
    inner = st.lists(children, max_size=3).map("".join)
    element = st.builds(lambda tag, body: f'<{tag} class="x">{body}</{tag}>', tags, inner)
    return element | inner.map(lambda body: f"<ul><li>{body}</li></ul>")


WORDS = st.sampled_from(["Koch", " ", "\n", "&amp;", "&#8364;", "R&D ", "&nbsp;", "<br>", "é"])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.recursive(WORDS, wrapped, max_leaves=12))
def test_it_reads_simple_markup_as_the_parser_does(markup):
    needs_the_parser = "<style></style>"

    assert html_to_text(f"<div>{markup}</div>") == html_to_text(
        f"<div>{markup}</div>{needs_the_parser}"
    )


def test_it_decodes_only_whole_entities_in_a_line():
    assert clean_line(" Sales&marketing  &amp;amp; PR ") == "Sales&marketing & PR"

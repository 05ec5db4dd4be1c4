"""The manual names what the product has, and its links lead somewhere."""

import re
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class
from markdown_it import MarkdownIt

from config.api import api
from config.cli import USAGE
from config.environment import Environment
from scraping.contract.vocabulary import FIELD_NAMES

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
COMMANDS = sorted(name for name, app in get_commands().items() if app == "config")


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def links(page):
    for block in MarkdownIt("js-default").parse(text_of(page)):
        for token in block.children or []:
            if target := token.attrs.get("href") or token.attrs.get("src"):
                yield target


def anchors(page):
    """As GitHub makes them."""
    tokens = MarkdownIt().parse(text_of(page))
    headings = [tokens[i + 1].content for i, t in enumerate(tokens) if t.type == "heading_open"]
    return [MarkdownIt().normalizeLink(slug(heading)) for heading in headings]


def slug(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchors(target).count(anchor) == 1)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_it_has_no_broken_link(page):
    relative = [link for link in links(page) if "://" not in link]
    assert [link for link in relative if not leads_somewhere(page, link)] == []


def test_it_has_each_page_that_the_code_names():
    folders = ("benchmarks", "config", "observations", "runs", "scraping", "sources", "templates")
    files = [
        f for name in folders for f in (ROOT / name).rglob("*") if f.suffix in (".py", ".html")
    ]
    named = {page for f in files for page in re.findall(r"docs/[\w-]+\.md", text_of(f))}
    assert named
    assert {page for page in named if not (ROOT / page).exists()} == set()


def test_it_lists_each_page_in_the_readme():
    pages = {page.relative_to(ROOT).as_posix() for page in PAGES} - {"README.md"}
    assert pages - set(links("README.md")) == set()


def test_it_names_each_setting():
    settings = {name.upper() for name in Environment.model_fields}
    documented = set(re.findall(r"`([A-Z_]+)`", text_of("docs/settings.md")))
    assert settings - documented == set()
    assert {name for name in documented if name.startswith("JOBCACHE_")} - settings == set()


@pytest.mark.parametrize("name", COMMANDS)
def test_it_names_each_command_and_explains_its_arguments(name):
    assert f"\n  {name} " in USAGE
    assert re.search(rf"^\| (`[^`]+`, )*`{name}[ `]", text_of("docs/operating.md"), re.M)
    parser = load_command_class("config", name).create_parser("jobcache", name)
    assert [action.dest for action in parser._actions if not action.help] == []


def test_it_names_each_field():
    vocabulary = text_of("docs/fields.md").split("\n## ")[1]
    assert set(FIELD_NAMES) - set(re.findall(r"`(\w+)`", vocabulary)) == set()


def test_it_names_each_route_that_clients_call():
    paths = api.get_openapi_schema()["paths"]
    routes = {re.sub(r"{\w+}", "{}", path.removeprefix("/api/v1/")) for path in paths}
    page = re.sub(r"{\w+}", "{}", text_of("docs/api.md"))
    named = set(re.findall(r"`(?:GET|POST|PUT|DELETE) ([\w/{}]+)", page))
    assert {route for route in routes - named if not route.startswith("devices/")} == set()

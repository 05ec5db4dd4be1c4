"""Time all that a user calls, in stores of several sizes. See docs/performance.md.

The exit status is 1 if a "must" is missed, or if something new has no way to be timed yet.
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import commands, growth, hosts, ingest, search
from benchmarks.boards import ADS_PER_BOARD, proxied
from benchmarks.report import Goal, Ratio, Report
from benchmarks.stores import Store, store_in
from benchmarks.usage import Timings

IN_PROCESS = {
    "families": ("Families", "benchmarks.families.reads"),
    "api": ("API", "benchmarks.routes.api_routes"),
    "mcp": ("MCP", "benchmarks.routes.mcp_tools"),
    "console": ("Console", "benchmarks.routes.console"),
    "buttons": ("Console buttons", "benchmarks.actions.buttons"),
}
OF_EACH_STORE = ["reads", "commands", "bulk", *IN_PROCESS, "meaning"]
PARTS = ["start", "peer", "hosts", "idle", "growth", *OF_EACH_STORE, "search"]
GROWTH = Goal(must=1.3, aim=1.1)
MEMORY = Goal(must=500, aim=500, form="{:.0f} MB")
BUILT = "run, all new"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("--sizes", type=int, nargs="+", default=[2000, 20_000, 200_000], metavar="ADS")
    add("--databases", nargs="+", default=["sqlite"], help="sqlite, or a PostgreSQL server's URL")
    add("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    add("--peer", metavar="PYTHON", help="one that has 'ats-scrapers[scrapers]==0.3.0'")
    add("--meilisearch", metavar="PROGRAM", help="to search beside it too")
    add("--embedder", type=Path, metavar="FOLDER", help="a local model, for the part `meaning`")
    add("--keep", type=Path, metavar="FOLDER", help="keep the stores there, or use those it has")
    add("--clock", choices=["wall", "cpu"], default="wall", help="cpu leaves out PostgreSQL's own")
    options = parser.parse_args()
    if any(size < 1000 or size % ADS_PER_BOARD for size in options.sizes):
        parser.error(f"a size is at least 1000, and a multiple of {ADS_PER_BOARD}")
    needs = {"peer": options.peer, "meaning": options.embedder}
    for part in (part for part in list(options.parts) if not needs.get(part, True)):
        print(f"The part `{part}` is left out: see --help for what it needs.", file=sys.stderr)
        options.parts.remove(part)
    return options


def main(options: argparse.Namespace, report: Report) -> None:
    if "start" in options.parts:
        ours, bare = map(report.seconds, commands.start_up())
        report.ratios.append(Ratio("--help, against a bare Django", ours / bare, Goal(1.5, 1)))
    with TemporaryDirectory() as scratch, proxied() as proxy:
        folder = (options.keep or Path(scratch)).resolve()
        for database in options.databases:
            server = "" if database == "sqlite" else database
            stores = [store_in(folder, ads, server, proxy) for ads in sorted(options.sizes)]
            try:
                measure_database(stores, options, report)
            finally:
                for store in () if options.keep else stores:
                    store.remove()
        servers = [database for database in options.databases if database != "sqlite"]
        if "search" in options.parts and servers:
            compare_searches(
                Store(folder / "search", max(options.sizes), servers[0], {}), options, report
            )


def measure_database(stores: list[Store], options: argparse.Namespace, report: Report) -> None:
    smallest = stores[0]
    if "peer" in options.parts and not smallest.server:
        compare_with_peer(smallest, options.peer, report)
    for command in ("up", "run") if "hosts" in options.parts else ():
        with smallest.scratch("hosts") as empty:
            share = hosts.share_of_allowed_rate(empty, command)
        name = f"{empty.engine}: {hosts.HOSTS} hosts, under {command}"
        report.ratios.append(Ratio(name, share, Goal(0.8, 0.95, "{:.0%}")))
    if "idle" in options.parts:
        smallest.build()
        with smallest.copy() as copy:
            grown = copy.call("benchmarks.idle.bytes_per_source_and_day")
        report.note("Stored, kB", "an idle source, in a day", smallest, f"{grown / 1000:.1f}")
    if "growth" in options.parts and len(stores) > 1:
        small, large = stores[-2:]
        name = f"{large.engine}: a new ad at {large.ads:,} against {small.ads:,}"
        report.ratios.append(Ratio(name, growth.cost_of_a_new_ad(small, large, report), GROWTH))
    if parts := [part for part in OF_EACH_STORE if part in options.parts]:
        timings = [measure_store(store, parts, options.embedder, report) for store in stores]
        if len(stores) > 1:
            compare_memory(stores[-2:], timings[-2:], report)


def measure_store(store: Store, parts: list[str], embedder: Path, report: Report) -> Timings:
    built = store.build()
    timings: Timings = {BUILT: built["run"], "roles, all new": built["roles"]}
    report.note("Stored, kB", "an ad of 2 kB", store, f"{store.size() / store.ads / 1000:.1f}")
    with store.copy() as copy:
        for part in parts:
            print(f"{store.engine}, {store.ads:,} ads: {part}", file=sys.stderr)
            if part in IN_PROCESS:
                title, function = IN_PROCESS[part]
                report.add(title, store, copy.call(function))
            elif part == "meaning":
                report.add("API with an embedder", store, measure_meaning(copy, embedder))
            else:
                timings |= getattr(commands, "quick" if part == "commands" else part)(copy)
    report.add("Commands", store, timings)
    return timings


def measure_meaning(store: Store, model: Path) -> Timings:
    local = {"JOBCACHE_EMBEDDER": "local", "JOBCACHE_EMBEDDING_MODEL": str(model.resolve())}
    store = replace(store, settings={**store.settings, **local})
    filling = store.call("benchmarks.meaning.fill_vectors")
    store.vacuum("ANALYZE")
    return filling | store.call("benchmarks.meaning.routes")


def compare_with_peer(beside: Store, python: str, report: Report) -> None:
    with beside.scratch("peer") as empty:
        peer, first, again, size = ingest.against_peer(empty, python)
    against = f"CPU against the {peer.cpu:.1f} s of ats-scrapers"
    report.ratios += [
        Ratio(f"First read of dense ads, {against}", first.cpu / peer.cpu, Goal(5, 3)),
        Ratio(f"Unchanged read, {against}", again.cpu / peer.cpu, Goal(0.5, 0.25)),
    ]
    report.note("Stored, kB", "an ad of 5 kB", beside, f"{size / 1000:.1f}")


def compare_searches(store: Store, options: argparse.Namespace, report: Report) -> None:
    """Its ads are inserted in bulk, as the rivals' are."""
    if not (store.home / f"plain-{store.ads}").exists():
        store.empty()
    try:
        p95 = search.main(store.env["DATABASE_URL"], options.meilisearch, store.home, store.ads)
    finally:
        if not options.keep:
            store.remove()
    plain, _ = p95.pop(search.PLAIN), p95.pop(search.MEILISEARCH, None)
    report.ratios += [
        Ratio(f"Search p95 of {name}, against plain PostgreSQL", ours / plain, Goal(0.5, 0.2))
        for name, ours in p95.items()
    ]


def compare_memory(stores: list[Store], timings: list[Timings], report: Report) -> None:
    (small, large), (few, many) = stores, timings
    sizes = f"at {large.ads:,} against {small.ads:,}"
    for name in (BUILT, commands.READ_AGAIN, "export"):
        if name in many:
            label, peak = f"{large.engine}: memory of {name}", many[name].memory
            report.ratios += [
                Ratio(f"{label}, {sizes}", peak / few[name].memory, GROWTH),
                Ratio(f"{label}, at {large.ads:,}", peak / 1e6, MEMORY),
            ]


if __name__ == "__main__":
    chosen = arguments()
    figures = Report(chosen.clock)
    try:
        main(chosen, figures)
    finally:  # an hour's figures are worth printing, whatever broke after them
        print(*figures.lines(), sep="\n")
    sys.exit(figures.has_failed)
